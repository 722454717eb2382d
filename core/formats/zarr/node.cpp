#include "core/formats/zarr/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "core/formats/text.h"

namespace loupe::zarr {
namespace {

constexpr std::int64_t most_metadata_bytes = 64 << 20;
constexpr std::ptrdiff_t deepest_path = 64;

std::vector<std::string_view> parts_of_key(std::string_view key) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= key.size(); start += parts.back().size() + 1) {
        parts.push_back(key.substr(start, key.find('/', start) - start));
    }
    return parts;
}

bool has_node_file(const Store& store, const std::string& folder) {
    const auto has = [&](std::string_view name) { return store.contains(child_key(folder, name)); };
    return has("zarr.json") || has(".zarray") || has(".zgroup");
}

Node checked_node(Node node) {
    const std::int64_t version = node.metadata.at("zarr_format").as_integer();
    if (version != node.version) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("its {} is of Zarr version {}, which cannot be read", node.file_name(), version));
    }
    if (version == 3) {
        const Json& type = node.metadata.at("node_type");
        node.is_array = type.text == "array";
        if (!node.is_array && type.text != "group") type.refuse("\"array\" or \"group\"");
    }
    return node;
}

}  // namespace

std::optional<Node> Node::read(const Store& store, const std::string& path) {
    for (Node node : {Node{3}, Node{2, true}, Node{2, false}}) {
        if (auto json = read_json(store, child_key(path, node.file_name()))) {
            node.metadata = *std::move(json);
            return checked_node(std::move(node));
        }
    }
    return std::nullopt;
}

Node Node::new_group(int version) {
    Node node{version, false, Json::of_object({{"zarr_format", Json::of_integer(version)}})};
    if (version == 3) node.metadata.set("node_type", Json::of_text("group"));
    return node;
}

Json Node::read_attributes(const Store& store, const std::string& path) const {
    Json attributes =
        version == 3 ? metadata["attributes"] : read_json(store, child_key(path, ".zattrs")).value_or(Json{});
    if (attributes.is_null()) return Json::of_object();
    if (attributes.kind != Json::Kind::Object) attributes.refuse("an object of attributes");
    return attributes;
}

bool is_node_file(std::string_view name) {
    return name == "zarr.json" || name == ".zarray" || name == ".zgroup";
}

bool is_metadata_file(std::string_view name) {
    return is_node_file(name) || name == ".zattrs" || name == ".zmetadata";
}

bool is_key(std::string_view key) {
    const auto is_plain = [](std::string_view part) { return !part.empty() && part != "." && part != ".."; };
    return key.find('\0') == std::string_view::npos && std::ranges::all_of(parts_of_key(key), is_plain);
}

std::string why_bad_path(std::string_view path) {
    if (!is_key(path) || path.find('\\') != std::string_view::npos) {
        return "a Zarr name holds no backslash, and no part of it is empty, '.' or '..'";
    }
    const std::vector<std::string_view> parts = parts_of_key(path);
    if (std::ssize(parts) > deepest_path) return "a Zarr name has at most 64 parts";
    for (const std::string_view part : parts) {
        if (part.size() > 255) return "each part of a Zarr name is the name of a folder, of at most 255 bytes";
        if (is_metadata_file(part)) return fmt::format("Zarr keeps the name '{}' for itself", part);
    }
    return "";
}

std::optional<Json> read_json(const Store& store, const std::string& key) {
    const std::optional<Store::Value> value = store.get(key);
    if (!value) return std::nullopt;
    const std::int64_t size_bytes = value->bytes->size_bytes();
    if (size_bytes > most_metadata_bytes) throw Error(ErrorKind::BadFile, "its " + last_part(key) + " is over 64 MiB");
    const std::string text = value->bytes->read_text({0, size_bytes});
    if (text.starts_with("version https://git-lfs")) {
        throw Error(ErrorKind::BadFile, "its " + last_part(key) + " is a Git LFS pointer; run `git lfs pull`");
    }
    try {
        return Json::parse(text);
    } catch (const Error& error) {
        throw error.about(last_part(key));
    }
}

void write_json_file(StoreWriter& writer, const std::string& key, const Json& json) {
    const std::string text = json.to_file_text();
    writer.put(key, std::as_bytes(std::span(text)));
}

bool holds_nodes(const Store& store, const std::string& folder) {
    constexpr int deepest_search = 6;
    int names_left = 4096;
    std::deque<std::pair<std::string, int>> pending{{folder, 0}};
    for (; !pending.empty(); pending.pop_front()) {
        const std::string& path = pending.front().first;
        const int depth = pending.front().second;
        try {
            if (has_node_file(store, path)) return true;
            if (depth == deepest_search || names_left <= 0) continue;
            store.list(path, [&](const std::string& name, bool is_folder) {
                if (is_folder && !name.starts_with('.')) pending.emplace_back(child_key(path, name), depth + 1);
                return --names_left > 0;
            });
        } catch (const Error& error) {
            // One closed to this user, such as lost+found, says nothing about the others.
            if (error.kind() != ErrorKind::Io) throw;
        }
    }
    return false;
}

std::vector<std::string> folders_in(const Store& store, const std::string& group, const std::stop_token& stop) {
    if (std::ranges::count(group, '/') + 1 >= deepest_path) {
        throw Error(ErrorKind::BadFile, "its groups are nested more than 64 deep");
    }
    std::vector<std::string> paths;
    store.list(group, [&](const std::string& name, bool is_folder) {
        throw_if_stopped(stop);
        if (is_folder) paths.push_back(child_key(group, name));
        return true;
    });
    std::ranges::sort(paths);
    return paths;
}

Error blamed_on(const Error& error, const std::string& subject) {
    const Error cause(error.kind() == ErrorKind::InvalidArgument ? ErrorKind::BadFile : error.kind(), error.what());
    return subject.empty() ? cause : cause.about(abbreviated(subject, 1000));
}

}  // namespace loupe::zarr
