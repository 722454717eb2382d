#pragma once

#include <string>
#include <vector>

#include "core/formats/text_table/sample.h"

namespace loupe::text_table {

/// What stands above a table's data, and where that data lies. Its text is UTF-8.
struct Heading {
    Dialect dialect;
    /// The cells of a row, and how many empty ones the table is indented by.
    std::size_t width = 0;
    std::size_t indent = 0;
    Place header;
    Place first_row;
    /// For each cell of a row, or none.
    std::vector<std::string> names;
    std::vector<std::string> units;
    /// The header as the file has it, which recurs where files were joined.
    std::string header_line;
    std::vector<std::string> titles;
    std::vector<std::string> comments;
    std::string warning;

    /// Throws BadFile, with the line and the cause, where the start of the text can be read in two ways.
    static Heading read(const Bytes& text);
};

/// Without its mark.
std::string comment_text(std::string_view line);

/// The cells that are not empty, or the line itself where spaces separate them.
std::string title_text(const Row& row, Dialect dialect);

/// Throws BadFile for a row of `size` cells, where the row at `model` has `width`.
[[noreturn]] void fail_as_ragged(const Bytes& text, Dialect dialect, Place place, std::size_t size, Place model,
                                 std::size_t width);

/// "commas", "tabs"
std::string separator_name(char separator);

}  // namespace loupe::text_table
