#pragma once

#include <string>
#include <vector>

#include "core/formats/text_table/cells.h"
#include "core/formats/text_table/rows.h"

namespace loupe::text_table {

/// A row near the start of a text that is not blank. It keeps the forms of its cells, not their text.
struct SampleRow {
    Place place;
    /// None for a comment.
    std::vector<CellForm> forms;
    /// As in Row.
    std::size_t filled_size = 0;
    /// Of the empty cells that it starts with.
    std::size_t indent = 0;
    std::size_t value_count = 0;
    std::size_t text_count = 0;
    bool follows_blank = false;

    bool fits(std::size_t width) const { return forms.size() >= width && filled_size <= width; }
    bool holds_only_values() const { return value_count > 0 && text_count == 0; }
};

/// The first rows of a text, as one dialect cuts them.
struct Sample {
    Dialect dialect;
    std::vector<SampleRow> rows;
    /// Just after the last of them.
    Place end;
    /// The places of the comments.
    std::vector<Place> comments;
    /// The usual number of cells, without the empty ones that a trailing separator makes.
    std::size_t width = 0;
    /// Whether a `sep=` line names the separator.
    bool is_declared = false;

    /// A row that cannot be cut ends it.
    static Sample of(const Bytes& text, Dialect dialect, Place start = {1, 0});
    /// With the separator that the text declares, or else the one that suits it best.
    static Sample sniff(const Bytes& text);

    /// Whether the rows have several cells each, and nearly all the same number.
    bool is_regular() const;
    /// Whether it is mostly values, as prose and source code are not.
    bool looks_like_data() const;
};

/// One row, by its place.
class RowAt {
public:
    RowAt(const Bytes& text, Dialect dialect, Place place) : reader_(text, dialect, place) { reader_.next(row_); }
    RowAt(const RowAt&) = delete;
    RowAt& operator=(const RowAt&) = delete;

    const Row& operator*() const { return row_; }
    const Row* operator->() const { return &row_; }

private:
    RowReader reader_;
    Row row_;
};

}  // namespace loupe::text_table
