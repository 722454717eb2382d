#include "core/formats/torch/object_arrays.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/formats/text.h"
#include "core/formats/torch/rebuild.h"
#include "core/formats/torch/torch_python.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

constexpr const char* inside_objects = "it lies inside an array of pickled Python objects; export it instead";

class ObjectArrays final : public Container {
public:
    /// An array of objects, and what it holds.
    struct Owner {
        std::string name;
        std::shared_ptr<const pickle::Tree> tree;
    };

    ObjectArrays(std::unique_ptr<Container> arrays, std::string file_name, PickleFinder find)
        : arrays_(std::move(arrays)), file_name_(std::move(file_name)), find_(std::move(find)) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) {
            const std::optional<Owner> owner = owner_of(group);
            return owner ? owner->tree->list(group, found, stop) : arrays_->list(group, found, stop);
        }
        const auto expand = [&](Entry entry) {
            std::shared_ptr<const pickle::Tree> tree;
            try {
                if (!entry.error.empty() && entry.shape) tree = tree_of(entry.name);
            } catch (const Error& error) {
                entry.error = without_subject(error.what(), file_name_);
            }
            tree && tree->has_tensors() ? tree->list("", found, stop) : found(std::move(entry));
        };
        arrays_->list("", expand, stop);
    }

    StoredTensor open(const std::string& name) const override {
        try {
            return arrays_->open(name);
        } catch (const Error& error) {
            const bool may_be_inside = error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::NotImplemented;
            const std::optional<Owner> owner = may_be_inside ? owner_of(name) : std::nullopt;
            if (!owner) throw;
            return owner->tree->open(name);
        }
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        std::vector<Attribute> result;
        std::optional<Owner> owner;
        try {
            owner = owner_of(name);
        } catch (const Error& error) {
            // The entry tells of the damage.
            if (error.kind() != ErrorKind::BadFile) throw;
        }
        if (!owner || owner->name == name) result = arrays_->attributes(name);
        if (!owner) return result;
        for (Attribute& attribute : owner->tree->attributes(name)) result.push_back(std::move(attribute));
        return result;
    }

    std::vector<AxisInfo> axes(const std::string& name) const override { return arrays_->axes(name); }

    std::optional<std::string> default_tensor() const override {
        const std::optional<std::string> name = arrays_->default_tensor();
        return name && find_(*name) ? std::nullopt : name;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        const std::lock_guard lock(mutex_);
        const auto holds_it = [&](const auto& pair) { return pair.first != edit.name && pair.second->has(edit.name); };
        return std::ranges::any_of(trees_, holds_it) ? inside_objects : arrays_->obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        arrays_->save(changes, transaction, progress);
    }

    /// The array that has this name or holds it. The one array of a .npy file has the name "".
    std::optional<Owner> owner_of(const std::string& name) const {
        for (std::size_t end = name.size();; end = name.find_last_of("/ ", end - 1)) {
            if (end == std::string::npos) end = 0;
            Owner owner{name.substr(0, end)};
            owner.tree = tree_of(owner.name);
            if (owner.tree && (owner.tree->has(name) || (name.empty() && owner.tree->has_tensors()))) return owner;
            if (end == 0) return std::nullopt;
        }
    }

private:
    /// Null unless the array holds objects.
    std::shared_ptr<const pickle::Tree> tree_of(const std::string& name) const {
        {
            const std::lock_guard lock(mutex_);
            if (const auto known = trees_.find(name); known != trees_.end()) return known->second;
        }
        const BytesPtr bytes = find_(name);
        if (!bytes) return nullptr;
        const auto graph = std::make_shared<pickle::Graph>(bytes);
        std::int64_t offset_bytes = 0;
        const pickle::Value root = graph->load(offset_bytes);
        const pickle::Origin origin{.id = name, .read_only_reason = inside_objects};
        torch::Rebuilder rebuilder{torch::Storages(origin)};
        auto tree = std::make_shared<pickle::Tree>(file_name_);
        tree->add(name, root, origin, rebuilder);
        const std::lock_guard lock(mutex_);
        return trees_.try_emplace(name, std::move(tree)).first->second;
    }

    std::unique_ptr<Container> arrays_;
    std::string file_name_;
    PickleFinder find_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, std::shared_ptr<const pickle::Tree>> trees_;
};

}  // namespace

std::unique_ptr<Container> with_object_arrays(std::unique_ptr<Container> arrays, std::string file_name,
                                              PickleFinder find) {
    return std::make_unique<ObjectArrays>(std::move(arrays), std::move(file_name), std::move(find));
}

std::optional<std::int64_t> end_of_pickle(const BytesPtr& bytes, std::int64_t offset_bytes) {
    try {
        pickle::Graph(bytes).load(offset_bytes);
        return offset_bytes;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Io) throw;
        return std::nullopt;
    }
}

std::optional<PythonLoader> object_array_in_python(decltype(Format::open) open, const PythonRequest& request) {
    const InputPtr input = Input::open(path_from_text(request.path), {});
    const std::unique_ptr<Container> container = open(input);
    const auto owner = dynamic_cast<const ObjectArrays&>(*container).owner_of(request.name);
    if (!owner) return std::nullopt;
    const bool is_archive = !input->file()->read_start(1).starts_with('\x93');
    if (!is_archive && !owner->name.empty()) {
        throw Error(ErrorKind::NotImplemented, "there is no Python snippet for objects among several arrays");
    }
    PythonLoader loader = torch::part_of_object(*owner->tree, request);
    loader.lines.insert(
        0, fmt::format("{}x = np.load({}, allow_pickle=True){}\n", torch::python_caution, quoted_utf8(request.path),
                       is_archive ? "[" + quoted_utf8(owner->name) + "]" : ""));
    return loader;
}

}  // namespace loupe
