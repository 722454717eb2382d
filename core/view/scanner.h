#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/error.h"

namespace loupe {

/// Reads the tokens of Python that expressions use, skipping white space. It takes the typographic minus, ellipsis
/// and quotes that editors put in as the plain ones. Errors are InvalidArgument, with a span.
class Scanner {
public:
    /// Starts at `offset`. Spans count from the start of `text` even so.
    explicit Scanner(std::string_view text, std::size_t offset = 0) : text_(text), offset_(offset), taken_end_(offset) {
        skip_space();
    }

    /// Where the next token starts.
    std::size_t offset() const { return offset_; }
    bool at_end() const { return offset_ == text_.size(); }
    /// From `start` to the end of the last token that was taken.
    TextSpan span_from(std::size_t start) const { return {start, taken_end_ - start}; }

    bool sees(std::string_view symbol) const { return length_of(symbol) > 0; }
    bool take(std::string_view symbol);
    void expect(std::string_view symbol);

    /// Empty if no name comes next.
    std::string_view peek_name() const;
    bool take_name(std::string_view name);
    std::optional<std::string> take_string();
    /// The text from the opening bracket that comes next to the one that closes it.
    std::string_view take_bracketed();

    bool sees_integer() const;
    /// An integer, or arithmetic on integers such as `768 // 12`.
    std::int64_t integer() { return sum(0); }

    /// Points at the next token.
    [[noreturn]] void fail_expecting(std::string_view wanted) const;
    [[noreturn]] static void fail(const std::string& message, TextSpan span);

private:
    std::size_t length_of(std::string_view symbol) const;
    void advance(std::size_t length);
    void skip_space();
    std::string take_escape();

    std::int64_t sum(int depth);
    std::int64_t product(int depth);
    std::int64_t power(int depth);
    std::int64_t literal();
    void check_overflow(bool overflowed, std::size_t start) const;

    std::string_view text_;
    std::size_t offset_ = 0;
    std::size_t taken_end_ = 0;
};

}  // namespace loupe
