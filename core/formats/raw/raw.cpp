#include "core/formats/raw/raw.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/formats/exporter.h"
#include "core/formats/python_loader.h"
#include "core/formats/raw/raw_layout.h"
#include "core/formats/text.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"
#include "core/source/write_elements.h"
#include "core/tensor/literal.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

/// The values that the last Replace gives; null if there is none.
SourcePtr raw_replacement(const Changes& changes) {
    return plan_tensors({""}, changes.structure).front().new_values;
}

void copy_raw_bytes(const Bytes& from, platform::Extent extent, const FileWriter& to, std::int64_t offset_bytes,
                    Progress& progress) {
    constexpr std::int64_t piece_bytes = 1 << 20;
    for (std::int64_t done = 0; done < extent.size_bytes; done += piece_bytes) {
        const std::string piece =
            from.read_text({extent.offset_bytes + done, std::min(piece_bytes, extent.size_bytes - done)});
        to.write_text(offset_bytes + done, piece);
        progress.advance(std::ssize(piece));
    }
}

class RawContainer final : public Container {
public:
    explicit RawContainer(const InputPtr& input)
        : file_(input->file()),
          layout_(input->options().raw.value()),
          shape_(raw_shape(layout_, file_->size_bytes())) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& /*stop*/) const override {
        check_name(group);
        found({.dtype_name = layout_.dtype.name(), .shape = shape_});
    }

    StoredTensor open(const std::string& name) const override {
        check_name(name);
        const bool is_fortran = layout_.is_fortran_order;
        const Shape stored = is_fortran ? Layout::row_major(shape_).transposed().shape() : shape_;
        return {.storage = std::make_shared<FileSource>(file_, placement(), stored, layout_.dtype),
                .layout = is_fortran ? Layout::column_major(shape_) : Layout::row_major(shape_),
                .storage_text =
                    fmt::format("contiguous from byte {}{}{}", layout_.offset_bytes,
                                is_fortran ? ", Fortran order" : "", layout_.is_big_endian ? ", big-endian" : ""),
                .warning = tail().size_bytes == 0 ? ""
                                                  : fmt::format("this shape leaves out the last {} of the file",
                                                                counted(tail().size_bytes, "byte"))};
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        check_name(name);
        std::vector<Attribute> remarks;
        const auto remark_on = [&](const char* place, std::int64_t size_bytes) {
            if (size_bytes > 0) remarks.push_back({place, counted(size_bytes, "byte") + ", kept on saving"});
        };
        remark_on("before the array", layout_.offset_bytes);
        remark_on("after the array", tail().size_bytes);
        return remarks;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        if (edit.kind != StructureEdit::Kind::Replace)
            return "a file without a header holds one tensor, and neither names nor attributes";
        try {
            if (edit.values) check_raw_dtype(edit.values->dtype());
        } catch (const Error&) {
            return "a file without a header cannot hold " + edit.values->dtype().name();
        }
        return "";
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        if (const SourcePtr values = raw_replacement(changes))
            return replace(values, transaction.rewrite(*file_), progress);
        for (const StorageChange& change : changes.values)
            patch_row_major(transaction.amend(*file_), placement(), *change.values, change.touches, progress);
    }

private:
    FilePlacement placement() const {
        return {layout_.offset_bytes, layout_.is_big_endian ? std::endian::big : std::endian::little};
    }

    platform::Extent tail() const {
        const std::int64_t end_bytes = layout_.offset_bytes + shape_.num_elements() * layout_.dtype.item_bytes();
        return {end_bytes, file_->size_bytes() - end_bytes};
    }

    void check_name(const std::string& name) const {
        if (name.empty()) return;
        throw Error(ErrorKind::NotFound,
                    fmt::format("{}: there is no tensor '{}': bare elements have no name", file_->name(), name));
    }

    /// In the same order and byte order, between the same bytes.
    void replace(SourcePtr values, const FileWriter& writer, Progress& progress) const {
        if (layout_.is_fortran_order) {
            std::vector<int> reversed(values->shape().dims().size());
            std::iota(reversed.rbegin(), reversed.rend(), 0);
            values = make_view(values, ViewMap(values->shape()).transposed(reversed));
        }
        const std::int64_t data_bytes = checked_multiply(values->shape().num_elements(), values->dtype().item_bytes());
        const std::int64_t kept_bytes = layout_.offset_bytes + tail().size_bytes;
        writer.require_space(checked_add(data_bytes, kept_bytes));
        progress.expect(kept_bytes);
        if (placement().byte_order == std::endian::native) {
            progress.expect(data_bytes);
            write_elements(*values, {}, values->dtype(), writer, layout_.offset_bytes, progress);
        } else {
            patch_row_major(
                writer, placement(), *values, [](const Region&) { return true; }, progress);
        }
        copy_raw_bytes(*file_, {0, layout_.offset_bytes}, writer, 0, progress);
        copy_raw_bytes(*file_, tail(), writer, layout_.offset_bytes + data_bytes, progress);
    }

    std::shared_ptr<const File> file_;
    RawLayout layout_;
    Shape shape_;
};

bool is_raw(const Input& input) {
    return input.options().raw.has_value();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format::open sets the signature.
std::unique_ptr<Container> open_raw(InputPtr input) {
    return std::make_unique<RawContainer>(input);
}

PythonLoader raw_in_python(const PythonRequest& request) {
    const RawLayout& layout = request.raw.value();
    const std::string name = request.dtype.name();
    const std::string dtype = request.dtype.kind() == DType::Kind::Record ? name : quoted_utf8(name);
    return {.lines = fmt::format("x = np.memmap({}, np.dtype({}){}, 'r', offset={}, shape={}{}){}\n",
                                 quoted_utf8(request.path), dtype, layout.is_big_endian ? ".newbyteorder('>')" : "",
                                 layout.offset_bytes, request.shape.to_string(),
                                 layout.is_fortran_order ? ", order='F'" : "", request.index())};
}

DType raw_stored_as(const Source& values) {
    const DType dtype = values.dtype();
    if (dtype.has_handles() || dtype.item_bytes() == 0)
        throw Error(ErrorKind::NotImplemented, "a file without a header cannot hold " + dtype.name());
    if (dtype.item_bits() >= 8) return dtype;
    if (!dtype.is_integer()) return DType::Float32;
    return dtype.kind() == DType::Kind::Signed ? DType::Int8 : DType::UInt8;
}

void write_raw(const Export& job) {
    const ExportedTensor& tensor = job.tensors.front();
    const Shape& shape = tensor.values->shape();
    const std::int64_t data_bytes = checked_multiply(shape.num_elements(), tensor.stored.item_bytes());
    const FileWriter& writer = job.output.create("");
    writer.require_space(data_bytes);
    job.progress.expect(data_bytes);
    write_elements(*tensor.values, job.device, tensor.stored, writer, 0, job.progress);
    job.note(fmt::format("the file has no header; read it with --dtype {} --shape {}",
                         tensor.stored.is_numeric() ? tensor.stored.name() : '"' + tensor.stored.name() + '"',
                         shape.ndim() == 0 ? "1" : join(shape.dims(), ",")));
}

constexpr Exporter raw_exporter{.extensions = "bin raw", .stored_as = raw_stored_as, .write = write_raw};

}  // namespace

Format raw_format() {
    return {"Raw bytes", "bin raw", is_raw, open_raw, raw_in_python, &raw_exporter};
}

OpenOptions options_after_save(OpenOptions options, const Changes& changes) {
    if (const SourcePtr values = options.raw ? raw_replacement(changes) : nullptr) {
        options.raw->dtype = values->dtype();
        options.raw->shape = values->shape().dims();
    }
    return options;
}

}  // namespace loupe
