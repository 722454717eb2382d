#include "core/formats/npy/npy_header.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/npy/python_literal.h"
#include "core/formats/text.h"
#include "core/io/byte_reader.h"

namespace loupe {
namespace {

using Kind = PythonLiteral::Kind;

/// Room for records of tens of thousands of fields. It bounds the memory that parsing takes.
constexpr std::size_t longest_header_bytes = 2 << 20;

[[noreturn]] void throw_bad(const std::string& cause) {
    throw Error(ErrorKind::BadFile, cause);
}

const PythonLiteral& field(const PythonLiteral& dict, std::string_view key) {
    // As in Python, the last of several equal keys counts.
    for (std::size_t end = dict.items.size(); end > 0; end -= 2) {
        if (dict.items[end - 2].text == key) return dict.items[end - 1];
    }
    throw_bad(fmt::format("it has no '{}'", key));
}

Shape shape_from(const PythonLiteral& literal) {
    if (literal.kind != Kind::Tuple) throw_bad("'shape' is not a tuple");
    Dims dims;
    for (const PythonLiteral& size : literal.items) {
        if (size.kind != Kind::Integer || size.number < 0) throw_bad("'shape' holds something other than sizes");
        dims.push_back(size.number);
    }
    return dims;
}

void parse_dict(std::string_view text, NpyHeader& header) {
    const PythonLiteral dict = PythonLiteral::parse(text);
    if (dict.kind != Kind::Dict) throw_bad("it is not a dictionary");
    const PythonLiteral& order = field(dict, "fortran_order");
    if (order.kind != Kind::Bool) throw_bad("'fortran_order' is neither True nor False");
    header.fortran_order = order.number != 0;
    header.descr = Descr::from(field(dict, "descr"));
    header.shape = shape_from(field(dict, "shape"));
}

std::string from_latin1(std::string_view text) {
    std::string result;
    for (const char c : text) append_utf8(result, static_cast<unsigned char>(c));
    return result;
}

/// Nothing if it has a character that Latin-1 lacks.
std::optional<std::string> to_latin1(std::string_view text) {
    std::string result;
    for (const char32_t character : decode_utf8(text)) {
        if (character > 0xff) return std::nullopt;
        result += static_cast<char>(character);
    }
    return result;
}

}  // namespace

NpyHeader NpyHeader::read(const std::string& subject, const StartReader& read_start) {
    std::string start = read_start(usual_bytes);
    const auto require_bytes = [&](std::int64_t count) {
        if (std::ssize(start) < count) throw_bad(subject + ": the file is truncated: it ends inside its header");
    };
    require_bytes(12);
    if (!start.starts_with(magic)) throw_bad(subject + ": the .npy header is damaged: it lacks the signature");
    NpyHeader header{.version = static_cast<unsigned char>(start[6])};
    if (header.version < 1 || header.version > 3 || start[7] != 0) {
        throw Error(ErrorKind::NotImplemented, fmt::format("{}: version {}.{} of the .npy format is unknown", subject,
                                                           header.version, static_cast<unsigned char>(start[7])));
    }
    const std::size_t text_offset_bytes = header.version == 1 ? 10 : 12;
    const std::size_t text_bytes =
        header.version == 1 ? load_number<std::uint16_t>(&start[8]) : load_number<std::uint32_t>(&start[8]);
    if (text_bytes > longest_header_bytes) {
        throw_bad(fmt::format("{}: the .npy header is too long: it claims {} bytes", subject, text_bytes));
    }
    header.data_offset_bytes = static_cast<std::int64_t>(text_offset_bytes + text_bytes);
    if (header.data_offset_bytes > usual_bytes) start = read_start(header.data_offset_bytes);
    require_bytes(header.data_offset_bytes);

    const std::string_view text = std::string_view(start).substr(text_offset_bytes, text_bytes);
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
    try {
        header.version < 3 && !is_ascii ? parse_dict(from_latin1(text), header) : parse_dict(text, header);
    } catch (const Error& error) {
        throw_bad(fmt::format("{}: the .npy header cannot be read: {}", subject, error.what()));
    }
    return header;
}

NpyHeader NpyHeader::read(const Bytes& bytes) {
    return read(bytes.name(), [&](std::int64_t limit_bytes) { return bytes.read_start(limit_bytes); });
}

std::optional<std::int64_t> NpyHeader::total_bytes() const {
    if (!descr.item_bytes) return std::nullopt;
    const std::int64_t count = shape.num_elements();
    if (count > 0 && *descr.item_bytes > (INT64_MAX - data_offset_bytes) / count) return INT64_MAX;
    return data_offset_bytes + count * *descr.item_bytes;
}

std::string NpyHeader::encode(const Shape& shape, DType dtype) {
    constexpr std::size_t alignment_bytes = 64;
    if (dtype.kind() == DType::Kind::SubArray) {
        Dims dims = shape.dims();
        dims.insert(dims.end(), dtype.subarray_shape().begin(), dtype.subarray_shape().end());
        return encode(dims, dtype.element());
    }
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
                                   Descr::literal_of(dtype).value(), shape.to_string());
    const auto latin1 = to_latin1(text);
    if (latin1) text = *latin1;
    const char version = !latin1 ? '\3' : text.size() + alignment_bytes > UINT16_MAX ? '\2' : '\1';
    const std::size_t prefix_bytes = version == 1 ? 10 : 12;
    text.append(alignment_bytes - 1 - (prefix_bytes + text.size()) % alignment_bytes, ' ');
    text += '\n';
    if (text.size() > longest_header_bytes) {
        throw Error(ErrorKind::NotImplemented, "the fields of the records do not fit a .npy header of 2 MiB");
    }
    std::string prefix = std::string(magic) + version + '\0';
    append_number(prefix, static_cast<std::uint32_t>(text.size()));
    return prefix.substr(0, prefix_bytes) + text;
}

}  // namespace loupe
