#include "core/formats/zarr/array.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/formats/text.h"
#include "core/formats/zarr/codecs/codecs.h"

namespace loupe::zarr {
namespace {

/// A handle for each is held besides the text.
constexpr std::int64_t most_strings_per_chunk = 1 << 24;

[[noreturn]] void refuse_feature(std::string_view what, const std::string& name) {
    throw Error(ErrorKind::NotImplemented,
                "it needs the " + std::string(what) + " '" + abbreviated(name, 80) + "', which is unknown");
}

BlockGrid grid_of_files(const Json& metadata, const Json& listed) {
    const Shape shape(metadata.at("shape").as_integers());
    Dims chunk = listed.as_integers();
    if (std::ssize(chunk) != shape.ndim()) listed.refuse("a chunk shape for " + shape.to_string());
    for (std::int64_t& size : chunk) {
        // zarr-python gives an empty array empty chunks.
        if (size == 0 && shape.num_elements() == 0) size = 1;
        if (size < 1) listed.refuse("a chunk shape");
    }
    return {shape, chunk};
}

char separator_of(const Json& given, std::string_view usual) {
    const std::string separator = given.text_or(usual);
    if (separator != "." && separator != "/") given.refuse("the separator \".\" or \"/\"");
    return separator.front();
}

Array array_of_version_2(const Json& metadata) {
    BlockGrid files = grid_of_files(metadata, metadata.at("chunks"));
    const DataType type = data_type_of_version_2(metadata);
    const Json& fill = metadata["fill_value"];
    CodecChain chain =
        chain_of_version_2(metadata, ChunkForm::of(files.block_shape(), fill_value_of(fill, type)), type.swap);
    return {.files = std::move(files),
            .chain = std::move(chain),
            .has_fill_value = !fill.is_null() && (!type.dtype.has_handles() || fill.kind == Json::Kind::Text),
            .key_separator = separator_of(metadata["dimension_separator"], ".")};
}

void require_understood(const Json& metadata) {
    constexpr std::array<std::string_view, 11> known{
        "zarr_format", "node_type", "shape",      "data_type",       "chunk_grid",          "chunk_key_encoding",
        "fill_value",  "codecs",    "attributes", "dimension_names", "storage_transformers"};
    for (std::size_t i = 0; i < metadata.keys.size(); ++i) {
        if (std::ranges::count(known, metadata.keys[i]) == 0 && metadata.items[i]["must_understand"].text != "false") {
            refuse_feature("extension", metadata.keys[i]);
        }
    }
    for (const Json& transformer : metadata["storage_transformers"].items) {
        refuse_feature("storage transformer", extension_name(transformer));
    }
}

Array array_of_version_3(const Json& metadata) {
    require_understood(metadata);
    const Json& grid = metadata.at("chunk_grid");
    if (extension_name(grid) != "regular") refuse_feature("chunk grid", extension_name(grid));
    const Json& encoding = metadata.at("chunk_key_encoding");
    const bool has_old_keys = extension_name(encoding) == "v2";
    if (!has_old_keys && extension_name(encoding) != "default")
        refuse_feature("key encoding", extension_name(encoding));

    BlockGrid files = grid_of_files(metadata, grid["configuration"].at("chunk_shape"));
    const DType dtype = data_type_of_version_3(metadata.at("data_type"));
    const DataType type{dtype, byte_swap_of(dtype, std::endian::little)};
    const ChunkForm form = ChunkForm::of(files.block_shape(), fill_value_of(metadata["fill_value"], type));
    const Json& list = metadata.at("codecs");
    std::shared_ptr<const Sharding> sharding;
    if (list.as_list().size() == 1 && extension_name(list.items[0]) == "sharding_indexed") {
        sharding = std::make_shared<const Sharding>(list.items[0]["configuration"], form);
    }
    return {.files = std::move(files),
            .sharding = sharding,
            .chain = sharding ? sharding->chain() : chain_of_version_3(list, form),
            .key_prefix = has_old_keys ? "" : "c",
            .key_separator = separator_of(encoding["configuration"]["separator"], has_old_keys ? "." : "/")};
}

std::optional<std::int64_t> file_of_key(const Array& array, const std::string& key) {
    Dims index;
    const char* next = key.data() + std::min(key.size(), array.key_prefix.empty() ? 0 : array.key_prefix.size() + 1);
    const char* const end = key.data() + key.size();
    for (const std::int64_t count : array.files.blocks()) {
        std::int64_t position = -1;
        next = std::from_chars(next, end, position).ptr;
        if (position < 0 || position >= count) return std::nullopt;
        index.push_back(position);
        if (next != end) ++next;
    }
    const std::int64_t file = array.files.blocks().ravel(index);
    return array.file_key(file) == key ? std::optional(file) : std::nullopt;
}

}  // namespace

Array Array::parse(const Node& node) {
    Array array = node.version == 2 ? array_of_version_2(node.metadata) : array_of_version_3(node.metadata);
    if (!array.chain.decoded_form().size_bytes && !array.chain.is_plain()) {
        throw Error(ErrorKind::NotImplemented, "its chunks are over 2 GiB, which is too much to decode");
    }
    if (array.dtype().has_handles() && array.chunk_shape().num_elements() > most_strings_per_chunk) {
        throw Error(ErrorKind::NotImplemented, "its chunks hold over 16 million strings, which is too many to decode");
    }
    return array;
}

std::string Array::file_key(std::int64_t file) const {
    std::string key = key_prefix;
    for (const std::int64_t position : files.blocks().unravel(file)) {
        if (!key.empty()) key += key_separator;
        key += std::to_string(position);
    }
    return key.empty() ? "0" : key;
}

bool Array::list_files(const Store& store, const std::string& path, std::int64_t most_names,
                       const std::function<void(std::int64_t)>& found, const std::stop_token& stop) const {
    const int key_parts = key_separator == '/' ? shape().ndim() + (key_prefix.empty() ? 0 : 1) : 1;
    const std::function<bool(const std::string&, int)> walk = [&](const std::string& folder, int depth) {
        return store.list(child_key(path, folder), [&](const std::string& name, bool is_folder) {
            throw_if_stopped(stop);
            if (--most_names < 0) return false;
            const std::string key = child_key(folder, name);
            if (depth < key_parts) return !is_folder || walk(key, depth + 1);
            if (const auto file = file_of_key(*this, key)) found(*file);
            return true;
        });
    };
    return walk("", 1);
}

std::string Array::storage_text() const {
    std::string text = shape().ndim() == 0 ? "one chunk" : join(chunk_shape().dims(), "×") + " chunks";
    if (sharding) text += " in " + join(files.block_shape().dims(), "×") + " shards";
    return text + chain.names();
}

std::string Array::read_only_reason() const {
    if (!chain.decoded_form().size_bytes) return "its chunks are over 2 GiB, which is too much to write anew";
    const std::string lossy = chain.lossy_name();
    return lossy.empty() ? "" : "its filter (" + lossy + ") would change the values saved";
}

}  // namespace loupe::zarr
