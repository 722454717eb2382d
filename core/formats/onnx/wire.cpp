#include "core/formats/onnx/wire.h"

#include <fmt/core.h>

#include "core/formats/text.h"
#include "core/tensor/error.h"

namespace loupe::onnx {

void Wire::refuse(const std::string& cause) const {
    throw Error(ErrorKind::BadFile, file_->name() + ": " + cause);
}

void Wire::refuse_overrun(std::int64_t offset_bytes, std::int64_t needed_bytes) const {
    if (needed_bytes <= file_->size_bytes()) {
        refuse(fmt::format("the ONNX file is damaged: the field at offset {} outruns its message", offset_bytes));
    }
    refuse(
        fmt::format("the ONNX file is truncated: it has {} bytes of at least {}; if it was downloaded, fetch it again",
                    file_->size_bytes(), needed_bytes));
}

std::uint64_t Wire::number(WireType type, std::int64_t& offset_bytes, std::int64_t end_bytes) {
    constexpr std::int64_t longest_varint_bytes = 10;
    if (reader_.offset_bytes() != offset_bytes) reader_.seek(offset_bytes);
    const std::int64_t start_bytes = offset_bytes;
    if (type != WireType::Varint) {
        offset_bytes += type == WireType::Fixed32 ? 4 : 8;
        if (offset_bytes > end_bytes) refuse_overrun(start_bytes, offset_bytes);
        return type == WireType::Fixed32 ? reader_.number<std::uint32_t>() : reader_.number<std::uint64_t>();
    }
    std::uint64_t value = 0;
    for (std::int64_t index = 0; index < longest_varint_bytes; ++index) {
        if (++offset_bytes > end_bytes) refuse_overrun(start_bytes, offset_bytes);
        const auto byte = static_cast<std::uint8_t>(reader_.take(1).front());
        value |= std::uint64_t{byte & 0x7fU} << 7 * index;
        if (byte < 0x80) return value;
    }
    refuse(fmt::format("the ONNX file is damaged: the number at offset {} does not end", start_bytes));
}

Field Wire::peek(std::int64_t offset_bytes) {
    constexpr std::uint64_t longest_payload_bytes = std::uint64_t{1} << 50;
    const std::int64_t file_bytes = reader_.offset_bytes() + reader_.remaining_bytes();
    Field field{.start_bytes = offset_bytes};
    const std::uint64_t tag = number(WireType::Varint, offset_bytes, file_bytes);
    const std::uint64_t type = tag & 7;
    const bool is_tag = tag >= 8 && tag <= UINT32_MAX && (type <= 2 || type == 5);
    if (is_tag) {
        field.number = static_cast<std::uint32_t>(tag >> 3);
        field.type = static_cast<WireType>(type);
        field.after_tag_bytes = offset_bytes;
        field.value = number(field.type == WireType::Length ? WireType::Varint : field.type, offset_bytes, file_bytes);
    }
    if (!is_tag || (field.type == WireType::Length && field.value > longest_payload_bytes)) {
        refuse(fmt::format("the ONNX file is damaged: no field starts at offset {}", field.start_bytes));
    }
    field.payload = field.type == WireType::Length
                        ? Extent{offset_bytes, field.integer()}
                        : Extent{field.after_tag_bytes, offset_bytes - field.after_tag_bytes};
    return field;
}

Field Wire::field_at(std::int64_t offset_bytes, std::int64_t end_bytes) {
    const Field field = peek(offset_bytes);
    if (field.end_bytes() > end_bytes) {
        // Within a message that is whole, a length past the end of the file is damage too.
        refuse_overrun(offset_bytes, end_bytes < file_->size_bytes() ? end_bytes : field.end_bytes());
    }
    return field;
}

void Wire::for_each(Extent message, const std::function<void(const Field&)>& visit) {
    for (std::int64_t offset_bytes = message.offset_bytes; offset_bytes < end_of(message);) {
        const Field field = field_at(offset_bytes, end_of(message));
        visit(field);
        offset_bytes = field.end_bytes();
    }
}

void Wire::for_each_integer(const Field& field, const std::function<void(std::int64_t)>& visit) {
    if (field.type == WireType::Varint) visit(field.integer());
    if (field.type != WireType::Length) return;
    for (std::int64_t offset_bytes = field.payload.offset_bytes; offset_bytes < field.end_bytes();) {
        visit(static_cast<std::int64_t>(number(WireType::Varint, offset_bytes, field.end_bytes())));
    }
}

std::string Wire::bytes(Extent extent) {
    reader_.seek(extent.offset_bytes);
    return std::string(reader_.take(extent.size_bytes));
}

std::string Wire::name(const Field& field) {
    constexpr std::int64_t longest_name_bytes = 64 << 10;
    std::string text = bytes({field.payload.offset_bytes, std::min(field.payload.size_bytes, longest_name_bytes + 4)});
    if (std::ssize(text) <= longest_name_bytes && is_utf8(text)) return text;
    return abbreviated(text, longest_name_bytes);
}

std::string Wire::name_in(Extent message, std::uint32_t number) {
    for (std::int64_t offset_bytes = message.offset_bytes; offset_bytes < end_of(message);) {
        const Field field = field_at(offset_bytes, end_of(message));
        if (field.is_delimited(number)) return name(field);
        offset_bytes = field.end_bytes();
    }
    return "";
}

void append_varint(std::string& bytes, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
}

void append_tag(std::string& bytes, std::uint32_t number, WireType type) {
    append_varint(bytes, std::uint64_t{number} << 3 | static_cast<std::uint64_t>(type));
}

void append_delimited(std::string& bytes, std::uint32_t number, std::string_view payload) {
    append_tag(bytes, number, WireType::Length);
    append_varint(bytes, payload.size());
    bytes += payload;
}

}  // namespace loupe::onnx
