#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/formats/input.h"
#include "core/io/transaction.h"
#include "core/jobs/progress.h"

namespace loupe::zarr {

/// "a/b" from "a" and "b". Either may be empty.
inline std::string child_key(const std::string& folder, std::string_view name) {
    return (folder.empty() || name.empty() ? folder : folder + '/') + std::string(name);
}

/// "" for a key at the top.
inline std::string parent_key(const std::string& key) {
    const std::size_t slash = key.rfind('/');
    return slash == std::string::npos ? "" : key.substr(0, slash);
}

inline std::string last_part(const std::string& key) {
    return key.substr(key.rfind('/') + 1);
}

/// Takes what a save or an export does to a store. Safe from several threads.
class StoreWriter {
public:
    virtual ~StoreWriter() = default;

    /// A folder that was there before the save. All moves come before the first `put` or `try_create`.
    virtual void move(const std::string& from_key, const std::string& to_key) = 0;
    /// A value or a folder that was there before the save.
    virtual void remove(const std::string& key) = 0;
    /// At most once for each key.
    virtual void put(const std::string& key, std::span<const std::byte> content) = 0;
    /// For a value that is too large for `put`. Null if this store takes only whole ones.
    virtual const FileWriter* try_create(const std::string& key) = 0;
    virtual void finish() {}
};

/// Values by key, with "/" between the parts of a key. Safe from several threads.
class Store {
public:
    struct Value {
        BytesPtr bytes;
        /// Differs between keys, and between the versions of one.
        std::uint64_t stamp = 0;
    };
    /// Returns whether to go on.
    using Visitor = std::function<bool(const std::string& name, bool is_folder)>;

    virtual ~Store() = default;

    /// Nothing only if it is missing: one that is there but cannot be read throws.
    virtual std::optional<Value> get(const std::string& key) const = 0;
    virtual bool contains(const std::string& key) const = 0;
    /// What a folder holds directly, in no order, and nothing if it is missing. Returns false if the visitor did.
    /// Going down through the folders ends, even where links form a cycle.
    virtual bool list(const std::string& folder, const Visitor& visit) const = 0;

    /// Whether a name that `list` leaves out is sure to be missing.
    virtual bool lists_all() const { return true; }
    /// Tells of values whose first bytes will be read, which a store on a server then fetches together.
    virtual void prefetch(std::span<const std::string> /*keys*/, std::int64_t /*wanted_bytes*/) const {}

    /// Throws Conflict if another program has written or removed the value since the store was opened.
    virtual void require_unchanged(const std::string& key) const = 0;
    virtual std::unique_ptr<StoreWriter> writer(Transaction& transaction, Progress& progress) const = 0;
};

using StorePtr = std::shared_ptr<const Store>;

StorePtr folder_store(const std::filesystem::path& folder);
StorePtr remote_store(const remote::Location& folder, std::shared_ptr<ChunkCache> cache);
std::unique_ptr<StoreWriter> folder_writer(Transaction& transaction);

/// Null unless the file is a zip archive with Zarr metadata. A folder that wraps all of it is left out of the keys.
StorePtr zip_store(const Input& input);

}  // namespace loupe::zarr
