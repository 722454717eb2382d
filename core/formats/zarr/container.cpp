#include "core/formats/zarr/container.h"

#include "core/formats/conventions/conventions.h"
#include "core/formats/text.h"
#include "core/formats/zarr/array_source.h"
#include "core/formats/zarr/attributes.h"
#include "core/formats/zarr/save.h"

namespace loupe::zarr {
namespace {

std::string listed_error(const Error& error) {
    return abbreviated(error.what(), 1000);
}

/// It tells as much as it can of one that cannot be read.
Entry entry_of_array(const std::string& path, const Node& node) {
    const Json& metadata = node.metadata;
    const Json& type = metadata[node.version == 2 ? "dtype" : "data_type"];
    Entry entry{.name = path,
                .dtype_name = abbreviated(type.kind == Json::Kind::Text ? type.text : type["name"].text, 80)};
    try {
        entry.shape = metadata.at("shape").as_integers();
        if (type.text == "|O") {
            entry.dtype_name = "object";
        } else {
            entry.dtype_name = (node.version == 2 ? data_type_of_version_2(metadata).dtype
                                                  : data_type_of_version_3(metadata.at("data_type")))
                                   .name();
        }
        entry.dtype_name = Array::parse(node).dtype().name();
    } catch (const Error& error) {
        entry.error = listed_error(error);
    }
    return entry;
}

class ZarrContainer final : public Container {
public:
    ZarrContainer(InputPtr input, StorePtr store, std::string structure_obstacle)
        : input_(std::move(input)), store_(std::move(store)), structure_obstacle_(std::move(structure_obstacle)) {
        about("", [&] { root_ = Node::read(*store_, "").value_or(Node{}); });
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (group.empty() && root_.is_array) return found(entry_of_array("", root_));
        std::vector<std::string> folders;
        about(group, [&] {
            if (!group.empty() && node_at(group).is_array)
                throw Error(ErrorKind::NotFound, "it is an array, not a group");
            folders = folders_in(*store_, group, stop);
        });
        for (const std::string& path : folders) {
            throw_if_stopped(stop);
            if (std::optional<Entry> entry = entry_at(path)) found(*std::move(entry));
        }
    }

    StoredTensor open(const std::string& name) const override {
        StoredTensor tensor;
        about(name, [&] { tensor = open_array(name, array_node_at(name)); });
        return tensor;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        std::vector<Attribute> result;
        about(name, [&] {
            const Node node = node_at(name);
            result = attributes_of_json(node.read_attributes(*store_, name));
            if (name.empty() && !node.metadata.is_null())
                result.push_back({"Zarr version", std::to_string(node.version)});
            if (node.is_array) result.push_back({"fill value", node.metadata["fill_value"].excerpt()});
        });
        return result;
    }

    std::vector<AxisInfo> axes(const std::string& name) const override {
        std::vector<AxisInfo> result;
        about(name, [&] {
            const Node node = array_node_at(name);
            const Shape shape = node.metadata.at("shape").as_integers();
            for (const std::string& axis :
                 axis_names(node.metadata, node.read_attributes(*store_, name), shape.ndim())) {
                result.push_back(axis_of(name, axis, shape[static_cast<int>(result.size())]));
            }
        });
        return result;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        return structure_obstacle_.empty() ? edit_obstacle(edit, root_.version, root_.is_array) : structure_obstacle_;
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        if (changes.values.empty() && changes.structure.empty()) return;
        save_store(*store_, changes, *store_->writer(transaction, progress), progress);
    }

private:
    void about(const std::string& path, const std::function<void()>& action) const {
        try {
            action();
        } catch (const Error& error) {
            const std::string& name = input_->name();
            throw blamed_on(Error(error.kind(), without_subject(error.what(), name)), path).about(name);
        }
    }

    Node node_at(const std::string& path) const {
        if (path.empty()) return root_;
        if (is_key(path)) {
            if (std::optional<Node> node = Node::read(*store_, path)) return *std::move(node);
            if (holds_nodes(*store_, path)) return {};
        }
        throw Error(ErrorKind::NotFound, "there is no such array or group");
    }

    Node array_node_at(const std::string& path) const {
        if (path.empty() && !root_.is_array) throw Error(ErrorKind::NotFound, "it is a group; name one of its arrays");
        Node node = node_at(path);
        if (!node.is_array) throw Error(ErrorKind::NotFound, "it is a group, not an array");
        return node;
    }

    /// Nothing for a folder that has nothing to do with Zarr.
    std::optional<Entry> entry_at(const std::string& path) const {
        try {
            const std::optional<Node> node = Node::read(*store_, path);
            if (!node && !holds_nodes(*store_, path)) return std::nullopt;
            if (!is_utf8(path)) throw Error(ErrorKind::NotImplemented, "its name is not UTF-8");
            return node && node->is_array ? entry_of_array(path, *node) : Entry{.name = path, .is_group = true};
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled) throw;
            return Entry{.name = abbreviated(path, SIZE_MAX), .error = listed_error(error)};
        }
    }

    StoredTensor open_array(const std::string& path, const Node& node) const {
        const Array array = Array::parse(node);
        return {.storage_id = path,
                .storage = array_source(store_, path, array, input_->name() + (path.empty() ? "" : ": " + path),
                                        input_->cache()),
                .layout = Layout::row_major(array.shape()),
                .storage_text = array.storage_text(),
                .read_only_reason = array.read_only_reason()};
    }

    /// xarray keeps the coordinates in an array with the name of the axis, in the same group or one above.
    AxisInfo axis_of(const std::string& owner, const std::string& name, std::int64_t size) const {
        for (std::string group = owner; is_key(name) && !group.empty();) {
            group = parent_key(group);
            const std::string path = child_key(group, name);
            try {
                const std::optional<Node> node = Node::read(*store_, path);
                if (!node || !node->is_array || node->metadata.at("shape").as_integers() != Dims{size}) continue;
                const std::string units = abbreviated(node->read_attributes(*store_, path)["units"].text, SIZE_MAX);
                return {name, units, path == owner ? nullptr : open_array(path, *node).storage};
            } catch (const Error&) {
                break;  // The listing tells what is wrong with that array.
            }
        }
        return {name};
    }

    InputPtr input_;
    StorePtr store_;
    std::string structure_obstacle_;
    Node root_;
};

}  // namespace

std::unique_ptr<Container> open_store(InputPtr input, StorePtr store, std::string structure_obstacle) {
    const Input& opened = *input;
    return with_conventions(
        std::make_unique<ZarrContainer>(std::move(input), std::move(store), std::move(structure_obstacle)), opened);
}

}  // namespace loupe::zarr
