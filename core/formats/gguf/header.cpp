#include "core/formats/gguf/header.h"

#include <fmt/core.h>

#include <algorithm>

namespace loupe::gguf {
namespace {

constexpr std::int64_t most_header_bytes = std::int64_t{1} << 30;
constexpr std::int64_t most_entries = 1'000'000;
constexpr std::int64_t longest_name_bytes = 65'535;
constexpr int deepest_array = 16;
constexpr std::int64_t largest_alignment_bytes = 1 << 30;

/// Sets the shape and the size, or else the damage. `offset` is what the file gives.
void place_tensor(TensorInfo& tensor, std::uint64_t offset, std::int64_t data_start_bytes, std::int64_t file_bytes) {
    try {
        tensor.shape = Shape(Dims(tensor.dims.rbegin(), tensor.dims.rend()));
    } catch (const Error& error) {
        tensor.damage = error.what();
        return;
    }
    const std::int64_t room_bytes = std::max<std::int64_t>(file_bytes - data_start_bytes, 0);
    const TensorType unknown{.block_elements = 1, .block_bytes = 1};
    const TensorType& type = tensor.type != nullptr ? *tensor.type : unknown;
    const std::int64_t row_length = tensor.dims.empty() ? 1 : tensor.shape->dims().back();
    const std::int64_t blocks = tensor.type != nullptr ? tensor.shape->num_elements() / type.block_elements : 0;
    if (row_length % type.block_elements != 0) {
        tensor.damage = fmt::format("its rows of {} elements are not whole {} blocks of {}", row_length, type.name,
                                    type.block_elements);
    } else if (tensor.shape->num_elements() == 0) {
        tensor.data = {file_bytes, 0};
    } else if (offset >= static_cast<std::uint64_t>(room_bytes) ||
               blocks > (room_bytes - static_cast<std::int64_t>(offset)) / type.block_bytes) {
        tensor.damage = "the file is truncated: it ends before this tensor's data does";
    } else {
        tensor.data = {data_start_bytes + static_cast<std::int64_t>(offset), blocks * type.block_bytes};
    }
}

void size_unknown_types(std::vector<TensorInfo>& tensors, std::int64_t file_bytes) {
    Dims starts{file_bytes};
    for (const TensorInfo& tensor : tensors) starts.push_back(tensor.data.offset_bytes);
    std::ranges::sort(starts);
    for (TensorInfo& tensor : tensors) {
        if (tensor.type != nullptr || !tensor.damage.empty()) continue;
        const auto next = std::ranges::upper_bound(starts, tensor.data.offset_bytes);
        if (next != starts.end()) tensor.data.size_bytes = *next - tensor.data.offset_bytes;
    }
}

}  // namespace

std::optional<DType> value_dtype(std::uint32_t type) {
    constexpr std::array dtypes{DType::UInt8,  DType::Int8,    DType::UInt16, DType::Int16,  DType::UInt32,
                                DType::Int32,  DType::Float32, DType::Bool,   DType::String, DType::String,
                                DType::UInt64, DType::Int64,   DType::Float64};
    if (type == array_type || type >= dtypes.size()) return std::nullopt;
    return dtypes[type];
}

Scalar read_number(HeaderReader& reader, DType dtype) {
    const auto as = [&](auto bits) { return Scalar::from_bytes(dtype, reinterpret_cast<const std::byte*>(&bits)); };
    switch (dtype.item_bytes()) {
        case 1: return as(reader.number<std::uint8_t>());
        case 2: return as(reader.number<std::uint16_t>());
        case 4: return as(reader.number<std::uint32_t>());
        default: return as(reader.number<std::uint64_t>());
    }
}

HeaderReader::HeaderReader(const Bytes& file, std::endian order, std::int64_t offset_bytes)
    : file_(&file), order_(order), reader_(file, offset_bytes) {}

void HeaderReader::refuse(const std::string& cause) const {
    throw Error(ErrorKind::BadFile, file_->name() + ": " + cause);
}

std::int64_t HeaderReader::count(std::int64_t least_bytes, std::string_view things) {
    const auto count = number<std::uint64_t>();
    if (count > static_cast<std::uint64_t>(reader_.remaining_bytes() / least_bytes)) {
        refuse(fmt::format("the GGUF header is truncated or damaged: {} {} cannot follow offset {}", count, things,
                           offset_bytes()));
    }
    if (offset_bytes() + static_cast<std::int64_t>(count) * least_bytes > most_header_bytes) {
        refuse("the GGUF header is over the limit of 1 GiB");
    }
    return static_cast<std::int64_t>(count);
}

std::string HeaderReader::name() {
    const std::int64_t size_bytes = count(1, "bytes of a name");
    if (size_bytes > longest_name_bytes)
        refuse(fmt::format("a name is over the limit of {} bytes", longest_name_bytes));
    return std::string(take(size_bytes));
}

void HeaderReader::skip_value(std::uint32_t type, int depth) {
    const auto least_bytes = [&](std::uint32_t of) -> std::int64_t {
        if (of == string_type || of == array_type) return 8;
        if (const auto dtype = value_dtype(of)) return dtype->item_bytes();
        refuse(fmt::format("the GGUF header is damaged: {} before offset {} is no type of value", of, offset_bytes()));
    };
    if (type == string_type) return reader_.skip(count(1, "bytes of text"));
    if (type != array_type) return reader_.skip(least_bytes(type));
    if (depth == deepest_array) refuse(fmt::format("arrays are nested over the limit of {} levels", deepest_array));
    const auto item_type = number<std::uint32_t>();
    const std::int64_t item_bytes = least_bytes(item_type);
    const std::int64_t items = count(item_bytes, "items");
    if (item_type != string_type && item_type != array_type) return reader_.skip(items * item_bytes);
    for (std::int64_t item = 0; item < items; ++item) skip_value(item_type, depth + 1);
}

Header Header::read(const Bytes& file) {
    Header header;
    const std::string version_bytes = file.read_text({std::ssize(magic), 4});
    if (version_bytes[0] == 0 && version_bytes[1] == 0) header.order = std::endian::big;
    HeaderReader reader(file, header.order, std::ssize(magic));
    header.version = reader.number<std::uint32_t>();
    if (header.version != 2 && header.version != 3) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("{}: this is GGUF version {}; only 2 and 3 can be read", file.name(), header.version));
    }
    const std::int64_t tensor_count = reader.count(24, "tensors");
    const std::int64_t key_count = reader.count(13, "keys");
    if (std::max(tensor_count, key_count) > most_entries) {
        reader.refuse(fmt::format("the file is over the limit of {} tensors or keys", most_entries));
    }
    for (std::int64_t index = 0; index < key_count; ++index) {
        Key key{reader.name(), reader.number<std::uint32_t>(), {reader.offset_bytes(), 0}};
        reader.skip_value(key.type);
        key.value.size_bytes = reader.offset_bytes() - key.value.offset_bytes;
        header.keys.push_back(std::move(key));
    }
    std::vector<std::uint64_t> offsets;
    for (std::int64_t index = 0; index < tensor_count; ++index) {
        TensorInfo tensor{.name = reader.name()};
        const auto rank = reader.number<std::uint32_t>();
        if (rank > max_rank) reader.refuse(fmt::format("the GGUF header is damaged: a tensor has {} axes", rank));
        for (std::uint32_t axis = 0; axis < rank; ++axis) tensor.dims.push_back(reader.number<std::uint64_t>());
        tensor.type_id = reader.number<std::uint32_t>();
        tensor.type = tensor_type_by_id(tensor.type_id);
        offsets.push_back(reader.number<std::uint64_t>());
        header.tensors.push_back(std::move(tensor));
    }
    if (header.find_key("general.alignment") != nullptr) {
        header.alignment_bytes = header.integer(file, "general.alignment").value_or(0);
        if (header.alignment_bytes < 1 || header.alignment_bytes > largest_alignment_bytes) {
            reader.refuse("general.alignment is not a whole number from 1 to 2^30");
        }
    }
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        place_tensor(header.tensors[index], offsets[index], header.aligned(reader.offset_bytes()), file.size_bytes());
    }
    size_unknown_types(header.tensors, file.size_bytes());
    return header;
}

const Key* Header::find_key(std::string_view name) const {
    const auto found = std::ranges::find(keys, name, &Key::name);
    return found == keys.end() ? nullptr : &*found;
}

std::optional<std::int64_t> Header::integer(const Bytes& file, std::string_view name) const {
    const Key* const key = find_key(name);
    const std::optional<DType> dtype = key != nullptr ? value_dtype(key->type) : std::nullopt;
    if (!dtype || !dtype->is_integer()) return std::nullopt;
    HeaderReader reader(file, order, key->value.offset_bytes);
    return read_number(reader, *dtype).to<std::int64_t>();
}

}  // namespace loupe::gguf
