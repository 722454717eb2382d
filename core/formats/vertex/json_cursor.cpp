#include "core/formats/vertex/json_cursor.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/text.h"
#include "core/formats/vertex/node.h"
#include "core/jobs/parse_watch.h"

namespace loupe::vertex {
namespace {

constexpr std::int64_t cursor_buffer_bytes = 1 << 16;

bool is_in_word(char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

}  // namespace

char JsonCursor::refill() {
    if (offset_bytes_ >= text_->size_bytes()) return '\0';
    ParseWatch::reach(offset_bytes_);
    buffer_ = text_->read_text({offset_bytes_, std::min(cursor_buffer_bytes, text_->size_bytes() - offset_bytes_)});
    buffer_offset_bytes_ = offset_bytes_;
    return buffer_.front();
}

char JsonCursor::peek() {
    for (;; ++offset_bytes_) {
        if (const char c = current(); c != ' ' && c != '\n' && c != '\r' && c != '\t') return c;
    }
}

bool JsonCursor::take(char c) {
    const bool is_next = peek() == c;
    offset_bytes_ += is_next ? 1 : 0;
    return is_next;
}

void JsonCursor::expect(char c) {
    if (!take(c)) fail_expecting(fmt::format("'{}'", c));
}

bool JsonCursor::has_item(char close, bool is_first) {
    const std::int64_t start_bytes = offset_bytes_;
    if (take(close)) return false;
    if (is_first) {
        offset_bytes_ = start_bytes;
    } else if (!take(',')) {
        fail_expecting(fmt::format("',' or '{}'", close));
    }
    return true;
}

std::string JsonCursor::take_key() {
    if (peek() != '"') fail_expecting("a key in double quotes");
    const Extent extent = skip_value();
    if (extent.size_bytes > longest_key_bytes) fail(fmt::format("a key is longer than {} bytes", longest_key_bytes));
    const auto at = static_cast<std::size_t>(extent.offset_bytes - buffer_offset_bytes_);
    const std::string literal = at < buffer_.size() ? buffer_.substr(at, static_cast<std::size_t>(extent.size_bytes))
                                                    : text_->read_text(extent);
    expect(':');
    if (literal.find('\\') == literal.npos && is_utf8(literal)) return literal.substr(1, literal.size() - 2);
    try {
        return TensorMessage::from_json("{\"stringVal\":[" + literal + "]}").string_val().at(0);
    } catch (const Error&) {
        fail("a key has a bad escape, or is not UTF-8");
    }
}

void JsonCursor::skip_string() {
    const std::int64_t start_bytes = offset_bytes_++;
    for (char c = current(); c != '"'; c = current()) {
        if (c == '\0' || c == '\n') fail_expecting("the end of a string");
        offset_bytes_ += c == '\\' ? 2 : 1;
    }
    if (++offset_bytes_ - start_bytes > longest_value_bytes)
        fail(fmt::format("a string is longer than {} MiB", longest_value_bytes >> 20));
}

Extent JsonCursor::skip_value(int depth) {
    const char first = peek();
    const std::int64_t start_bytes = offset_bytes_;
    if (first == '"') {
        skip_string();
    } else if (first == '[' || first == '{') {
        check_limits(depth, 0);
        ++offset_bytes_;
        for (bool is_first = true; has_item(first == '[' ? ']' : '}', is_first); is_first = false) {
            if (first == '{') take_key();
            skip_value(depth + 1);
        }
    } else {
        while (is_in_word(current())) ++offset_bytes_;
        if (offset_bytes_ == start_bytes) fail_expecting("a value");
    }
    return {start_bytes, offset_bytes_ - start_bytes};
}

void JsonCursor::fail_expecting(const std::string& what) {
    if (offset_bytes_ >= text_->size_bytes()) fail("the text is truncated");
    fail(fmt::format("expected {}, not '{}'", what, abbreviated(std::string(1, current()), 1)));
}

void JsonCursor::fail(const std::string& cause) const {
    const std::int64_t end_bytes = std::min(offset_bytes_, text_->size_bytes());
    std::int64_t line = 1;
    for (std::int64_t at = 0; at < end_bytes; at += cursor_buffer_bytes)
        line += std::ranges::count(text_->read_text({at, std::min(cursor_buffer_bytes, end_bytes - at)}), '\n');
    throw Error(ErrorKind::BadFile,
                fmt::format("the JSON is damaged in line {}, at byte {}: {}", line, end_bytes, cause));
}

}  // namespace loupe::vertex
