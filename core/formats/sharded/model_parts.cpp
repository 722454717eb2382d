#include "core/formats/sharded/model_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/formats/sharded/model_folder.h"

namespace loupe::sharded {
namespace {

/// A model that is one file, which keeps its groups.
class SingleFile final : public Model {
public:
    explicit SingleFile(Shard shard) : shard_(std::move(shard)) {
        if (shard_.error) throw Error(*shard_.error);
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        shard_.container->list(group, found, stop);
    }
    StoredTensor open(const std::string& name) const override {
        StoredTensor stored = shard_.container->open(name);
        stored.storage_text += ", in " + shard_.file;
        return stored;
    }
    std::vector<Attribute> attributes(const std::string& name) const override {
        return shard_.container->attributes(name);
    }
    Place place_of(const std::string& name) const override { return {shard_, name}; }
    std::string obstacle(const StructureEdit& edit) const override { return shard_.container->obstacle(edit); }
    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        shard_.container->save(changes, transaction, progress);
    }

private:
    Shard shard_;
};

std::unique_ptr<Model> open_weights(const InputPtr& folder, const Weights& weights) {
    switch (weights.kind) {
        case Weights::Kind::Index: return std::make_unique<ShardSet>(folder->companion(weights.files.front()));
        case Weights::Kind::Shards: return std::make_unique<ShardSet>(folder, weights.files);
        default: return std::make_unique<SingleFile>(Shard::open(*folder, weights.files.front()));
    }
}

/// A model in each group. Each is opened when it is first needed, since a folder may hold hundreds of checkpoints.
class Parts final : public Model {
public:
    Parts(InputPtr folder, const std::vector<Weights>& all) : folder_(std::move(folder)) {
        for (const Weights& weights : all) parts_[weights.group].weights = weights;
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (group.empty()) {
            for (const auto& [name, part] : parts_) found({.name = name, .is_group = true});
            return;
        }
        const Route route = find(group);
        const auto add_prefix = [&](Entry entry) {
            entry.name = route.group + "/" + entry.name;
            if (!entry.link_target.empty()) entry.link_target = route.group + "/" + entry.link_target;
            found(std::move(entry));
        };
        route.model->list(route.rest, add_prefix, stop);
    }

    StoredTensor open(const std::string& name) const override {
        const Route route = find(name);
        StoredTensor stored = route.model->open(route.rest);
        stored.storage_id = route.group + "/" + stored.storage_id;
        return stored;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        if (name.empty()) return {};
        const Route route = find(name);
        return route.model->attributes(route.rest);
    }

    Place place_of(const std::string& name) const override {
        const Route route = find(name);
        return route.model->place_of(route.rest);
    }

    std::string obstacle(const StructureEdit& edit) const override {
        using EditKind = StructureEdit::Kind;
        const bool is_attribute = edit.kind == EditKind::SetAttribute || edit.kind == EditKind::RemoveAttribute;
        const std::string group = edit.name.substr(0, edit.name.find('/'));
        const auto part = parts_.find(group);
        if (edit.name.empty() && edit.kind == EditKind::Add && !edit.values) return "";
        if (part == parts_.end()) {
            return fmt::format("the folder holds only its parts, such as '{}'; name one", parts_.begin()->first);
        }
        if (group == edit.name && !is_attribute) return "a part of the model is a file or a folder, and stays as it is";
        if (edit.kind == EditKind::Rename && !edit.text.empty() && !edit.text.starts_with(group + "/")) {
            return "a tensor cannot move to another part of the model";
        }
        const std::lock_guard lock(mutex_);
        // Of a part that is not open yet, the save finds out.
        return part->second.model ? part->second.model->obstacle(within(group, edit)) : "";
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        std::map<std::string, Changes> by_group;
        for (const StorageChange& change : changes.values) {
            const Route route = find(change.tensor_name);
            by_group[route.group].values.push_back({route.rest, change.values, change.touches});
        }
        for (const StructureEdit& edit : changes.structure) {
            const Route route = find(edit.name);
            const StructureEdit& own = by_group[route.group].structure.emplace_back(within(route.group, edit));
            const std::string cause = route.model->obstacle(own);
            if (!cause.empty()) throw Error(ErrorKind::NotImplemented, folder_->name() + ": " + cause);
        }
        for (const auto& [group, own] : by_group) find(group).model->save(own, transaction, progress);
    }

private:
    struct Part {
        Weights weights;
        mutable std::shared_ptr<const Model> model;
    };
    struct Route {
        std::string group;
        std::string rest;
        const Model* model = nullptr;
    };

    static StructureEdit within(const std::string& group, StructureEdit edit) {
        edit.name.erase(0, group.size() + 1);
        if (edit.kind == StructureEdit::Kind::Rename) edit.text.erase(0, group.size() + 1);
        return edit;
    }

    Route find(const std::string& name) const {
        const auto part = parts_.find(name.substr(0, name.find('/')));
        if (part == parts_.end()) {
            throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", folder_->name(), name));
        }
        Route route{part->first, name.substr(std::min(name.size(), part->first.size() + 1))};
        std::unique_lock lock(mutex_);
        if (!part->second.model) {
            lock.unlock();
            std::shared_ptr<const Model> model = open_weights(folder_, part->second.weights);
            lock.lock();
            if (!part->second.model) part->second.model = std::move(model);
        }
        route.model = part->second.model.get();
        return route;
    }

    InputPtr folder_;
    std::map<std::string, Part> parts_;
    /// Guards each part's `model`. It is never held during I/O.
    mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Model> open_model_folder(const InputPtr& folder) {
    const std::vector<Weights> found = find_weights(*folder);
    if (found.empty()) throw Error(ErrorKind::BadFile, folder->name() + ": the folder holds no weights");
    if (found.front().group.empty()) return open_weights(folder, found.front());
    return std::make_unique<Parts>(folder, found);
}

}  // namespace loupe::sharded
