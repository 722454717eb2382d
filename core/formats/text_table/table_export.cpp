#include "core/formats/text_table/table_export.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/compute/parallel.h"
#include "core/formats/text_table/cell_writer.h"
#include "core/io/transaction.h"
#include "core/source/blocks.h"
#include "core/view/view_source.h"

namespace loupe::text_table {
namespace {

constexpr std::int64_t block_bytes = 1 << 20;
constexpr std::int64_t piece_elements = 1 << 12;

class TableWriter {
public:
    explicit TableWriter(const Export& job)
        : job_(job),
          tensor_(job.tensors.front()),
          dtype_(tensor_.values->dtype()),
          cells_(job.extension == "csv" ? ',' : '\t'),
          file_(job.output.create("")) {}

    void write() {
        lay_out();
        const std::int64_t count = matrix_->shape().num_elements();
        file_.require_space(checked_multiply(count, 2));
        job_.progress.expect(count);
        write_header();
        const BlockGrid grid = BlockGrid::contiguous(matrix_->shape(), block_elements(dtype_));
        for (std::int64_t number = 0; number < grid.count(); ++number) write_block(grid[number]);
    }

private:
    static std::int64_t block_elements(DType dtype) {
        return divide_up(block_bytes / (dtype.has_handles() ? 8 : 1), std::max<std::int64_t>(dtype.item_bytes(), 4));
    }

    bool holds_records() const { return dtype_.kind() == DType::Kind::Record; }

    SourcePtr labels_of(int axis) const {
        if (axis >= std::ssize(tensor_.axes)) return nullptr;
        const SourcePtr& labels = tensor_.axes[axis].coordinates;
        const bool fits = labels && labels->shape() == Shape{tensor_.values->shape()[axis]};
        return fits && labels->dtype().kind() != DType::Kind::Record ? labels : nullptr;
    }

    void lay_out() {
        const Shape& shape = tensor_.values->shape();
        const bool has_columns = shape.ndim() >= 2 && !holds_records();
        const int row_rank = shape.ndim() - (has_columns ? 1 : 0);
        const Shape rows(Dims(shape.begin(), shape.begin() + row_rank));
        const Shape flat{rows.num_elements(), has_columns ? shape[row_rank] : 1};
        matrix_ = make_view(tensor_.values, ViewMap(shape).reshape(flat));
        if (row_rank == 1) row_labels_ = labels_of(0);
        if (has_columns) column_labels_ = labels_of(row_rank);
        // A header of numbers is known by the empty corner before it.
        counts_rows_ = !row_labels_ && column_labels_ && column_labels_->dtype().kind() != DType::Kind::Text;
        if (row_rank > 1) {
            job_.note(fmt::format("a table has one axis of rows, so the first {} axes of {} became {} rows", row_rank,
                                  shape.to_string(), flat[0]));
        }
        const bool loses_labels =
            row_rank > 1 &&
            std::ranges::any_of(std::span(tensor_.axes).first(std::min<std::size_t>(row_rank, tensor_.axes.size())),
                                [](const AxisInfo& axis) { return axis.coordinates != nullptr; });
        if (loses_labels) job_.note("the coordinates of those axes are left out");
    }

    void write_header() {
        if (!holds_records() && !column_labels_ && !row_labels_) return;
        const bool has_text_names =
            holds_records() ||
            (column_labels_ ? column_labels_->dtype().kind() == DType::Kind::Text : tensor_.values->ndim() == 1);
        const std::string corner = row_labels_ && has_text_names ? tensor_.axes.front().name : "";
        if (!has_text_names && !column_labels_ && row_labels_->dtype().kind() == DType::Kind::Text) return;
        std::string line;
        if (row_labels_ || counts_rows_) corner.empty() ? void(line = " ") : cells_.add_text(line, corner);
        std::vector<std::string> names;
        if (holds_records()) CellWriter::add_names(names, "", dtype_);
        if (!holds_records() && !column_labels_ && has_text_names)
            names = {tensor_.name.empty() ? "value" : tensor_.name};
        for (const std::string& name : names) cells_.add_text(line, name);
        const std::int64_t column_count = holds_records() || !names.empty() ? 0 : matrix_->shape()[1];
        for (std::int64_t first = 0; first < column_count; first += piece_elements) {
            const Range range{first, std::min(piece_elements, column_count - first)};
            const Tensor labels = column_labels_ ? column_labels_->read({range}, job_.progress.stop()) : Tensor();
            for (std::int64_t i = 0; i < range.count; ++i) add_label(line, labels, i, first + i);
        }
        append(line.erase(0, 1) + "\n");
    }

    /// Without labels, it is the index.
    void add_label(std::string& line, const Tensor& labels, std::int64_t place, std::int64_t index) const {
        if (labels.view().empty()) return cells_.add(line, DType::Int64, reinterpret_cast<const std::byte*>(&index));
        cells_.add(line, labels.dtype(), labels.view().data() + place * labels.dtype().item_bytes());
    }

    void write_block(const Region& region) {
        const Tensor block = matrix_->read(region, job_.progress.stop());
        const Tensor labels = row_labels_ ? row_labels_->read({region[0]}, job_.progress.stop()) : Tensor();
        const std::int64_t count = block.view().size();
        std::vector<std::string> pieces(static_cast<std::size_t>(divide_up(count, piece_elements)));
        parallel_for(std::ssize(pieces), 1, [&](std::int64_t begin, std::int64_t end) {
            for (std::int64_t piece = begin; piece < end; ++piece) {
                const std::int64_t first = piece * piece_elements;
                pieces[piece] = text_of(block.view(), region, labels, first, std::min(first + piece_elements, count));
            }
        });
        for (const std::string& piece : pieces) append(piece);
        job_.progress.advance(count);
    }

    std::string text_of(const ConstTensorView& block, const Region& region, const Tensor& labels, std::int64_t first,
                        std::int64_t end) const {
        const std::int64_t item_bytes = dtype_.item_bytes();
        const std::int64_t last_column = matrix_->shape()[1] - 1;
        std::string text;
        for (std::int64_t position = first; position < end; ++position) {
            const std::int64_t row = position / region[1].count;
            const std::int64_t column = region[1].start + position % region[1].count;
            const std::size_t start = text.size();
            if (column == 0 && (row_labels_ || counts_rows_)) add_label(text, labels, row, region[0].start + row);
            cells_.add(text, dtype_, block.data() + position * item_bytes);
            if (column == 0) text.erase(start, 1);
            if (column == last_column) text += '\n';
        }
        return text;
    }

    void append(std::string_view text) {
        file_.write_text(size_bytes_, text);
        size_bytes_ += std::ssize(text);
    }

    const Export& job_;
    const ExportedTensor& tensor_;
    DType dtype_;
    CellWriter cells_;
    const FileWriter& file_;
    std::int64_t size_bytes_ = 0;
    SourcePtr matrix_;
    SourcePtr row_labels_;
    SourcePtr column_labels_;
    bool counts_rows_ = false;
};

/// The shortest text of a narrow float would be read as quite another number.
DType stored_as(const Source& values) {
    return values.dtype().small_float_format() ? DType(DType::Float32) : values.dtype();
}

void write_table(const Export& job) {
    TableWriter(job).write();
}

}  // namespace

const Exporter exporter{.extensions = "csv tsv txt", .stored_as = stored_as, .write = write_table, .holds_axes = true};

}  // namespace loupe::text_table
