// The members of ShardSet that route edits to the shards, and keep the index in step.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/formats/safetensors/safetensors_dtypes.h"
#include "core/formats/safetensors/safetensors_header.h"
#include "core/formats/sharded/shard_set.h"
#include "core/io/transaction.h"

namespace loupe::sharded {
namespace {

using EditKind = StructureEdit::Kind;

bool is_writable(const Shard& shard) {
    return shard.container && !shard.is_external;
}

}  // namespace

/// The model as the edits so far leave it.
class ShardSet::Saving {
public:
    explicit Saving(const ShardSet& model) : model_(model), index_(model.index_), changes_(model.shards_.size()) {
        for (const Member& member : model.members_) {
            tensors_[member.entry.name] = {member.shard, member.name_in_shard, &member.entry};
        }
    }

    void route(const StorageChange& change) {
        const Member& member = model_.find(change.tensor_name);
        changes_[member.shard].values.push_back({member.name_in_shard.value(), change.values, change.touches});
    }

    void route(const StructureEdit& edit) {
        if (edit.kind == EditKind::SetAttribute || edit.kind == EditKind::RemoveAttribute) return route_attribute(edit);
        if (edit.kind == EditKind::Add) return add(edit);
        // Names with a "/" make groups, as in a single file.
        std::vector<std::string> names{edit.name};
        if (!tensors_.contains(edit.name)) {
            names.clear();
            const std::string prefix = edit.name + "/";
            for (auto at = tensors_.lower_bound(prefix); at != tensors_.end() && at->first.starts_with(prefix); ++at) {
                names.push_back(at->first);
            }
        }
        for (const std::string& name : names) change(name, edit);
    }

    void write(Transaction& transaction, Progress& progress) {
        for (std::size_t shard = 0; shard < changes_.size(); ++shard) {
            const Changes& changes = changes_[shard];
            if (changes.values.empty() && changes.structure.empty()) continue;
            model_.shards_[shard].container->save(changes, transaction, progress);
        }
        if (!index_) return;
        if (std::ranges::is_sorted(model_.index_->weight_map)) std::ranges::sort(index_->weight_map);
        const std::string text = index_->text();
        if (text != model_.index_->text()) transaction.rewrite(*model_.owner_->file()).write_text(0, text);
    }

private:
    struct Held {
        std::size_t shard = 0;
        std::optional<std::string> name_in_shard;
        const Entry* entry = nullptr;
        /// Of an added or replaced one.
        SourcePtr values;
    };

    void send(std::size_t shard, StructureEdit edit) {
        const Shard& target = model_.shards_.at(shard);
        const std::string cause =
            is_writable(target) ? target.container->obstacle(edit) : "the file '" + target.file + "' cannot be written";
        if (!cause.empty()) throw Error(ErrorKind::NotImplemented, model_.owner_->name() + ": " + cause);
        changes_[shard].structure.push_back(std::move(edit));
    }

    void count_in(const Held& held, int sign) {
        if (!index_ || (!held.values && !held.entry->error.empty())) return;
        const DType dtype = held.values ? held.values->dtype() : DType::parse(held.entry->dtype_name);
        const Shape& shape = held.values ? held.values->shape() : held.entry->shape.value();
        index_->add_to("total_size", sign * safetensors::size_bytes_of(dtype, shape));
        index_->add_to("total_parameters", sign * shape.num_elements());
    }

    void add(const StructureEdit& edit) {
        Held held{.name_in_shard = edit.name, .values = edit.values};
        for (std::size_t shard = 0; shard < model_.shards_.size(); ++shard) {
            if (is_writable(model_.shards_[shard])) held.shard = shard;
        }
        send(held.shard, edit);
        count_in(tensors_[edit.name] = held, 1);
        if (index_) index_->weight_map.emplace_back(edit.name, model_.shards_[held.shard].file);
    }

    void change(const std::string& name, const StructureEdit& edit) {
        Held held = tensors_.at(name);
        tensors_.erase(name);
        const std::string new_name = edit.kind == EditKind::Rename ? edit.text + name.substr(edit.name.size()) : name;
        if (held.name_in_shard) {
            send(held.shard, {edit.kind, *held.name_in_shard, new_name, edit.values});
        } else if (edit.kind != EditKind::Remove || !index_) {
            throw Error(ErrorKind::BadFile,
                        fmt::format("{}: tensor '{}' is missing from the shards", model_.owner_->name(), name));
        }
        if (edit.kind != EditKind::Rename) count_in(held, -1);
        if (edit.kind == EditKind::Replace) {
            held.values = edit.values;
            count_in(held, 1);
        }
        if (edit.kind == EditKind::Rename) held.name_in_shard = new_name;
        if (edit.kind != EditKind::Remove) tensors_[new_name] = held;
        if (!index_) return;
        const auto is_it = [&](const auto& pair) { return pair.first == name; };
        if (edit.kind == EditKind::Remove) std::erase_if(index_->weight_map, is_it);
        for (auto& pair : index_->weight_map) {
            if (is_it(pair)) pair.first = new_name;
        }
    }

    /// A key stays where it is. A new one goes into the index, or without one into every shard.
    void route_attribute(const StructureEdit& edit) {
        bool is_in_shards = false;
        for (std::size_t shard = 0; shard < changes_.size(); ++shard) {
            const Container* container = model_.shards_[shard].container.get();
            if (container == nullptr) continue;
            const std::vector<Attribute> present = container->attributes("");
            const auto is_it = [&](const Attribute& one) { return one.exact && one.name == edit.text; };
            if (index_ && std::ranges::none_of(present, is_it)) continue;
            send(shard, edit);
            is_in_shards = true;
        }
        if (!index_) return;
        auto& metadata = index_->metadata;
        const auto is_it = [&](const ShardIndex::Member& member) { return member.key == edit.text; };
        const auto place = std::ranges::find_if(metadata, is_it) - metadata.begin();
        if ((std::erase_if(metadata, is_it) == 0 && is_in_shards) || edit.kind != EditKind::SetAttribute) return;
        const Tensor values = edit.values->read_all();
        const bool is_integer = values.shape().ndim() == 0 && values.dtype().is_integer();
        metadata.insert(metadata.begin() + place,
                        {edit.text, safetensors::MetadataPair::of("", values).value, !is_integer});
    }

    const ShardSet& model_;
    std::optional<ShardIndex> index_;
    std::vector<Changes> changes_;
    std::map<std::string, Held> tensors_;
};

std::string ShardSet::obstacle(const StructureEdit& edit) const {
    const bool is_attribute = edit.kind == EditKind::SetAttribute || edit.kind == EditKind::RemoveAttribute;
    if (is_attribute && edit.name.empty() && index_) return "";
    if (const auto found = by_name_.find(edit.name); found != by_name_.end() && edit.kind != EditKind::Add) {
        const Member& member = members_[found->second];
        if (!member.name_in_shard && (edit.kind != EditKind::Remove || !index_)) return member.entry.error;
        if (!member.name_in_shard) return "";
        const Shard& shard = shards_[member.shard];
        return shard.is_external ? "its file lies outside the model's folder" : shard.container->obstacle(edit);
    }
    const auto writable = std::ranges::find_if(shards_, is_writable);
    return writable == shards_.end() ? "no shard of the model can be written" : writable->container->obstacle(edit);
}

void ShardSet::save(const Changes& changes, Transaction& transaction, Progress& progress) const {
    Saving saving(*this);
    for (const StorageChange& change : changes.values) saving.route(change);
    for (const StructureEdit& edit : changes.structure) saving.route(edit);
    saving.write(transaction, progress);
}

}  // namespace loupe::sharded
