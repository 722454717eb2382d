#include "core/formats/gguf/metadata.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/formats/text.h"
#include "core/source/file_source.h"
#include "core/tensor/literal.h"

namespace loupe::gguf {
namespace {

constexpr std::int64_t most_previewed_bytes = 2000;
constexpr std::int64_t most_previewed_items = 32;

/// Vocabularies may hold pieces of characters, which only bytes keep.
Tensor strings_tensor(const std::vector<std::string>& strings, const Shape& shape) {
    const bool is_text = std::ranges::all_of(strings, [](const std::string& text) { return is_utf8(text); });
    return Tensor::from_data_and_shape(strings, shape, is_text ? DType::String : DType::Blob);
}

void append_json(std::string& json, HeaderReader& reader, std::uint32_t type) {
    if (type == array_type) {
        const auto item_type = reader.number<std::uint32_t>();
        const std::int64_t count = reader.count(1, "items");
        json += '[';
        for (std::int64_t item = 0; item < count; ++item) {
            if (item > 0) json += ", ";
            append_json(json, reader, item_type);
        }
        json += ']';
    } else if (type == string_type) {
        json += '"';
        for (const char c : shown_name(reader.string())) {
            if (c == '"' || c == '\\') json += '\\';
            json += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", int{c}) : std::string(1, c);
        }
        json += '"';
    } else {
        const Scalar number = read_number(reader, value_dtype(type).value_or(DType::UInt8));
        const auto value = number.to<double>();
        if (std::isfinite(value)) {
            json += lower_case(number.to_string());
        } else {
            json += std::isnan(value) ? "\"NaN\"" : value < 0 ? "\"-Infinity\"" : "\"Infinity\"";
        }
    }
}

Tensor read_value(const BytesPtr& file, std::endian order, const Key& key) {
    // A copy, since the walk relies on the checks made when the header was read, and the file may have changed.
    const BytesPtr value = bytes_in_memory(file->read_text(key.value), file->name());
    HeaderReader(*value, order, 0).skip_value(key.type);
    HeaderReader reader(*value, order, 0);
    const bool is_array = key.type == array_type;
    const std::uint32_t type = is_array ? reader.number<std::uint32_t>() : key.type;
    const Shape shape = is_array ? Shape{reader.count(1, "items")} : Shape{};
    if (type == array_type) {
        std::string json;
        HeaderReader whole(*value, order, 0);
        append_json(json, whole, array_type);
        return strings_tensor({json}, {});
    }
    if (type != string_type) {
        return FileSource(value, {reader.offset_bytes(), order}, shape, value_dtype(type).value()).read_all();
    }
    std::vector<std::string> strings(static_cast<std::size_t>(shape.num_elements()));
    for (std::string& text : strings) text = reader.string();
    return strings_tensor(strings, shape);
}

/// Appends the start of a value, and says whether that was all of it.
bool append_preview(std::string& text, HeaderReader& reader, std::uint32_t type, int depth) {
    if (type == string_type) {
        const std::int64_t size_bytes = reader.count(1, "bytes of text");
        const std::string start = shown_name(reader.take(std::min(size_bytes, most_previewed_bytes)));
        text += (depth > 0 ? quoted_utf8(start) : start) + (size_bytes > most_previewed_bytes ? "…" : "");
        return size_bytes <= most_previewed_bytes;
    }
    if (type != array_type) {
        text += read_number(reader, value_dtype(type).value_or(DType::UInt8)).to_string();
        return true;
    }
    const auto item_type = reader.number<std::uint32_t>();
    const std::int64_t count = reader.count(1, "items");
    text += '[';
    bool is_whole = true;
    for (std::int64_t item = 0; item < count && is_whole; ++item) {
        if (item > 0) text += ", ";
        const bool has_room = item < most_previewed_items && std::ssize(text) < most_previewed_bytes;
        if (!has_room) text += "…";
        is_whole = has_room && append_preview(text, reader, item_type, depth + 1);
    }
    text += is_whole ? "]" : fmt::format("] ({},)", count);
    return is_whole;
}

bool is_textual(DType dtype) {
    return dtype.kind() == DType::Kind::Text || dtype.kind() == DType::Kind::Bytes;
}

/// The narrowest type that holds every value of the dtype.
std::optional<std::uint32_t> own_value_type(DType dtype) {
    if (is_textual(dtype)) return string_type;
    if (dtype.small_float_format()) dtype = DType::Float32;
    if (dtype.is_integer() && dtype.item_bits() < 8) dtype = DType::Int8;
    for (std::uint32_t type = 0; type == array_type || value_dtype(type); ++type) {
        if (value_dtype(type) == dtype) return type;
    }
    return std::nullopt;
}

/// Throws InvalidArgument if a value does not fit the type.
std::string encode_as(const ConstTensorView& values, std::uint32_t type, std::endian order) {
    std::string bytes;
    if (values.rank() > 0) append_number(bytes, array_type, order);
    append_number(bytes, type, order);
    if (values.rank() > 0) append_number(bytes, values.size(), order);
    const DType dtype = value_dtype(type).value();
    const bool is_text = is_textual(values.dtype());
    for (std::int64_t index = 0; index < values.size(); ++index) {
        const Scalar item = Scalar::from_bytes(values.dtype(), values.data() + index * values.dtype().item_bytes());
        if (type == string_type) {
            append_string(bytes, is_text ? item.text() : item.to_string(), order);
            continue;
        }
        const Scalar number = is_text ? Scalar::parse(item.text(), dtype) : item.cast(dtype);
        bytes.append(reinterpret_cast<const char*>(number.bytes().data()), number.bytes().size());
        if (order != std::endian::native) std::reverse(bytes.end() - dtype.item_bytes(), bytes.end());
    }
    return bytes;
}

}  // namespace

std::string shown_name(std::string_view stored) {
    return is_utf8(stored) ? std::string(stored) : abbreviated(stored, SIZE_MAX);
}

Attribute attribute_of(const BytesPtr& file, std::endian order, const Key& key) {
    Attribute attribute{.name = shown_name(key.name),
                        .exact = [file, order, key] { return read_value(file, order, key); },
                        .is_json = item_type_of(*file, order, key) == array_type};
    HeaderReader reader(*file, order, key.value.offset_bytes);
    append_preview(attribute.value, reader, key.type, 0);
    return attribute;
}

std::string value_obstacle(const Source& values) {
    if (values.ndim() > 1) return "a GGUF key holds one value or a list, not an array of several axes";
    return own_value_type(values.dtype()) ? "" : "a GGUF key cannot hold " + values.dtype().name();
}

std::uint32_t item_type_of(const Bytes& file, std::endian order, const Key& key) {
    if (key.type != array_type) return key.type;
    return load_number<std::uint32_t>(file.read_text({key.value.offset_bytes, 4}).data(), order);
}

std::string encode_value(const Source& values, std::optional<std::uint32_t> former_item_type, std::endian order) {
    const Tensor items = values.read_all();
    if (former_item_type && value_dtype(*former_item_type)) {
        try {
            return encode_as(items.view(), *former_item_type, order);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::InvalidArgument) throw;
        }
    }
    return encode_as(items.view(), own_value_type(items.dtype()).value(), order);
}

void append_string(std::string& bytes, std::string_view text, std::endian order) {
    append_number<std::uint64_t>(bytes, text.size(), order);
    bytes += text;
}

}  // namespace loupe::gguf
