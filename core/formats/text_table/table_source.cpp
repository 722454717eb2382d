#include "core/formats/text_table/table_source.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "core/source/chunked_source.h"

namespace loupe::text_table {
namespace {

/// Columns side by side, as the elements of a row or as the fields of a record.
class TableStore final : public ChunkStore {
public:
    TableStore(std::shared_ptr<const Table> table, std::size_t first_column, std::size_t column_count, DType dtype)
        : table_(std::move(table)), first_column_(first_column), column_count_(column_count), dtype_(dtype) {}

    bool may_be_sparse() const override { return false; }

    std::vector<bool> are_written(std::span<const std::int64_t> chunks) const override {
        std::vector<bool> all(chunks.size(), true);
        return all;
    }

    void decode(std::int64_t chunk, std::span<std::byte> values) const override {
        std::ranges::fill(values, std::byte{0});
        parse(chunk, values.data());
    }

    std::int64_t decode_handles(std::int64_t chunk, const TensorView& values) const override {
        std::vector<std::byte> elements(static_cast<std::size_t>(values.byte_size()));
        const std::deque<std::string> texts = parse(chunk, elements.data());
        ConstTensorView(elements.data(), values.shape(), dtype_).copy_to(values);
        std::int64_t text_bytes = 0;
        for (const std::string& text : texts) text_bytes += std::ssize(text);
        return text_bytes;
    }

private:
    /// Returns the texts that the handles among the elements point to.
    std::deque<std::string> parse(std::int64_t chunk, std::byte* elements) const {
        const Table& table = *table_;
        const std::vector<DType::Field>* fields = dtype_.kind() == DType::Kind::Record ? &dtype_.fields() : nullptr;
        const std::int64_t item_bytes = dtype_.item_bytes();
        std::deque<std::string> texts;
        RowReader reader(*table.text, table.heading.dialect, table.chunk_starts[chunk]);
        Row row;
        for (auto left = std::min(table.rows_per_chunk, table.row_count - chunk * table.rows_per_chunk); left > 0;) {
            if (!reader.next(row)) fail_as_changed(reader.place());
            if (!table.counts(row)) continue;
            if (!row.fits(table.heading.width)) fail_as_changed(row.place);
            for (std::size_t column = 0; column < column_count_; ++column) {
                const Cell& cell = row.cells[first_column_ + column];
                const DType dtype = fields != nullptr ? (*fields)[column].dtype : dtype_;
                std::byte* const element = elements + (fields != nullptr ? (*fields)[column].offset_bytes : 0);
                if (dtype == DType::String) {
                    const std::string& text = texts.emplace_back(cell.text());
                    const ValueHandle handle{text.data(), std::ssize(text)};
                    std::memcpy(element, &handle, sizeof(handle));
                } else if (!store_cell(cell.content, dtype, table.has_decimal_comma, element)) {
                    fail_as_changed(row.place);
                }
                if (fields == nullptr) elements += item_bytes;
            }
            if (fields != nullptr) elements += item_bytes;
            --left;
        }
        return texts;
    }

    [[noreturn]] void fail_as_changed(Place place) const {
        fail_at(*table_->text, place, "is no longer what it was when the file was opened; open it again");
    }

    std::shared_ptr<const Table> table_;
    std::size_t first_column_;
    std::size_t column_count_;
    DType dtype_;
};

SourcePtr columns_source(std::shared_ptr<const Table> table, std::size_t first_column, std::size_t column_count,
                         DType dtype, bool is_matrix, std::shared_ptr<ChunkCache> cache) {
    Dims shape{table->row_count};
    Dims chunk{std::clamp<std::int64_t>(table->row_count, 1, table->rows_per_chunk)};
    if (is_matrix) {
        shape.push_back(static_cast<std::int64_t>(column_count));
        chunk.push_back(shape.back());
    }
    return std::make_shared<ChunkedSource>(
        BlockGrid(shape, chunk), Tensor::zeros({}, dtype).view().at({}),
        std::make_shared<TableStore>(std::move(table), first_column, column_count, dtype), std::move(cache));
}

}  // namespace

SourcePtr table_values(std::shared_ptr<const Table> table, std::shared_ptr<ChunkCache> cache) {
    return columns_source(table, table->first_column, table->heading.width - table->first_column, table->dtype,
                          !table->holds_records(), std::move(cache));
}

SourcePtr row_labels(std::shared_ptr<const Table> table, std::shared_ptr<ChunkCache> cache) {
    const std::optional<DType> dtype = table->label_dtype;
    return dtype ? columns_source(table, table->first_column - 1, 1, *dtype, false, std::move(cache)) : nullptr;
}

}  // namespace loupe::text_table
