#include "core/formats/text_table/heading.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/formats/text.h"
#include "core/formats/text_table/encoding.h"
#include "core/tensor/literal.h"

namespace loupe::text_table {
namespace {

constexpr auto common_units = std::to_array<std::string_view>(
    {"ms", "us", "µs",  "ns",  "sec", "mm", "cm", "km",  "nm", "µm",  "kg",  "mg",  "°C",  "°F",   "°",  "deg", "rad",
     "%",  "Hz", "kHz", "MHz", "mV",  "mA", "kW", "kWh", "Pa", "hPa", "kPa", "bar", "m/s", "km/h", "dB", "ppm", "eV"});

/// As a row of units has for numbers without any.
bool holds_only_dashes(const Row& row) {
    return std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.content.empty() || cell.content == "-"; });
}

bool holds_units(const Row& row) {
    return holds_only_dashes(row) || std::ranges::any_of(row.cells, [](const Cell& cell) {
               const std::string text = cell.text();
               return (text.starts_with('[') && text.ends_with(']')) ||
                      (text.starts_with('(') && text.ends_with(')')) ||
                      std::ranges::find(common_units, text) != common_units.end();
           });
}

/// Whether the cells after the first are years in a row, as the header of a wide table has them.
bool holds_years(const Row& row, std::size_t width) {
    for (std::size_t column = 1; column < width; ++column) {
        const std::string_view year = row.cells[column].content;
        if (year.size() != 4 || form_of(year).kind != CellKind::Integer || year < "1900" || year > "2100") return false;
        if (column > 1 && year <= row.cells[column - 1].content) return false;
    }
    return width > 2;
}

/// Whether a line would be a row of numbers with other separators or quotes.
bool holds_only_numerals(std::string_view line) {
    return line.find_first_not_of("0123456789+-.eE,;|\" \t") == line.npos &&
           line.find_first_of("0123456789") != line.npos && trimmed(line).find_first_of(",;| \t") != line.npos;
}

/// "$1.50", "12:30" and "5 kg", but not "x1".
bool is_figure(std::string_view cell) {
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::size_t digit = cell.find_first_of("0123456789");
    return digit <= std::string_view("-€ ").size() && std::ranges::none_of(cell.substr(0, digit), is_letter);
}

/// The cells that a text has if `separator` cuts it.
std::vector<std::string> cells_of(const std::string& line, char separator) {
    const BytesPtr text = bytes_in_memory(line, "");
    const Dialect dialect{.separator = separator, .has_comments = false};
    if (Sample::of(*text, dialect).rows.empty()) return {};
    const RowAt row(*text, dialect, {1, 0});
    std::vector<std::string> cells;
    for (std::size_t column = 0; column < row->filled_size(); ++column) cells.push_back(row->cells[column].text());
    return cells;
}

class HeadingReader {
public:
    explicit HeadingReader(const Bytes& text) : text_(text), sample_(Sample::sniff(text)) {}

    Heading read() && {
        if (rows().empty()) fail_as_empty();
        settle_lone_commas();
        find_value_columns();
        if (!holds_values_[0] && !sample_.comments.empty()) {
            const Place start =
                sample_.comments.front().line < rows()[0].place.line ? sample_.comments.front() : rows()[0].place;
            sample_ = Sample::of(text_, {dialect().separator, true}, start);
            if (rows().empty()) fail_as_empty();
            find_value_columns();
        }
        heading_ = {dialect(), width()};
        std::size_t above = first_data_row();
        heading_.first_row = above < rows().size() ? rows()[above].place : sample_.end;
        const std::size_t first = above;
        take_header(above);
        for (std::size_t index = 0; index < above; ++index) take_title(index, first);
        for (const Place place : sample_.comments) {
            if (place.line < heading_.first_row.line)
                heading_.comments.push_back(
                    abbreviated(comment_text(RowAt(text_, dialect(), place)->text), longest_comment_bytes));
        }
        if (heading_.names.empty()) take_header_from_comment();
        warn_of_doubtful_start(first);
        heading_.indent = width() - 1;
        for (std::size_t index = above; index < rows().size(); ++index)
            heading_.indent = std::min(heading_.indent, rows()[index].indent);
        return std::move(heading_);
    }

private:
    static constexpr std::size_t longest_comment_bytes = 1 << 20;

    const std::vector<SampleRow>& rows() const { return sample_.rows; }
    Dialect dialect() const { return sample_.dialect; }
    std::size_t width() const { return sample_.width; }
    bool is_spaced() const { return dialect().separator == ' '; }
    RowAt row_at(std::size_t index) const { return {text_, dialect(), rows()[index].place}; }

    [[noreturn]] void fail_as_empty() const {
        // This throws the better reason, if there is one.
        RowReader reader(text_, dialect());
        for (Row row; reader.next(row);) continue;
        throw Error(ErrorKind::BadFile, text_.name() + ": the file holds no table, only comments or blank lines");
    }

    [[noreturn]] void fail_as_unlike(std::size_t index) const {
        fail_at(text_, rows()[index].place,
                fmt::format("holds {}, which has other separators or quotes than the lines below; make them alike",
                            excerpt(row_at(index)->text)));
    }

    /// "1,5" on every line is two columns, unless something shows that it may be one.
    void settle_lone_commas() {
        if (sample_.is_declared || dialect().separator != ',' || width() > 2) return;
        Sample column = Sample::of(text_, {';'});
        const auto first = std::ranges::find_if(column.rows, &SampleRow::holds_only_values);
        if (column.width != 1 || rows().size() != column.rows.size() ||
            !std::all_of(first, column.rows.end(), std::mem_fn(&SampleRow::holds_only_values)))
            return;
        Place with_comma;
        bool is_unlike_two = false;
        bool looks_like_decimals = false;
        const auto start = static_cast<std::size_t>(first - column.rows.begin());
        for (std::size_t index = start; index < rows().size(); ++index) {
            const RowAt row = row_at(index);
            if (row->cells.size() > 1 && !with_comma) with_comma = row->place;
            const std::string_view second = row->cells.size() > 1 ? row->cells[1].content : "";
            looks_like_decimals |= second.size() > 1 && (second.starts_with('0') || second.ends_with('%'));
            is_unlike_two |= second.empty() || looks_like_decimals;
            if (row->text.find('.') != std::string_view::npos) return;
        }
        if (!with_comma || (start > 0 && rows()[start - 1].forms.size() > 1)) return;
        const bool has_one_name = start > 0 && !first->follows_blank;
        if (has_one_name && is_unlike_two) {
            sample_ = std::move(column);
        } else if (has_one_name || looks_like_decimals) {
            fail_at(text_, with_comma,
                    fmt::format("holds {}, which may be two cells or one number with a decimal comma; add a first line "
                                "'sep=,' for two, or 'sep=;' for one",
                                excerpt(RowAt(text_, dialect(), with_comma)->text)));
        }
    }

    void find_value_columns() {
        std::vector<std::int64_t> lead(width());
        holds_values_.assign(width(), false);
        for (const SampleRow& row : rows()) {
            if (row.value_count == 0 || !row.fits(width())) continue;
            for (std::size_t column = 0; column < width(); ++column) {
                const CellForm form = row.forms[column];
                if (form.kind == CellKind::Missing) continue;
                lead[column] += form.is_value() ? 1 : -1;
            }
        }
        // A column with nothing in it is one of numbers.
        for (std::size_t column = 0; column < width(); ++column) holds_values_[column] = lead[column] >= 0;
        has_values_ =
            std::ranges::any_of(rows(), [&](const SampleRow& row) { return row.value_count > 0 && row.fits(width()); });
        if (!has_values_) holds_values_.assign(width(), false);
    }

    /// Whether a row has text where the others have values, and enough of it to be no slip in one cell.
    bool is_header_like(const SampleRow& row) const {
        std::size_t text_count = 0;
        for (std::size_t column = 0; column < width(); ++column)
            text_count += holds_values_[column] && row.forms[column].kind == CellKind::Text ? 1 : 0;
        if (text_count == 0 || row.forms[row.indent].is_value()) return false;
        return row.value_count == 0 || (holds_values_[row.indent] && row.forms[row.indent].kind == CellKind::Text) ||
               text_count >= row.value_count;
    }

    /// A spreadsheet pads a title with separators, and a sentence has a space after its comma.
    bool is_title_like(std::size_t index) const {
        const SampleRow& row = rows()[index];
        if (width() > 1 && row.text_count == 1 && row.filled_size == row.indent + 1 && !is_lone_name(index))
            return true;
        if (index + 1 == rows().size() || row.text_count == 0) return false;
        if (is_spaced()) return row.value_count > 0 && rows()[index + 1].follows_blank && is_header_like(row);
        const auto is_prose = [&](std::size_t one) {
            const RowAt line = row_at(one);
            return line->text.find(", ") != std::string_view::npos && line->text.find('"') == std::string_view::npos;
        };
        return dialect().separator == ',' && rows()[index + 1].value_count == 0 && is_prose(index) &&
               !is_prose(index + 1);
    }

    /// As in ",value" over an index and one column.
    bool is_lone_name(std::size_t index) const {
        return rows()[index].indent + 1 == width() && index + 1 < rows().size() &&
               rows()[index + 1].indent < rows()[index].indent;
    }

    /// Numbers over an empty corner, as pandas and pivot tables have them, or years.
    bool is_header_of_numbers(std::size_t index) const {
        const SampleRow& row = rows()[index];
        if (index + 1 == rows().size() || !rows()[index + 1].fits(width())) return false;
        if (row.forms[0].kind == CellKind::Text)
            return holds_years(*row_at(index), width()) && !holds_years(*row_at(index + 1), width());
        const auto is_labelled = [](const SampleRow& one) { return one.indent == 0; };
        if (row.indent != 1 || row.filled_size != width() ||
            !std::all_of(rows().begin() + index + 1, rows().end(), is_labelled))
            return false;
        const CellKind labels = rows()[index + 1].forms[0].kind;
        if (labels == CellKind::Text || labels == CellKind::Date) return true;
        // Otherwise the corner is just an empty cell, unless the columns or the rows are counted from 0.
        const RowAt names = row_at(index);
        bool counts_columns = true;
        for (std::size_t column = 1; column < width(); ++column)
            counts_columns &= names->cells[column].content == std::to_string(column - 1);
        bool counts_rows = rows().size() > index + 2;
        for (std::size_t below = index + 1; counts_rows && below < std::min(rows().size(), index + 9); ++below)
            counts_rows = row_at(below)->cells[0].content == std::to_string(below - index - 1);
        return counts_columns || counts_rows;
    }

    /// Whether a row that is like a header is rather the first of the data, with text where a value belongs.
    bool is_faulty_data(std::size_t index, bool is_below_header) const {
        const SampleRow& row = rows()[index];
        const SampleRow* const next = index + 1 < rows().size() ? &rows()[index + 1] : nullptr;
        if (row.value_count > 0) {
            if (next != nullptr && (next->follows_blank || !next->fits(width()) || is_header_like(*next))) return false;
            const bool has_digits =
                row_at(index)->cells[row.indent].content.find_first_of("0123456789") != std::string_view::npos;
            return is_below_header || (has_digits && holds_values_[row.indent]);
        }
        // With one column of values beside text, a single slip makes a row of text alone.
        const auto value_column_count = std::ranges::count(holds_values_, true);
        return is_below_header && value_column_count == 1 && width() > 1 && !holds_units(*row_at(index)) &&
               rows()[index - 1].text_count == width();
    }

    /// Whether a row of text has a price, a time or the like in a column where the next row has one, and so is no
    /// header.
    bool holds_figures_as_below(std::size_t index) const {
        if (index + 1 == rows().size() || !rows()[index + 1].fits(width())) return false;
        const RowAt row = row_at(index);
        const RowAt below = row_at(index + 1);
        for (std::size_t column = 0; column < width(); ++column) {
            if (is_figure(row->cells[column].content) && is_figure(below->cells[column].content)) return true;
        }
        return false;
    }

    std::size_t first_data_row() const {
        const bool has_text_columns = std::ranges::count(holds_values_, false) > 0;
        bool has_header = false;
        for (std::size_t index = 0; index < rows().size(); ++index) {
            const SampleRow& row = rows()[index];
            const bool may_label = has_header && !row.follows_blank;
            if (!row.fits(width())) {
                if (has_header && (may_label || row.value_count > 0) && has_text_columns) return index;
                has_header = false;
                continue;
            }
            if (!(may_label && has_text_columns) && is_title_like(index)) continue;
            if (!has_values_) return holds_figures_as_below(index) ? index : index + 1;
            if (may_label && holds_only_dashes(*row_at(index))) continue;
            const bool lacks_header = !has_header || rows()[index - 1].filled_size < width();
            if (!is_header_like(row)) return lacks_header && is_header_of_numbers(index) ? index + 1 : index;
            if (is_faulty_data(index, may_label)) return index;
            has_header = true;
        }
        return rows().size();
    }

    std::vector<std::string> texts_at(std::size_t index) const {
        std::vector<std::string> texts;
        const RowAt row = row_at(index);
        for (const Cell& cell : row->cells) texts.push_back(cell.text());
        texts.resize(width());
        return texts;
    }

    /// `above` counts the rows above the data, and then those above the header.
    void take_header(std::size_t& above) {
        const auto is_full = [&](std::size_t index) { return rows()[index].fits(width()) && !is_title_like(index); };
        if (above > 1 && is_full(above - 2) && rows()[above - 1].fits(width()) && holds_units(*row_at(above - 1)))
            heading_.units = texts_at(--above);
        if (above == 0) return;
        const SampleRow& row = rows()[above - 1];
        // R writes no name over the names of the rows.
        const bool lacks_corner =
            row.forms.size() + 1 == width() && row.value_count == 0 && above < rows().size() &&
            (row_at(above)->cells[0].is_quoted ? row_at(above - 1)->cells[0].is_quoted
                                               : !holds_values_[0] && width() > 2 && !is_spaced());
        if (!is_full(above - 1) && !lacks_corner) return;
        heading_.names = texts_at(--above);
        if (row.value_count == 0 && row.filled_size == 1 && holds_only_numerals(row_at(above)->text))
            fail_as_unlike(above);
        if (row.value_count > 0 && holds_values_[row.indent] && row.text_count == 1)
            heading_.warning =
                fmt::format("line {} is taken for the header, although it holds numbers too", row.place.line);
        heading_.header = row.place;
        heading_.header_line = row_at(above)->text;
        if (lacks_corner) std::rotate(heading_.names.begin(), heading_.names.end() - 1, heading_.names.end());
        if (lacks_corner) sample_.rows[above].indent = 0;
    }

    /// A row of the table that has the wrong number of cells must not pass for a title.
    void take_title(std::size_t index, std::size_t first) {
        const SampleRow& summary = rows()[index];
        const RowAt row = row_at(index);
        const bool touches_data = index + 1 == first && first < rows().size() && !rows()[first].follows_blank;
        const bool has_cells =
            !is_spaced() && summary.filled_size > summary.indent + 1 && row->text.find(", ") == std::string_view::npos;
        const bool is_above_header = !heading_.names.empty() && summary.filled_size == 1;
        if (!summary.fits(width()) &&
            ((summary.holds_only_values() && !is_above_header) || (touches_data && has_cells)))
            fail_as_ragged(text_, dialect(), summary.place, summary.forms.size(), heading_.first_row, width());
        if (heading_.names.empty() && holds_only_numerals(row->text)) fail_as_unlike(index);
        heading_.titles.push_back(title_text(*row, dialect()));
    }

    /// In a list of words, nothing tells a title or a header from the rest.
    void warn_of_doubtful_start(std::size_t first) {
        if (!heading_.warning.empty() || !heading_.header) return;
        const auto header =
            std::ranges::find(rows(), heading_.header.line, [](const SampleRow& row) { return row.place.line; });
        const bool is_below_its_like =
            header != rows().begin() && !header->follows_blank && header[-1].filled_size == width();
        if (is_below_its_like && heading_.titles.size() >= rows().size() - first) {
            heading_.warning = fmt::format(
                "the lines above line {} are taken for titles and a header, although they outnumber the rows",
                heading_.first_row.line);
        } else if (width() == 1 && !has_values_ && first < rows().size() &&
                   !is_figure(row_at(first)->cells[0].content)) {
            heading_.warning = fmt::format("line {} is taken for the header of a column of text", heading_.header.line);
        }
    }

    /// As np.savetxt writes it, with any separator.
    void take_header_from_comment() {
        if (heading_.comments.empty()) return;
        for (const char separator : {dialect().separator, ',', '\t', ' '}) {
            std::vector<std::string> names = cells_of(heading_.comments.back(), separator);
            const auto is_name = [](const std::string& name) { return form_of(name).kind == CellKind::Text; };
            if (names.size() != width() || std::ranges::none_of(names, is_name)) continue;
            heading_.names = std::move(names);
            return;
        }
    }

    const Bytes& text_;
    Sample sample_;
    /// For each column, whether most of its cells are values.
    std::vector<bool> holds_values_;
    bool has_values_ = false;
    Heading heading_;
};

}  // namespace

Heading Heading::read(const Bytes& text) {
    return HeadingReader(text).read();
}

std::string comment_text(std::string_view line) {
    return to_utf8(trimmed(line.substr(std::min(line.find_first_not_of("#%/ \t"), line.size()))));
}

std::string title_text(const Row& row, Dialect dialect) {
    if (dialect.separator == ' ') return to_utf8(trimmed(row.text));
    std::string title;
    for (const Cell& cell : row.cells) {
        if (!cell.content.empty()) title += (title.empty() ? "" : ", ") + cell.text();
    }
    return title;
}

std::string separator_name(char separator) {
    switch (separator) {
        case ',': return "commas";
        case ';': return "semicolons";
        case '\t': return "tabs";
        case ' ': return "spaces";
        default: return "'" + to_utf8({&separator, 1}) + "'";
    }
}

void fail_as_ragged(const Bytes& text, Dialect dialect, Place place, std::size_t size, Place model, std::size_t width) {
    fail_at(text, place,
            fmt::format("has {}, but line {} has {}, taking {} as separators; give every row as many, or put # before "
                        "a line that is no data",
                        counted(static_cast<std::int64_t>(size), "cell"), model.line, width,
                        separator_name(dialect.separator)));
}

}  // namespace loupe::text_table
