#include "app/table.h"

#include <algorithm>

#include "app/terminal.h"

namespace loupe::app {
namespace {

/// A longer cell pushes its own row out of line, rather than widening all.
constexpr std::size_t widest_column = 80;

}  // namespace

std::string aligned(const std::vector<Cells>& rows, std::string_view alignment) {
    std::vector<std::size_t> widths(alignment.size());
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            const std::size_t width = columns_of(row[column]);
            if (width <= widest_column) widths[column] = std::max(widths[column], width);
        }
    }
    std::string text;
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            const std::string padding(widths[column] - std::min(widths[column], columns_of(row[column])), ' ');
            text += (alignment[column] == '<' ? row[column] + padding : padding + row[column]) + "  ";
        }
        text += row.back();
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

}  // namespace loupe::app
