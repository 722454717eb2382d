#include "core/analysis/table_text.h"

#include <fmt/core.h>

#include <cmath>

#include "core/analysis/tile.h"
#include "core/formats/text_table/rows.h"
#include "core/tensor/literal.h"
#include "core/tensor/utf8.h"

namespace loupe {
namespace {

bool holds_words(const Scalar& value) {
    const DType::Kind kind = value.dtype().kind();
    return kind == DType::Kind::Text || (kind == DType::Kind::Bytes && is_utf8(value.text()));
}

/// A spreadsheet would take double quotes for its own.
std::string in_single_quotes(std::string text) {
    if (!text.starts_with('"')) return text;
    std::string single = "'";
    for (const char c : std::string_view(text).substr(1, text.size() - 2))
        single += c == '\'' ? "\\'" : std::string(1, c);
    return single + "'";
}

}  // namespace

std::string cell_text(const Scalar& value) {
    std::string quoted = in_single_quotes(value.to_string());
    if (value.dtype().kind() != DType::Kind::Text || quoted.find_first_of("\\\"") != std::string::npos) return quoted;
    const std::string text = value.text();
    const bool is_plain = !text.empty() && trimmed(text) == text && text.find_first_of("'[(") != 0;
    return is_plain ? text : quoted;
}

std::string glance_text(const Scalar& value, std::size_t most_characters) {
    constexpr std::size_t longest_exact_float = 11;
    std::string whole = holds_words(value) ? value.text() : value.to_string();
    if (value.dtype().kind() == DType::Kind::Float) {
        const auto number = value.to<double>();
        if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf";
        return whole.size() > longest_exact_float ? fmt::format("{:.7g}", number) : whole;
    }
    std::string text;
    std::string_view rest = whole;
    for (std::size_t count = 1; !rest.empty(); ++count) {
        const char32_t character = take_utf8(rest).value_or(U'�');
        if (count == most_characters && !rest.empty()) return text + "…";
        append_utf8(text, character == '\n' ? U'↵' : character < ' ' ? U'·' : character);
    }
    return text;
}

std::string table_text(const Sheet& sheet, const Region& cells, Progress& progress) {
    constexpr std::int64_t cells_at_once = 1 << 16;
    const std::int64_t width = cells[1].count;
    const std::int64_t rows_at_once = divide_up(cells_at_once, width);
    progress.expect(cells.num_elements());
    std::string text;
    for (std::int64_t row = 0; row < cells[0].count; row += rows_at_once) {
        const Region band{{cells[0].at(row), std::min(rows_at_once, cells[0].count - row), cells[0].step}, cells[1]};
        const Tile tile = Tile::read_values(sheet, band, progress.stop());
        for (std::int64_t i = 0; i < band.num_elements(); ++i) {
            if (row > 0 || i > 0) text += i % width == 0 ? '\n' : '\t';
            const Scalar value = tile.value(i);
            const std::string cell = cell_text(value);
            if (value.dtype().kind() == DType::Kind::Text && text_table::looks_like_formula(cell)) text += '\'';
            text += cell;
        }
        progress.advance(band.num_elements());
    }
    return text;
}

}  // namespace loupe
