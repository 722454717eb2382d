#include "core/formats/torch/legacy.h"

#include "core/io/byte_reader.h"

namespace loupe::torch {
namespace {

using pickle::Value;
using Buffers = std::unordered_map<std::string, std::shared_ptr<pickle::Buffer>>;

constexpr std::string_view magic_digits = "119547037146038801333356";
constexpr std::string_view magic_bytes = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr std::int64_t count_bytes = 8;

/// The id of each storage by its key. Only the ids tell how large an element is.
std::unordered_map<std::string, Value> storage_ids_of(const pickle::Graph& graph) {
    std::unordered_map<std::string, Value> ids;
    for (pickle::NodeId node = 0; node < graph.node_count(); ++node) {
        const Value value(graph, node);
        const Value id = value.arguments();
        if (Storages::is_storage_id(value) && id[2].is_text()) ids.emplace(id[2].text(), id);
    }
    return ids;
}

/// Adds them in order, and throws at the first whose place or size is unknown.
void walk_storages(const BytesPtr& bytes, const pickle::Origin& origin, Value keys, std::int64_t offset_bytes,
                   Buffers& buffers) {
    const auto ids = storage_ids_of(keys.graph());
    ByteReader reader(*bytes, offset_bytes);
    for (std::int64_t index = 0; index < keys.size(); ++index) {
        const std::string key = keys[index].text();
        const auto id = ids.find(key);
        if (id == ids.end()) throw Error(ErrorKind::BadFile, "the file is damaged: a storage belongs to no tensor");
        const std::int64_t item_bytes = Type::of_storage(id->second[1].name()).dtype.item_bytes();
        const auto count = reader.remaining_bytes() < count_bytes ? INT64_MAX : reader.number<std::int64_t>();
        if (count > reader.remaining_bytes() / item_bytes) {
            throw Error(ErrorKind::BadFile, "the file is truncated: it ends before this tensor does");
        }
        if (count < 0 || count != id->second[4].integer()) {
            throw Error(ErrorKind::BadFile, "the file is damaged: a storage has another size than its tensors say");
        }
        const platform::Extent extent{reader.offset_bytes(), count * item_bytes};
        pickle::Buffer buffer{origin, extent.size_bytes, [bytes, extent] { return bytes_within(bytes, extent); }};
        buffer.origin.id += "/" + key;
        buffer.origin.offset_bytes += extent.offset_bytes;
        buffers[key] = std::make_shared<pickle::Buffer>(std::move(buffer));
        reader.skip(extent.size_bytes);
    }
}

}  // namespace

bool LegacyFile::starts(const Bytes& bytes) {
    const std::string start = bytes.read_start(32);
    // From protocol 4 on, a frame's length comes between.
    if (start.starts_with('\x80')) return start.find(magic_bytes) == 2 || start.find(magic_bytes) == 11;
    return start.starts_with('L') && start.find(magic_digits) == 1;
}

LegacyFile LegacyFile::read(const BytesPtr& bytes, const pickle::Origin& origin) {
    const auto graph = std::make_shared<pickle::Graph>(bytes);
    std::int64_t offset_bytes = 0;
    if (graph->load(offset_bytes).name() != magic_digits) {
        throw Error(ErrorKind::BadFile, bytes->name() + ": the magic number of PyTorch's legacy format is missing");
    }
    // The version of the format, and facts about the writer's machine, on which the bytes do not depend.
    graph->load(offset_bytes);
    graph->load(offset_bytes);
    const Value root = graph->load(offset_bytes);

    const auto buffers = std::make_shared<Buffers>();
    Error cause(ErrorKind::BadFile, "the file is damaged: it lacks this tensor's storage");
    try {
        const Value keys = graph->load(offset_bytes);
        walk_storages(bytes, origin, keys, offset_bytes, *buffers);
    } catch (const Error& error) {
        cause = error;
    }
    return {graph, root, [buffers, cause](const std::string& key) {
                const auto found = buffers->find(key);
                return found != buffers->end() ? found->second : missing_buffer(key, cause.what(), cause.kind());
            }};
}

}  // namespace loupe::torch
