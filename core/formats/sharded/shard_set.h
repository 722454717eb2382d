#pragma once

#include <optional>
#include <unordered_map>

#include "core/formats/formats.h"
#include "core/formats/sharded/shard_index.h"

namespace loupe::sharded {

/// A file that holds tensors of a model.
struct Shard {
    /// As the model names it.
    std::string file;
    InputPtr input;
    const Format* format = nullptr;
    /// Null if it cannot be opened; then `error` says why.
    std::shared_ptr<const Container> container;
    std::optional<Error> error;
    bool is_external = false;

    /// It throws no Error.
    static Shard open(const Input& owner, const std::string& file);
};

/// A model that can tell which file a tensor is in.
class Model : public Container {
public:
    struct Place {
        const Shard& shard;
        /// In that file.
        std::string name;
    };
    /// Throws what `open` would for a tensor that is in no file.
    virtual Place place_of(const std::string& name) const = 0;
};

/// The tensors of several files as one flat list. A file that cannot be read disables only its own.
class ShardSet final : public Model {
public:
    /// The files that an index names.
    explicit ShardSet(InputPtr index);
    /// Files that `owner` names.
    ShardSet(InputPtr owner, const std::vector<std::string>& files);

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override;
    StoredTensor open(const std::string& name) const override;
    std::vector<Attribute> attributes(const std::string& name) const override;
    Place place_of(const std::string& name) const override;

    std::string obstacle(const StructureEdit& edit) const override;
    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override;

private:
    class Saving;

    struct Member {
        Entry entry;
        std::size_t shard = 0;
        /// Nothing if the shard lacks it, or cannot be read.
        std::optional<std::string> name_in_shard;
    };

    void add(Member member);
    void add_unlisted(std::size_t shard, std::vector<Entry> entries);
    const Member& find(const std::string& name) const;

    /// The index, or the folder.
    InputPtr owner_;
    std::optional<ShardIndex> index_;
    std::vector<Shard> shards_;
    std::vector<Member> members_;
    std::unordered_map<std::string, std::size_t> by_name_;
};

}  // namespace loupe::sharded
