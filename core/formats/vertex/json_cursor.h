#pragma once

#include <string>

#include "core/io/bytes.h"

namespace loupe::vertex {

/// A way through JSON of any size, which finds where values start and end. It leaves their spelling to whoever reads
/// them. Errors are BadFile, with the line.
class JsonCursor {
public:
    /// `text` outlives the cursor.
    explicit JsonCursor(const Bytes& text) : text_(&text) {}

    std::int64_t offset_bytes() const { return offset_bytes_; }
    void seek(std::int64_t offset_bytes) { offset_bytes_ = offset_bytes; }

    /// The next character after any spaces; NUL at the end.
    char peek();
    bool take(char c);
    void expect(char c);
    /// Takes the comma before each item but the first, or else `close`. The spaces after a comma are left.
    bool has_item(char close, bool is_first);
    /// With its colon, and without its escapes.
    std::string take_key();
    platform::Extent skip_value(int depth = 0);

    [[noreturn]] void fail(const std::string& cause) const;

private:
    char current() {
        const auto at = static_cast<std::size_t>(offset_bytes_ - buffer_offset_bytes_);
        return at < buffer_.size() ? buffer_[at] : refill();
    }
    char refill();
    void skip_string();
    [[noreturn]] void fail_expecting(const std::string& what);

    const Bytes* text_;
    std::int64_t offset_bytes_ = 0;
    std::int64_t buffer_offset_bytes_ = 0;
    std::string buffer_;
};

}  // namespace loupe::vertex
