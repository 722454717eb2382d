#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/bytes.h"

namespace loupe::text_table {

constexpr std::int64_t longest_row_bytes = std::int64_t{64} << 20;
constexpr std::size_t most_columns = std::size_t{1} << 20;

/// How lines are cut into cells.
struct Dialect {
    /// A space stands for any run of spaces and tabs.
    char separator = ',';
    /// Whether "#", "%" and "//" start a comment only before a space, because the first column holds text.
    bool comments_need_space = false;
    bool has_comments = true;
};

struct Cell {
    /// Without the quotes or the spaces around it, in the file's encoding.
    std::string_view content;
    bool is_quoted = false;

    /// In UTF-8, with doubled quotes undone, and without the apostrophe that keeps a formula from being one.
    std::string text() const;
};

/// Where a row starts.
struct Place {
    /// From 1; 0 is nowhere.
    std::int64_t line = 0;
    std::int64_t offset_bytes = 0;

    explicit operator bool() const { return line > 0; }
};

/// A line, or several if a quoted cell spans them. Its views last until the reader's next call.
struct Row {
    Place place;
    std::string_view text;
    /// None for a comment.
    std::vector<Cell> cells;
    bool is_comment = false;

    /// The cells up to the last that is not empty.
    std::size_t filled_size() const;
    /// Whether it has `width` cells, not counting empty ones after those.
    bool fits(std::size_t width) const { return cells.size() >= width && filled_size() <= width; }
    /// Nothing but separators, a ruled line, or the fence of a Markdown block.
    bool is_blank() const;
};

/// Goes through the rows of a text, holding little more than one of them. Lines end in LF, CR LF or CR.
class RowReader {
public:
    /// `text` outlives the reader.
    RowReader(const Bytes& text, Dialect dialect, Place start = {1, 0});

    /// False at the end. Throws BadFile, with the line, for an open quote, a NUL or a row past the limits.
    bool next(Row& row);
    /// Of the next row.
    Place place() const { return place_; }

private:
    void refill();
    /// Returns where the row's text ends, or nothing if the buffer ends first.
    const char* split(const char* at, const char* end, Row& row);
    const char* take_quoted(const char* at, const char* end, Row& row);
    bool is_padding(char c) const { return c == ' ' || (c == '\t' && dialect_.separator != '\t') || c == '\x1a'; }
    bool ends_cell(char c) const {
        return c == dialect_.separator || c == '\n' || c == '\r' || (c == '\t' && dialect_.separator == ' ');
    }

    const Bytes* text_;
    Dialect dialect_;
    Place place_;
    std::string buffer_;
    std::size_t used_bytes_ = 0;
    bool holds_the_end_ = false;
    std::int64_t quoted_line_count_ = 0;
};

/// Throws BadFile with "file: line 7 what".
[[noreturn]] void fail_at(const Bytes& text, Place place, const std::string& what);

/// Whether a spreadsheet would run this text, once any apostrophes before it are gone.
bool looks_like_formula(std::string_view text);

}  // namespace loupe::text_table
