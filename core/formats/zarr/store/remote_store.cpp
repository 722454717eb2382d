#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>

#include "core/formats/zarr/node.h"
#include "core/remote/concurrently.h"
#include "core/remote/location.h"
#include "core/source/chunk_cache.h"

namespace loupe::zarr {
namespace {

class RemoteStore final : public Store {
public:
    RemoteStore(remote::Location root, std::shared_ptr<ChunkCache> cache)
        : root_(std::move(root)), cache_(std::move(cache)) {
        fetch_top_metadata();
        adopt_consolidated();
    }

    std::optional<Value> get(const std::string& key) const override {
        if (consolidated_.empty() || !is_metadata_file(last_part(key)))
            return open(key, remote::Location::usual_first_bytes);
        const auto found = consolidated_.find(key);
        return found != consolidated_.end() ? std::optional(Value{found->second}) : std::nullopt;
    }

    bool contains(const std::string& key) const override { return get(key).has_value(); }

    void prefetch(std::span<const std::string> keys, std::int64_t wanted_bytes) const override {
        constexpr std::int64_t most_bytes = 16 << 20;
        const std::int64_t share_bytes = cache_ && !keys.empty() ? cache_->budget_bytes() / 4 / std::ssize(keys) : 0;
        try {
            remote::concurrently(keys.size(), [&](std::size_t i) {
                open(keys[i], std::min({wanted_bytes, share_bytes, most_bytes}));
            });
        } catch (const Error& error) {
            // Whoever then asks for the value hears of it.
            if (error.kind() == ErrorKind::Cancelled) throw;
        }
    }

    bool list(const std::string& folder, const Visitor& visit) const override {
        if (consolidated_.empty()) return list_on_server(folder, visit);
        const std::string prefix = folder.empty() ? "" : folder + "/";
        std::string last;
        for (auto next = consolidated_.lower_bound(prefix);
             next != consolidated_.end() && next->first.starts_with(prefix); ++next) {
            const std::size_t slash = next->first.find('/', prefix.size());
            const std::string name = next->first.substr(prefix.size(), slash - prefix.size());
            if (std::exchange(last, name) != name && !visit(name, slash != std::string::npos)) return false;
        }
        return true;
    }

    bool lists_all() const override { return root_.lists_all() && consolidated_.empty(); }

    void require_unchanged(const std::string& /*key*/) const override {}
    std::unique_ptr<StoreWriter> writer(Transaction& /*transaction*/, Progress& /*progress*/) const override {
        throw Error(ErrorKind::NotImplemented, "a store behind a URL is read-only");
    }

private:
    static constexpr std::size_t most_kept_values = 8192;

    /// Where one may not list, a missing file is refused. So if one of these is there, the others count as missing.
    void fetch_top_metadata() {
        constexpr std::array tops{"zarr.json", ".zarray", ".zgroup", ".zmetadata"};
        remote::concurrently(tops.size(), [&](std::size_t i) {
            try {
                open(tops.at(i), 1 << 20);
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Cancelled) throw;
            }
        });
        if (std::ranges::none_of(values_, [](const auto& known) { return known.second.has_value(); })) return;
        for (const char* key : tops) values_.try_emplace(key);
    }

    bool list_on_server(const std::string& folder, const Visitor& visit) const {
        bool has_names = false;
        const bool is_whole = root_.child(folder).list([&](const std::string& name, bool is_folder) {
            has_names = true;
            return visit(name, is_folder);
        });
        if (has_names || !folder.empty() || root_.lists_all()) return is_whole;
        throw Error(ErrorKind::NotImplemented,
                    "the server lists no folders; consolidate the store's metadata, or name one of its arrays");
    }

    /// That saves a few requests for each array, and stands in for a listing where the server gives none.
    void adopt_consolidated() {
        std::map<std::string, BytesPtr> copies;
        const auto add = [&](const std::string& key, const Json& json) {
            if (is_key(key)) copies[key] = bytes_in_memory(json.to_string(), root_.child(key).shown());
        };
        if (auto root = read_json(*this, "zarr.json")) {
            const Json& nodes = (*root)["consolidated_metadata"]["metadata"];
            for (std::size_t i = 0; i < nodes.keys.size(); ++i) add(nodes.keys[i] + "/zarr.json", nodes.items[i]);
            root->erase("consolidated_metadata");
            if (!copies.empty()) add("zarr.json", *root);
        } else if (const auto all = read_json(*this, ".zmetadata")) {
            const Json& files = (*all)["metadata"];
            for (std::size_t i = 0; i < files.keys.size(); ++i) add(files.keys[i], files.items[i]);
        }
        consolidated_ = std::move(copies);
    }

    std::optional<Value> open(const std::string& key, std::int64_t first_bytes) const {
        std::unique_lock lock(mutex_);
        if (const auto known = values_.find(key); known != values_.end()) return known->second;
        lock.unlock();
        BytesPtr bytes = root_.child(key).open(cache_, first_bytes);
        lock.lock();
        const auto [place, is_new] =
            values_.try_emplace(key, bytes ? std::optional(Value{std::move(bytes), ++last_stamp_}) : std::nullopt);
        std::optional<Value> value = place->second;
        if (is_new) oldest_first_.push_back(key);
        for (; oldest_first_.size() > most_kept_values; oldest_first_.pop_front()) values_.erase(oldest_first_.front());
        return value;
    }

    remote::Location root_;
    std::shared_ptr<ChunkCache> cache_;
    /// The metadata files by key, if the root has a copy of them all.
    std::map<std::string, BytesPtr> consolidated_;

    mutable std::mutex mutex_;
    /// Also those that are missing.
    mutable std::map<std::string, std::optional<Value>> values_;
    mutable std::deque<std::string> oldest_first_;
    mutable std::uint64_t last_stamp_ = 0;
};

}  // namespace

StorePtr remote_store(const remote::Location& folder, std::shared_ptr<ChunkCache> cache) {
    return std::make_shared<RemoteStore>(folder, std::move(cache));
}

}  // namespace loupe::zarr
