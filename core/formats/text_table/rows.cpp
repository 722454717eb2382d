#include "core/formats/text_table/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/text_table/cells.h"
#include "core/formats/text_table/encoding.h"
#include "core/jobs/parse_watch.h"
#include "core/tensor/error.h"

namespace loupe::text_table {
namespace {

bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

bool starts_comment(std::string_view rest, bool needs_space) {
    const std::size_t mark_size = rest.starts_with("//") ? 2 : (rest.starts_with('#') || rest.starts_with('%') ? 1 : 0);
    if (mark_size == 0) return false;
    if (needs_space) return rest.size() == mark_size || std::string_view(" #\r\n").find(rest[mark_size]) != rest.npos;
    // Such as #N/A.
    return form_of(rest.substr(0, rest.find_first_of(",;|\t \r\n"))).kind != CellKind::Missing;
}

/// Whether "# " follows numbers on their line.
bool starts_trailing_comment(const char* line, const char* at, const char* end) {
    if (*at != '#' || at == line || end - at < 2 || at[1] != ' ' || (at[-1] != ' ' && at[-1] != '\t')) return false;
    return std::string_view(line, at).find_first_not_of("0123456789+-.eE,;| \t") == std::string_view::npos;
}

}  // namespace

void fail_at(const Bytes& text, Place place, const std::string& what) {
    throw Error(ErrorKind::BadFile, fmt::format("{}: line {} {}", text.name(), place.line, what));
}

bool looks_like_formula(std::string_view text) {
    const std::size_t start = text.find_first_not_of("' ");
    return start != text.npos && std::string_view("=+-@\t\r").find(text[start]) != text.npos;
}

std::string Cell::text() const {
    std::string result = to_utf8(content.substr(content.starts_with('\'') && looks_like_formula(content) ? 1 : 0));
    if (!is_quoted) return result;
    std::size_t size = 0;
    for (std::size_t at = 0; at < result.size(); at += result[at] == '"' ? 2 : 1) result[size++] = result[at];
    result.resize(size);
    return result;
}

std::size_t Row::filled_size() const {
    std::size_t size = cells.size();
    while (size > 0 && cells[size - 1].content.empty()) --size;
    return size;
}

bool Row::is_blank() const {
    // A table of one column has only this way to write an empty cell.
    if (cells.size() == 1 && cells.front().is_quoted) return false;
    if (filled_size() == 0) return !is_comment;
    if (text.starts_with("```")) return true;
    return text.find_first_not_of("-=+|:,; \t") == text.npos &&
           (text.find("---") != text.npos || text.find("===") != text.npos);
}

RowReader::RowReader(const Bytes& text, Dialect dialect, Place start)
    : text_(&text), dialect_(dialect), place_(start) {}

bool RowReader::next(Row& row) {
    if (place_.offset_bytes >= text_->size_bytes()) return false;
    while (true) {
        const char* const start = buffer_.data() + used_bytes_;
        const char* const end = buffer_.data() + buffer_.size();
        const char* stop = split(start, end, row);
        // The LF of a CR LF may be yet to come.
        if (stop == nullptr || (end - stop < 2 && !holds_the_end_)) {
            refill();
            continue;
        }
        row.place = place_;
        row.text = {start, stop};
        if (row.text.find('\0') != row.text.npos)
            fail_at(*text_, place_, "holds NUL bytes, as an unfinished download or a file that is no text does");
        if (stop != end) stop += end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n' ? 2 : 1;
        used_bytes_ += static_cast<std::size_t>(stop - start);
        place_ = {place_.line + 1 + quoted_line_count_, place_.offset_bytes + (stop - start)};
        return true;
    }
}

void RowReader::refill() {
    ParseWatch::reach(place_.offset_bytes);
    const std::int64_t held_bytes = std::ssize(buffer_) - static_cast<std::int64_t>(used_bytes_);
    if (holds_the_end_) fail_at(*text_, place_, "opens a quote that is never closed");
    if (held_bytes >= longest_row_bytes)
        fail_at(*text_, place_, fmt::format("is longer than {} MiB, or leaves a quote open", longest_row_bytes >> 20));
    const std::int64_t rest_bytes = text_->size_bytes() - place_.offset_bytes;
    // It starts small, for a reader of one row.
    const std::int64_t usual_bytes = buffer_.empty() ? 1 << 12 : 1 << 17;
    const std::int64_t wanted_bytes = std::clamp(held_bytes * 4, usual_bytes, longest_row_bytes);
    buffer_.resize(static_cast<std::size_t>(std::min(rest_bytes, wanted_bytes)));
    text_->read(place_.offset_bytes, std::as_writable_bytes(std::span(buffer_)));
    used_bytes_ = 0;
    holds_the_end_ = std::ssize(buffer_) == rest_bytes;
}

const char* RowReader::split(const char* at, const char* end, Row& row) {
    const char* const line = at;
    row.cells.clear();
    quoted_line_count_ = 0;
    while (at != end && is_padding(*at)) ++at;
    row.is_comment = dialect_.has_comments && starts_comment({at, end}, dialect_.comments_need_space);
    if (row.is_comment) return std::find_if(at, end, is_line_end);
    while (true) {
        while (at != end && is_padding(*at)) ++at;
        if (dialect_.separator == ' ' && (at == end || is_line_end(*at))) return at;
        if (row.cells.size() == most_columns) fail_at(*text_, place_, fmt::format("has over {} cells", most_columns));
        const char* const first = at;
        if (at != end && *at == '"') at = take_quoted(at, end, row);
        if (at == nullptr) return nullptr;
        if (at == first) {
            while (at != end && !ends_cell(*at) && *at != '#') ++at;
            const bool is_cut = at != end && dialect_.has_comments && starts_trailing_comment(line, at, end);
            while (!is_cut && at != end && !ends_cell(*at)) ++at;
            const char* last = at;
            while (last != first && is_padding(last[-1])) --last;
            if (last != first || dialect_.separator != ' ') row.cells.push_back({{first, last}});
            if (is_cut) return std::find_if(at, end, is_line_end);
        }
        if (at == end || is_line_end(*at)) return at;
        ++at;
    }
}

/// Takes nothing if more text follows the closing quote: the quotes are then part of the cell.
const char* RowReader::take_quoted(const char* at, const char* end, Row& row) {
    const char* close = std::find(at + 1, end, '"');
    while (end - close >= 2 && close[1] == '"') close = std::find(close + 2, end, '"');
    if (close == end) return nullptr;
    const char* after = close + 1;
    while (after != end && !ends_cell(*after) && is_padding(*after)) ++after;
    if (after != end && !ends_cell(*after)) return at;
    row.cells.push_back({{at + 1, close}, true});
    for (; at != close; ++at) quoted_line_count_ += *at == '\n' || (*at == '\r' && at[1] != '\n') ? 1 : 0;
    return after;
}

}  // namespace loupe::text_table
