#pragma once

#include <functional>
#include <string>

#include "core/io/byte_reader.h"

// Protobuf libraries parse messages that are in memory. This walks one in a file, and jumps over what it does not need.

namespace loupe::onnx {

using platform::Extent;

constexpr std::int64_t end_of(Extent extent) {
    return extent.offset_bytes + extent.size_bytes;
}

enum class WireType : std::uint8_t { Varint = 0, Fixed64 = 1, Length = 2, Fixed32 = 5 };

struct Field {
    std::uint32_t number = 0;
    WireType type = WireType::Varint;
    /// The bits of a number.
    std::uint64_t value = 0;
    /// Where the tag starts, and where it ends.
    std::int64_t start_bytes = 0;
    std::int64_t after_tag_bytes = 0;
    /// After the tag and any length.
    Extent payload;

    std::int64_t end_bytes() const { return end_of(payload); }
    Extent whole() const { return {start_bytes, end_bytes() - start_bytes}; }
    std::int64_t integer() const { return static_cast<std::int64_t>(value); }
    bool is_integer(std::uint32_t wanted) const { return number == wanted && type == WireType::Varint; }
    /// A message, text, bytes or packed numbers.
    bool is_delimited(std::uint32_t wanted) const { return number == wanted && type == WireType::Length; }
};

/// What is malformed, or sticks out of its message, throws BadFile.
class Wire {
public:
    /// `file` outlives it.
    explicit Wire(const Bytes& file) : file_(&file), reader_(file) {}

    const Bytes& file() const { return *file_; }
    Extent whole() const { return {0, file_->size_bytes()}; }

    /// Its payload may reach past the end of the file.
    Field peek(std::int64_t offset_bytes);
    Field field_at(std::int64_t offset_bytes, std::int64_t end_bytes);
    /// `visit` may use this Wire too.
    void for_each(Extent message, const std::function<void(const Field&)>& visit);

    /// Reads a number without a tag, and moves the offset past it.
    std::uint64_t number(WireType type, std::int64_t& offset_bytes, std::int64_t end_bytes);
    /// Calls `visit` for a repeated integer's values in this field, which may be packed.
    void for_each_integer(const Field& field, const std::function<void(std::int64_t)>& visit);

    std::string bytes(Extent extent);
    /// Valid UTF-8, abbreviated past 64 KiB.
    std::string name(const Field& field);
    /// That of the first field with this number; empty if there is none.
    std::string name_in(Extent message, std::uint32_t number);

    [[noreturn]] void refuse(const std::string& cause) const;

private:
    [[noreturn]] void refuse_overrun(std::int64_t offset_bytes, std::int64_t needed_bytes) const;

    const Bytes* file_;
    ByteReader reader_;
};

void append_varint(std::string& bytes, std::uint64_t value);
void append_tag(std::string& bytes, std::uint32_t number, WireType type);
void append_delimited(std::string& bytes, std::uint32_t number, std::string_view payload);

}  // namespace loupe::onnx
