#include <array>
#include <chrono>
#include <mutex>
#include <unordered_map>

#include "core/formats/text.h"
#include "core/formats/zarr/store/store.h"
#include "core/io/io_error.h"
#include "core/io/save/places.h"

namespace loupe::zarr {
namespace {

namespace fs = std::filesystem;

class FolderWriter final : public StoreWriter {
public:
    explicit FolderWriter(Transaction& transaction) : transaction_(transaction) {}

    void move(const std::string& from_key, const std::string& to_key) override { transaction_.move(from_key, to_key); }
    void remove(const std::string& key) override { transaction_.remove(key); }
    void put(const std::string& key, std::span<const std::byte> content) override { transaction_.put(key, content); }
    const FileWriter* try_create(const std::string& key) override { return &transaction_.create(key); }

private:
    Transaction& transaction_;
};

std::int64_t wall_clock_ns() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool means_missing(std::error_code code) {
    return code == std::errc::no_such_file_or_directory || code == std::errc::not_a_directory ||
           code == std::errc::filename_too_long;
}

std::uint64_t stamp_of(const std::string& key, const platform::FileStatus& status) {
    const std::array<std::int64_t, 3> facts{static_cast<std::int64_t>(status.number), status.size_bytes,
                                            status.modified_ns};
    return std::hash<std::string>()(key + std::string(reinterpret_cast<const char*>(facts.data()), sizeof facts));
}

class FolderStore final : public Store {
public:
    explicit FolderStore(fs::path folder) : folder_(std::move(folder)) {}

    std::optional<Value> get(const std::string& key) const override {
        if (!contains(key)) return std::nullopt;
        const std::shared_ptr<const File> file = File::open(path_of(key));
        const auto stamp = stamp_of(key, attempt_io(file->name(), "inspect", [&] { return file->handle().status(); }));
        const std::lock_guard lock(mutex_);
        if (first_stamps_.size() < most_stamps) first_stamps_.try_emplace(std::hash<std::string>()(key), stamp);
        return Value{file, stamp};
    }

    // A link that leads nowhere, as git-annex leaves one, is a chunk that cannot be read and not one of fill values.
    bool contains(const std::string& key) const override {
        std::error_code code;
        const bool is_there = fs::exists(fs::symlink_status(path_of(key), code));
        if (code && !means_missing(code)) throw io_error(shown(key), "inspect", code);
        return is_there;
    }

    bool list(const std::string& folder, const Visitor& visit) const override {
        std::error_code code;
        for (fs::directory_iterator next(path_of(folder), code), end; !code && next != end; next.increment(code)) {
            std::error_code unknown;
            const bool is_folder = next->is_directory(unknown);
            if (is_folder && next->is_symlink(unknown) && leads_back(next->path(), folder)) continue;
            const std::string name = path_text(next->path().filename());
            if (!is_save_artefact(name) && !visit(name, is_folder)) return false;
        }
        if (code && !means_missing(code)) throw io_error(shown(folder), "list", code);
        return true;
    }

    // The time covers files that were not read before they changed, and the stamp those that keep an old time.
    void require_unchanged(const std::string& key) const override {
        const auto status = attempt_io(shown(key), "inspect", [&] { return platform::status_of(path_of(key)); });
        const bool is_new = status && status->modified_ns > opened_ns_ && status->modified_ns <= wall_clock_ns();
        const std::lock_guard lock(mutex_);
        const auto first = first_stamps_.find(std::hash<std::string>()(key));
        if (is_new || (first != first_stamps_.end() && (!status || first->second != stamp_of(key, *status)))) {
            throw Error(ErrorKind::Conflict,
                        "another program changed " + shown(key) +
                            " since the store was opened; open it again, or export the edited array");
        }
    }

    std::unique_ptr<StoreWriter> writer(Transaction& transaction, Progress& /*progress*/) const override {
        return folder_writer(transaction);
    }

private:
    static constexpr std::size_t most_stamps = 1 << 18;

    static std::string shown(const std::string& key) { return key.empty() ? "" : abbreviated(key, 300); }
    fs::path path_of(const std::string& key) const { return key.empty() ? folder_ : folder_ / path_from_text(key); }

    bool leads_back(const fs::path& link, std::string folder) const {
        std::error_code unknown;
        for (; !folder.empty(); folder = parent_key(folder)) {
            if (fs::equivalent(link, path_of(folder), unknown)) return true;
        }
        return fs::equivalent(link, folder_, unknown);
    }

    fs::path folder_;
    std::int64_t opened_ns_ = wall_clock_ns();
    mutable std::mutex mutex_;
    /// By the hash of the key.
    mutable std::unordered_map<std::size_t, std::uint64_t> first_stamps_;
};

}  // namespace

StorePtr folder_store(const fs::path& folder) {
    return std::make_shared<FolderStore>(folder);
}

std::unique_ptr<StoreWriter> folder_writer(Transaction& transaction) {
    return std::make_unique<FolderWriter>(transaction);
}

}  // namespace loupe::zarr
