#include "core/formats/safetensors/safetensors_header.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "core/formats/json_quoted.h"
#include "core/formats/safetensors/safetensors_dtypes.h"
#include "core/formats/text.h"
#include "core/io/byte_reader.h"

namespace loupe::safetensors {
namespace {

namespace json = simdjson::dom;

constexpr std::size_t longest_error_bytes = 4096;
constexpr std::size_t longest_code_bytes = 32;

[[noreturn]] void throw_damaged(const std::string& cause) {
    throw Error(ErrorKind::BadFile, "its entry is damaged: " + cause);
}

Dims sizes_in(json::object entry, std::string_view key) {
    json::array list;
    if (entry[key].get(list) != simdjson::SUCCESS) throw_damaged(fmt::format("it has no list \"{}\"", key));
    Dims sizes;
    sizes.reserve(list.size());
    for (const json::element element : list) {
        std::int64_t size = 0;
        if (element.get(size) != simdjson::SUCCESS || size < 0) {
            throw_damaged(fmt::format("\"{}\" holds something other than sizes", key));
        }
        sizes.push_back(size);
    }
    return sizes;
}

std::string other_members_of(json::object entry) {
    std::string members;
    for (const auto [key, value] : entry) {
        if (key == "dtype" || key == "shape" || key == "data_offsets") continue;
        members += fmt::format(",{}:{}", json_quoted(key), simdjson::minify(value));
    }
    return members;
}

/// Fills in as much of `item` as it can before it throws.
void describe(json::element element, platform::Extent data, Item& item) {
    json::object entry;
    std::string_view code;
    if (element.get(entry) != simdjson::SUCCESS || entry["dtype"].get(code) != simdjson::SUCCESS) {
        throw_damaged("it has no \"dtype\"");
    }
    item.code = code;
    const Shape& shape = item.shape.emplace(sizes_in(entry, "shape"));
    if (entry.size() > 3) item.other_members = other_members_of(entry);

    const Dims range = sizes_in(entry, "data_offsets");
    if (range.size() != 2 || range[0] > range[1]) throw_damaged("\"data_offsets\" is not a range");
    const std::int64_t end_bytes = checked_add(data.offset_bytes, range[1]);
    item.extent = {data.offset_bytes + range[0], range[1] - range[0]};

    const std::optional<DType> dtype = dtype_of(code);
    if (dtype && (!why_unfit(*dtype, shape).empty() || size_bytes_of(*dtype, shape) != item.extent.size_bytes)) {
        throw_damaged(fmt::format("{} bytes are not {} {}", item.extent.size_bytes, dtype->name(), shape.to_string()));
    }
    if (range[1] > data.size_bytes && item.extent.size_bytes > 0) {
        throw Error(ErrorKind::BadFile,
                    fmt::format("the file is truncated: it has {} bytes, and this tensor ends at {}",
                                data.offset_bytes + data.size_bytes, end_bytes));
    }
    item.is_whole = true;
    if (!dtype) item.error = "the dtype " + abbreviated(code, longest_code_bytes) + " is not supported";
}

std::vector<MetadataPair> metadata_from(json::element element) {
    json::object pairs;
    if (element.get(pairs) != simdjson::SUCCESS) return {};
    std::vector<MetadataPair> metadata;
    for (const auto [key, value] : pairs) {
        const bool is_json = !value.is_string();
        metadata.push_back(
            {std::string(key), is_json ? simdjson::minify(value) : std::string(value.get_string().value()), is_json});
    }
    return metadata;
}

/// As nested lists, which for numbers and strings are JSON too.
std::string printed_whole(const ConstTensorView& values) {
    if (values.rank() == 0) {
        const Scalar value = values.at({});
        return value.dtype().kind() == DType::Kind::Text ? json_quoted(value.text()) : value.to_string();
    }
    std::string text = "[";
    for (std::int64_t index = 0; index < values.shape()[0]; ++index) {
        text += (index == 0 ? "" : ", ") + printed_whole(values.select(0, index));
    }
    return text + "]";
}

}  // namespace

MetadataPair MetadataPair::of(std::string key, const Tensor& values) {
    const bool is_text = values.shape().ndim() == 0 && values.dtype().kind() == DType::Kind::Text;
    return {std::move(key), is_text ? values.view().at({}).text() : printed_whole(values.view())};
}

Entry Item::entry() const {
    const std::optional<DType> dtype = dtype_of(code);
    return {.name = name,
            .dtype_name = dtype ? dtype->name() : abbreviated(code, longest_code_bytes),
            .shape = shape,
            .error = error};
}

bool Header::starts(const Bytes& file) {
    const std::string start = file.read_start(4096);
    const std::size_t first = start.find_first_not_of(" \t\r\n", length_field_bytes);
    if (first == std::string::npos || start[first] != '{') return false;
    const auto length = load_number<std::int64_t>(start.data());
    return length >= 2 && length <= longest_bytes;
}

Header Header::read(const Bytes& file) {
    const auto bad = [&](const std::string& cause) { return Error(ErrorKind::BadFile, file.name() + ": " + cause); };
    if (!starts(file)) throw bad("the safetensors header is damaged");
    const auto text_bytes = load_number<std::int64_t>(file.read_start(length_field_bytes).data());
    Header header{.data_offset_bytes = length_field_bytes + text_bytes};
    if (header.data_offset_bytes > file.size_bytes()) throw bad("the file is truncated: it ends inside its header");

    const auto length = static_cast<std::size_t>(text_bytes);
    std::string text(length + simdjson::SIMDJSON_PADDING, ' ');
    file.read(length_field_bytes, std::as_writable_bytes(std::span(text).first(length)));
    json::parser parser;
    json::object table;
    if (const auto error = parser.parse(text.data(), length, false).get(table); error != simdjson::SUCCESS) {
        if (error == simdjson::MEMALLOC) throw Error(ErrorKind::OutOfMemory, file.name() + ": out of memory");
        throw bad(fmt::format("the safetensors header is not valid JSON: {}", simdjson::error_message(error)));
    }

    header.items.reserve(table.size());
    for (const auto [key, value] : table) {
        if (key == metadata_key) {
            header.metadata = metadata_from(value);
            continue;
        }
        Item& item = header.items.emplace_back(Item{.name = std::string(key)});
        try {
            describe(value, {header.data_offset_bytes, file.size_bytes() - header.data_offset_bytes}, item);
        } catch (const Error& error) {
            item.error = abbreviated(error.what(), longest_error_bytes);
        }
    }
    return header;
}

}  // namespace loupe::safetensors
