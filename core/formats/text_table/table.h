#pragma once

#include <optional>

#include "core/formats/text_table/heading.h"

namespace loupe::text_table {

/// What one pass over a text has learnt. It holds no cell, only where every so many rows start.
struct Table {
    BytesPtr text;
    Heading heading;
    std::int64_t row_count = 0;
    std::int64_t rows_per_chunk = 1;
    std::vector<Place> chunk_starts;
    bool has_decimal_comma = false;
    /// The column that labels the rows is the one before this, if its type is given.
    std::size_t first_column = 0;
    std::optional<DType> label_dtype;
    /// Of a cell of the matrix, or a record with a field for each column.
    DType dtype;
    /// The lines below the data, and the first comments within it.
    std::vector<std::string> footers;
    std::int64_t empty_row_count = 0;
    std::string warning;

    /// Throws BadFile, with the line and the cause, for a ragged or ambiguous table.
    static Table survey(BytesPtr text);

    bool holds_records() const { return dtype.kind() == DType::Kind::Record; }
    /// Whether a row below the heading is one of data, or else a footer.
    bool counts(const Row& row) const;
};

}  // namespace loupe::text_table
