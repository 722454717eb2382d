#include "core/formats/text_table/sample.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "core/formats/text.h"
#include "core/tensor/error.h"

namespace loupe::text_table {
namespace {

constexpr std::size_t most_sample_rows = 500;
constexpr std::size_t fewest_sample_rows = 8;
constexpr std::int64_t sample_bytes = 1 << 17;
constexpr std::size_t most_sample_comments = 1000;

SampleRow summary_of(const Row& row, bool follows_blank) {
    SampleRow summary{.place = row.place, .filled_size = row.filled_size(), .follows_blank = follows_blank};
    while (summary.indent < summary.filled_size && row.cells[summary.indent].content.empty()) ++summary.indent;
    for (const Cell& cell : row.cells) {
        const CellForm form = summary.forms.emplace_back(form_of(cell.content));
        summary.value_count += form.is_value() ? 1 : 0;
        summary.text_count += form.kind == CellKind::Text ? 1 : 0;
    }
    return summary;
}

bool has_percentages(const SampleRow& row) {
    return std::ranges::any_of(row.forms, &CellForm::is_percentage);
}

/// "5%,50%,95%" over plain numbers names quantiles, unless it has a header itself.
void take_percentages_for_names(std::vector<SampleRow>& rows) {
    const auto first = std::ranges::find_if(rows, [](const SampleRow& row) { return row.value_count > 0; });
    if (rows.end() - first < 2 || first[1].value_count == 0 || has_percentages(first[1]) ||
        std::cmp_not_equal(std::ranges::count_if(first->forms, &CellForm::is_percentage), first->value_count) ||
        (first != rows.begin() && first[-1].filled_size == first->filled_size))
        return;
    std::ranges::replace_if(first->forms, &CellForm::is_percentage, CellForm{});
    first->text_count += std::exchange(first->value_count, 0);
}

/// The one that holds the most values, so that no long preamble outweighs the table.
std::size_t usual_width(const std::vector<SampleRow>& rows) {
    std::map<std::size_t, std::pair<std::size_t, std::size_t>> weights;
    std::size_t width = 0;
    for (const SampleRow& row : rows) {
        auto& [value_count, row_count] = weights[row.forms.size()];
        value_count += row.value_count;
        ++row_count;
        if (weights[row.forms.size()] >= weights[width]) width = row.forms.size();
    }
    std::size_t filled_size = std::min<std::size_t>(width, 1);
    for (const SampleRow& row : rows) {
        if (row.fits(width)) filled_size = std::max(filled_size, row.filled_size);
    }
    return filled_size;
}

/// How well a separator suits a text.
struct Score {
    /// Of several cells or a percentage, and without text, if at least half of the rows are such.
    std::size_t clean_row_count = 0;
    bool is_regular = false;
    std::size_t value_count = 0;
    std::size_t text_count = 0;

    explicit Score(const Sample& sample) : is_regular(sample.is_regular()) {
        for (const SampleRow& row : sample.rows) {
            clean_row_count += row.holds_only_values() && (row.forms.size() > 1 || has_percentages(row)) ? 1 : 0;
            value_count += row.value_count;
            text_count += row.value_count > 0 ? row.text_count : 0;
        }
        if (clean_row_count * 2 < sample.rows.size()) clean_row_count = 0;
    }

    /// Spaces are in most text, so they must do more to be taken for separators.
    bool beats(const Score& other, bool is_of_spaces) const {
        const auto rank = [](const Score& one) { return std::tuple(one.clean_row_count, one.is_regular); };
        if (rank(*this) != rank(other)) return rank(*this) > rank(other);
        if (!is_of_spaces || !is_regular) return value_count > other.value_count;
        return value_count > 0 &&
               (other.value_count == 0 || (value_count >= other.value_count && text_count < other.text_count));
    }
};

/// Excel's "sep=;" line.
std::optional<Sample> declared_sample(const Bytes& text) {
    std::string start = text.read_start(8);
    std::erase(start, '"');
    if (!lower_case(start).starts_with("sep=") || start.size() < 5) return std::nullopt;
    const char separator = start[4];
    if (separator == '\r' || separator == '\n' ||
        (start.size() > 5 && start[5] != '\r' && start[5] != '\n' && start[5] != separator))
        return std::nullopt;
    RowReader reader(text, {separator});
    Row row;
    reader.next(row);
    Sample sample = Sample::of(text, {separator}, reader.place());
    sample.is_declared = true;
    return sample;
}

}  // namespace

Sample Sample::of(const Bytes& text, Dialect dialect, Place start) {
    Sample sample{dialect};
    RowReader reader(text, dialect, start);
    bool follows_blank = false;
    std::int64_t taken_bytes = 0;
    try {
        for (Row row; sample.rows.size() < most_sample_rows && reader.next(row);) {
            if (row.is_comment) {
                if (sample.comments.size() < most_sample_comments) sample.comments.push_back(row.place);
            } else if (row.is_blank()) {
                follows_blank = true;
            } else {
                sample.rows.push_back(summary_of(row, std::exchange(follows_blank, false)));
                sample.end = reader.place();
                taken_bytes += std::ssize(row.text);
                if (taken_bytes > sample_bytes && sample.rows.size() >= fewest_sample_rows) break;
            }
        }
    } catch (const Error& error) {
        // The pass over the whole text tells of it, if this is the dialect.
        if (error.kind() != ErrorKind::BadFile) throw;
    }
    take_percentages_for_names(sample.rows);
    sample.width = usual_width(sample.rows);
    return sample;
}

Sample Sample::sniff(const Bytes& text) {
    if (auto declared = declared_sample(text)) return *std::move(declared);
    // Of equals the first wins: a comma may be a decimal one, and a tab cannot.
    Sample best = of(text, {'\t'});
    for (const char separator : {';', '|', ',', ' '}) {
        Sample sample = of(text, {separator});
        if (best.rows.empty() || Score(sample).beats(Score(best), separator == ' ')) best = std::move(sample);
    }
    return best;
}

bool Sample::is_regular() const {
    const auto fits = [this](const SampleRow& row) { return row.fits(width); };
    const auto count = std::ranges::count_if(rows, fits);
    return width > 1 && count * 2 >= std::ssize(rows) &&
           count * 5 >= (rows.end() - std::ranges::find_if(rows, fits)) * 4;
}

bool Sample::looks_like_data() const {
    if (rows.empty()) return false;
    if (is_declared || (rows.back().holds_only_values() && rows.back().fits(width) && width > 1)) return true;
    const bool has_separators = dialect.separator != ' ' && is_regular();
    const auto count = std::ranges::count_if(rows, [&](const SampleRow& row) {
        return row.value_count > (has_separators ? 0 : row.text_count) ||
               (row.value_count == 1 && row.forms.size() == 2 && rows.size() > 2);
    });
    return count * 2 >= std::ssize(rows);
}

}  // namespace loupe::text_table
