#include "core/formats/text_table/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/formats/text.h"
#include "core/formats/text_table/tally.h"
#include "core/tensor/literal.h"

namespace loupe::text_table {
namespace {

constexpr std::int64_t chunk_cells = 1 << 15;
constexpr std::int64_t chunk_text_bytes = 1 << 19;
constexpr std::size_t most_footers = 100;
constexpr std::size_t most_comments = 1000;
constexpr std::size_t longest_remark_bytes = 4096;
constexpr std::size_t most_fields = 1 << 16;

constexpr auto summary_words =
    std::to_array<std::string_view>({"total", "totals", "grand total", "subtotal", "sum", "average", "summe", "gesamt",
                                     "totale", "totaal", "合计", "合計"});

bool names_a_summary(std::string_view cell) {
    if (cell.size() < 3 || cell.size() > 12 || static_cast<unsigned char>(cell.front()) < 'A') return false;
    cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
    return std::ranges::find(summary_words, lower_case(cell)) != summary_words.end();
}

class Survey {
public:
    explicit Survey(BytesPtr text) : table_{std::move(text)} {
        table_.heading = Heading::read(*table_.text);
        table_.warning = heading().warning;
        tallies_.resize(heading().width);
    }

    Table run() && {
        read_rows();
        // An indented table may yet have something in its margin.
        std::size_t& first = table_.first_column;
        while (first < heading().indent && tallies_[first].number_count + tallies_[first].text_count == 0) ++first;
        table_.has_decimal_comma =
            has_decimal_comma(*table_.text, tallies_, heading().dialect.separator,
                              [this](Place place, std::size_t column) { return quote(place, column); });
        check_stray_text();
        if (is_label_column(first)) table_.label_dtype = dtype_of(tallies_[first++]);
        choose_dtype();
        warn_of_summary_and_percentages();
        return std::move(table_);
    }

private:
    const Heading& heading() const { return table_.heading; }
    DType dtype_of(const Tally& tally) const { return tally.dtype(table_.has_decimal_comma); }
    std::span<const Tally> columns_from(std::size_t first) const { return std::span(tallies_).subspan(first); }

    void warn(const std::string& text) { table_.warning += (table_.warning.empty() ? "" : "; ") + text; }

    std::string quote(Place place, std::size_t column) const {
        const RowAt row(*table_.text, heading().dialect, place);
        return column < row->cells.size() ? excerpt(row->cells[column].text()) : "a cell";
    }

    std::string column_text(std::size_t column) const {
        const bool is_named = column < heading().names.size() && !heading().names[column].empty();
        return "column " + (is_named ? excerpt(heading().names[column]) : std::to_string(column + 1));
    }

    void read_rows() {
        RowReader reader(*table_.text, heading().dialect, heading().first_row);
        Place footer;
        std::size_t footer_size = 0;
        bool follows_blank = false;
        for (Row row; reader.next(row);) {
            if (!table_.counts(row)) {
                take_skipped(row);
                follows_blank |= !row.is_comment;
            } else if (is_footer(row, follows_blank || footer)) {
                if (!footer) footer_size = row.cells.size();
                if (!footer && !follows_blank &&
                    std::ranges::any_of(row.cells, [](const Cell& cell) { return form_of(cell.content).is_number(); }))
                    warn(fmt::format("line {} is taken for a footer, although it holds numbers too", row.place.line));
                if (!footer) footer = row.place;
                table_.footers.push_back(abbreviated(title_text(row, heading().dialect), longest_remark_bytes));
                if (table_.footers.size() > most_footers) fail_as_no_row(footer, footer_size);
            } else {
                if (footer) fail_as_no_row(footer, footer_size);
                take_data(row);
                follows_blank = false;
            }
        }
    }

    [[noreturn]] void fail_as_no_row(Place place, std::size_t size) const {
        if (size != heading().width)
            fail_as_ragged(*table_.text, heading().dialect, place, size, heading().first_row, heading().width);
        fail_at(*table_.text, place,
                fmt::format("has {} in the midst of the table; put # before a line that is no data",
                            quote(place, heading().indent)));
    }

    void take_skipped(const Row& row) {
        std::vector<std::string>& comments = table_.heading.comments;
        if (row.is_comment && comments.size() < most_comments)
            comments.push_back(abbreviated(comment_text(row.text), longest_remark_bytes));
        if (row.cells.size() > 1 && row.filled_size() == 0) ++table_.empty_row_count;
    }

    /// A sentence below the table, which cannot be a row that lost its values.
    bool is_footer(const Row& row, bool stands_apart) const {
        const std::size_t width = heading().width;
        const std::size_t indent = heading().indent;
        const bool is_one_cell = row.filled_size() == indent + 1;
        if (table_.row_count == 0 || row.cells.size() <= indent ||
            (row.fits(width) && (!is_one_cell || width == indent + 1)))
            return false;
        if (form_of(row.cells[indent].content).kind != CellKind::Text) return false;
        const bool is_sentence =
            is_one_cell || heading().dialect.separator == ' ' || row.text.find(", ") != row.text.npos;
        const bool is_below_values = dtype_of(tallies_[indent]) != DType::String;
        return is_sentence && (is_below_values || (stands_apart && !row.fits(width)));
    }

    void take_data(const Row& row) {
        const std::size_t width = heading().width;
        if (!row.fits(width)) {
            const std::size_t size = row.cells.size() < width ? row.cells.size() : row.filled_size();
            const Place model = table_.row_count > 0 ? heading().first_row : heading().header;
            fail_as_ragged(*table_.text, heading().dialect, row.place, size, model, width);
        }
        if (table_.row_count == 0) {
            table_.rows_per_chunk = std::max<std::int64_t>(1, std::min(chunk_cells / static_cast<std::int64_t>(width),
                                                                       chunk_text_bytes / (std::ssize(row.text) + 1)));
        }
        if (table_.row_count++ % table_.rows_per_chunk == 0) table_.chunk_starts.push_back(row.place);
        if (!summary_ && names_a_summary(row.cells[heading().indent].content)) summary_ = row.place;
        for (std::size_t column = 0; column < width; ++column)
            tallies_[column].add(row.cells[column].content, row.place);
    }

    /// A few cells of text would turn a whole matrix into records, which nobody means.
    void check_stray_text() {
        // As in "min", "25%", "50%", "75%" and "max".
        const auto labels_among = [this](const Tally& tally) {
            return &tally == tallies_.data() && tally.text_count > 1 ? tally.percentage_count : 0;
        };
        const auto is_mixed = [&](const Tally& tally) {
            return tally.text_count > 0 && tally.number_count - labels_among(tally) >= tally.text_count;
        };
        const auto mixed = std::ranges::find_if(tallies_, is_mixed);
        if (mixed == tallies_.end()) return;
        const auto column = static_cast<std::size_t>(mixed - tallies_.begin());
        const std::string what = fmt::format("has {} in {}, which otherwise holds mostly numbers",
                                             quote(mixed->first_non_number, column), column_text(column));
        const bool is_rare = mixed->text_count <= 2 || mixed->text_count * 20 <= mixed->number_count;
        const bool has_text_columns =
            std::ranges::any_of(columns_from(table_.first_column + 1),
                                [&](const Tally& tally) { return !tally.holds_numbers() && !is_mixed(tally); });
        if (is_rare && !has_text_columns)
            fail_at(*table_.text, mixed->first_non_number,
                    what + "; correct or empty the cell, or put # before the line");
        warn(fmt::format("line {} {}, so that column is read as text", mixed->first_non_number.line, what));
    }

    bool is_label_column(std::size_t column) const {
        if (column + 1 == tallies_.size()) return false;
        const std::vector<std::string>& names = heading().names;
        const bool is_index = !names.empty() && (names[column].empty() || names[column] == "Unnamed: 0");
        const DType dtype = dtype_of(tallies_[column]);
        return is_index ||
               (!dtype.is_numeric() && std::ranges::all_of(columns_from(column + 1), &Tally::holds_numbers));
    }

    void choose_dtype() {
        const std::span<const Tally> columns = columns_from(table_.first_column);
        if (std::ranges::all_of(columns, &Tally::holds_numbers)) {
            Tally all;
            for (const Tally& column : columns) all.merge(column);
            table_.dtype = dtype_of(all);
        } else if (std::ranges::all_of(columns,
                                       [this](const Tally& tally) { return dtype_of(tally) == DType::Bool; })) {
            table_.dtype = DType::Bool;
        } else {
            table_.dtype = record_dtype();
        }
        for (std::size_t column = table_.first_column; column < tallies_.size(); ++column) {
            const Place place = tallies_[column].first_long_integer;
            const DType dtype = table_.holds_records() ? dtype_of(tallies_[column]) : table_.dtype;
            if (!place || dtype.component() != DType::Float64) continue;
            return warn(fmt::format(
                "line {} has {}, which float64 may round: no integer type holds it with the cells around it",
                place.line, quote(place, column)));
        }
    }

    void warn_of_summary_and_percentages() {
        if (summary_) {
            warn(fmt::format("line {} starts with {}, and is read as a row like the others", summary_.line,
                             quote(summary_, heading().indent)));
        }
        const auto has_percentages = [](const Tally& tally) {
            return tally.holds_numbers() && tally.percentage_count > 0;
        };
        if (std::ranges::any_of(columns_from(table_.first_column), has_percentages))
            warn("percentages are read as fractions, so 50% is 0.5");
    }

    DType record_dtype() const {
        if (tallies_.size() > most_fields)
            fail_at(*table_.text, heading().first_row, fmt::format("has text among more than {} cells", most_fields));
        std::vector<DType::Field> fields;
        std::set<std::string> taken;
        for (std::size_t column = table_.first_column; column < tallies_.size(); ++column) {
            const bool is_named = !heading().names.empty() && !heading().names[column].empty();
            std::string name = is_named ? heading().names[column] : fmt::format("f{}", fields.size());
            while (!taken.insert(name).second) name += fmt::format(".{}", fields.size());
            fields.push_back({std::move(name), dtype_of(tallies_[column])});
        }
        return DType::record(std::move(fields));
    }

    Table table_;
    std::vector<Tally> tallies_;
    /// The first row that says it sums up others.
    Place summary_;
};

}  // namespace

Table Table::survey(BytesPtr text) {
    return Survey(std::move(text)).run();
}

bool Table::counts(const Row& row) const {
    return !row.is_comment && !row.is_blank() && row.text != heading.header_line;
}

}  // namespace loupe::text_table
