#include "core/formats/sharded/shard_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/formats/safetensors/safetensors.h"
#include "core/formats/text.h"
#include "core/formats/torch/torch.h"
#include "core/io/io_error.h"
#include "core/remote/concurrently.h"

namespace loupe::sharded {
namespace {

constexpr std::size_t most_shards = 10'000;
constexpr std::size_t longest_cause_bytes = 1000;

void check_shard_count(const Input& owner, std::size_t count) {
    if (count <= most_shards) return;
    throw Error(ErrorKind::BadFile, fmt::format("{}: a model may have at most {} shards", owner.name(), most_shards));
}

/// The tensors of every group; none of a shard that cannot be read.
std::vector<Entry> tensors_of(const Shard& shard) {
    std::vector<Entry> tensors;
    std::vector<std::string> groups{""};
    for (std::size_t next = 0; shard.container && next < groups.size(); ++next) {
        const auto take = [&](Entry entry) {
            if (!entry.is_group) return tensors.push_back(std::move(entry));
            if (entry.error.empty()) groups.push_back(entry.name);
        };
        shard.container->list(std::string(groups[next]), take, {});
    }
    return tensors;
}

std::string cause_in(const Error& error, const Input& owner) {
    return abbreviated(without_subject(error.what(), owner.name()), longest_cause_bytes);
}

std::vector<Shard> open_shards(const Input& owner, const std::vector<std::string>& files) {
    std::vector<Shard> shards(files.size());
    const auto open = [&](std::size_t number) { shards[number] = Shard::open(owner, files[number]); };
    if (owner.remote()) remote::concurrently(files.size(), open);
    for (std::size_t number = 0; number < files.size() && !owner.remote(); ++number) open(number);
    return shards;
}

}  // namespace

Shard Shard::open(const Input& owner, const std::string& file) {
    Shard shard{.file = file};
    try {
        shard.input = owner.companion(file);
        shard.is_external = owner.is_external(file);
        shard.format = &format_of(*shard.input);
        // Other formats name further files, and an index could name itself.
        if (shard.format->open != safetensors_format().open && shard.format->open != torch_format().open) {
            throw Error(ErrorKind::BadFile, shard.input->name() + ": this is neither a safetensors nor a PyTorch file");
        }
        shard.container = shard.format->open(shard.input);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled) throw;
        shard.error = error;
    }
    return shard;
}

ShardSet::ShardSet(InputPtr index) : owner_(std::move(index)), index_(ShardIndex::read(*owner_->file())) {
    std::map<std::string, std::size_t> shard_by_spelling;
    std::map<std::filesystem::path, std::size_t> shard_by_path;
    std::vector<std::string> files;
    for (const auto& [name, file] : index_->weight_map) {
        const auto [spelling, is_new] = shard_by_spelling.try_emplace(file);
        if (is_new) {
            check_shard_count(*owner_, shard_by_spelling.size());
            spelling->second =
                shard_by_path.try_emplace(path_from_text(file).lexically_normal(), files.size()).first->second;
            if (spelling->second == files.size()) files.push_back(file);
        }
    }
    shards_ = open_shards(*owner_, files);
    for (const auto& [name, file] : index_->weight_map) {
        if (!by_name_.contains(name)) add({{.name = name}, shard_by_spelling.at(file)});
    }
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
        std::vector<Entry> unlisted;
        for (Entry& entry : tensors_of(shards_[shard])) {
            const auto listed = by_name_.find(entry.name);
            if (listed == by_name_.end() || members_[listed->second].shard != shard) {
                unlisted.push_back(std::move(entry));
                continue;
            }
            members_[listed->second].name_in_shard = entry.name;
            members_[listed->second].entry = std::move(entry);
        }
        add_unlisted(shard, std::move(unlisted));
    }
    for (Member& member : members_) {
        if (member.name_in_shard) continue;
        const Shard& shard = shards_[member.shard];
        member.entry.error = shard.error ? cause_in(*shard.error, *owner_)
                                         : fmt::format("the index places it in '{}', which lacks it", shard.file);
    }
}

ShardSet::ShardSet(InputPtr owner, const std::vector<std::string>& files) : owner_(std::move(owner)) {
    check_shard_count(*owner_, files.size());
    for (Shard& opened : open_shards(*owner_, files)) {
        const Shard& shard = shards_.emplace_back(std::move(opened));
        const std::string& file = shard.file;
        add_unlisted(shards_.size() - 1, tensors_of(shard));
        if (!shard.error) continue;
        // Nothing tells which tensors it had, so the file stands in for them.
        add({{.name = file.substr(file.rfind('/') + 1), .error = cause_in(*shard.error, *owner_)}, shards_.size() - 1});
    }
}

void ShardSet::add(Member member) {
    const std::string& file = shards_[member.shard].file;
    while (!by_name_.try_emplace(member.entry.name, members_.size()).second) {
        member.entry.name = file.substr(file.rfind('/') + 1) + "/" + member.entry.name;
    }
    members_.push_back(std::move(member));
}

void ShardSet::add_unlisted(std::size_t shard, std::vector<Entry> entries) {
    for (Entry& entry : entries) {
        std::string name = entry.name;
        add({std::move(entry), shard, std::move(name)});
    }
}

const ShardSet::Member& ShardSet::find(const std::string& name) const {
    const auto found = by_name_.find(name);
    if (found != by_name_.end()) return members_[found->second];
    throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", owner_->name(), name));
}

void ShardSet::list(const std::string& group, const std::function<void(Entry)>& found,
                    const std::stop_token& stop) const {
    if (!group.empty())
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no group '{}'", owner_->name(), group));
    for (const Member& member : members_) {
        throw_if_stopped(stop);
        found(member.entry);
    }
}

Model::Place ShardSet::place_of(const std::string& name) const {
    const Member& member = find(name);
    const Shard& shard = shards_[member.shard];
    if (member.name_in_shard) return {shard, *member.name_in_shard};
    // NotFound would say that the model has no such tensor.
    const bool is_refused = shard.error && shard.error->kind() == ErrorKind::NotImplemented;
    throw Error(is_refused ? ErrorKind::NotImplemented : ErrorKind::BadFile,
                fmt::format("{}: tensor '{}': {}", owner_->name(), name, member.entry.error));
}

StoredTensor ShardSet::open(const std::string& name) const {
    const auto [shard, name_in_shard] = place_of(name);
    StoredTensor stored = shard.container->open(name_in_shard);
    stored.storage_id = shard.file + '\0' + stored.storage_id;
    stored.storage_text += ", in " + shard.file;
    if (shard.is_external) stored.read_only_reason = "its file lies outside the model's folder";
    return stored;
}

std::vector<Attribute> ShardSet::attributes(const std::string& name) const {
    if (!name.empty()) {
        const Member& member = find(name);
        if (!member.name_in_shard) return {};
        return shards_[member.shard].container->attributes(*member.name_in_shard);
    }
    std::vector<Attribute> result{{"shards", std::to_string(shards_.size())}};
    std::set<std::string> keys;
    const auto add_once = [&](Attribute attribute) {
        if (keys.insert(attribute.name).second) result.push_back(std::move(attribute));
    };
    if (index_) {
        for (const ShardIndex::Member& member : index_->metadata) {
            Attribute attribute = Attribute::of_text(member.key, member.value);
            attribute.is_json = !member.is_string;
            // A save keeps these in step, and an export makes them void.
            if (member.key == "total_size" || member.key == "total_parameters")
                attribute = {member.key, attribute.value};
            add_once(std::move(attribute));
        }
    }
    for (const Shard& shard : shards_) {
        if (!shard.container) continue;
        for (Attribute& attribute : shard.container->attributes("")) add_once(std::move(attribute));
    }
    return result;
}

}  // namespace loupe::sharded
