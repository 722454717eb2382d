#include <map>
#include <set>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/copy_file.h"
#include "core/io/save/kinds.h"
#include "core/io/save/places.h"
#include "core/io/save/staging.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// The names in a folder, but for what saves keep there.
std::set<std::string> own_entries(const fs::path& folder) {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (std::string name = path_text(entry.path().filename()); !is_save_artefact(name))
            names.insert(std::move(name));
    }
    return names;
}

/// Builds the folder out of sight. A new one then appears by one rename; a store gets its entries exchanged.
class FolderSave final : public PendingSave {
public:
    FolderSave(fs::path origin, const fs::path& target, std::string name, Progress& progress)
        : PendingSave(std::move(name), progress),
          origin_(std::move(origin)),
          target_(fs::weakly_canonical(follow_links(target))) {
        if (!origin_.empty()) {
            const fs::path real_origin = fs::canonical(origin_);
            if (key_within(real_origin, target_) || key_within(target_, real_origin))
                refuse("a folder cannot be saved into itself, or over one that holds it");
        }
        if (const auto status = platform::status_of(target_)) {
            if (status->type != platform::FileStatus::Type::Folder) refuse("this is a file, and a folder is needed");
            replaces_store_ = is_zarr_store(target_) && (origin_.empty() || is_zarr_store(origin_));
            if (!replaces_store_ && !fs::is_empty(target_))
                refuse("the folder exists and holds other files; only a Zarr store replaces a Zarr store");
            if (platform::is_read_only(target_)) refuse("the folder is read-only; save under another name");
        }
        const fs::path beside = replaces_store_ ? CommitJournal::staging_target(store_root(target_)) : target_;
        clear_litter(beside.parent_path());
        attempt_io(this->name(), "create a folder", [&] { staging_.emplace(beside); });
        tree_ = staging_->path() / "tree";
        platform::make_folder(tree_, false);
        if (origin_.empty()) return;
        progress.expect(copy_tree(origin_, {}));
        copy_tree(origin_, tree_);
    }

    const FileWriter& amend(const File& file) override {
        const std::string key = key_of(file);
        const std::lock_guard lock(mutex_);
        const FileWriter*& writer = successors_[key];
        if (writer == nullptr) writer = &writers_.add(tree_ / path_from_text(key));
        return *writer;
    }

    const FileWriter& rewrite(const File& file) override { return create(key_of(file)); }
    const FileWriter& create(const std::string& key) override { return writers_.add(write_file(key, {})); }
    void put(const std::string& key, std::span<const std::byte> content) override { write_file(key, content); }

    void remove(const std::string& key) override {
        attempt_io(name(), "write", [&] { remove_tree(path_of(key)); });
    }

    void move(const std::string& from_key, const std::string& to_key) override {
        attempt_io(name(), "write", [&] {
            // By way of the staging folder, since either may hold the other.
            const fs::path detour = staging_->path() / new_token();
            if (!platform::status_of_entry(path_of(from_key))) return;
            platform::rename_entry(path_of(from_key), detour);
            platform::rename_entry(detour, vacated(to_key));
        });
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw Error(ErrorKind::Io, name() + ": cannot write: " + cause);
    }

    /// Returns the size of the files. Without a destination it only counts. Links become copies of what they lead to,
    /// so that the copy stands alone.
    std::int64_t copy_tree(const fs::path& from, const fs::path& to) const {
        std::int64_t size_bytes = 0;
        for (const std::string& entry : own_entries(from)) {
            throw_if_stopped(progress().stop());
            const fs::path source = from / path_from_text(entry);
            const fs::path copy = to.empty() ? to : to / source.filename();
            const auto status = platform::status_of(source);
            if (!status) refuse(path_text(source) + " is a link that leads nowhere");
            if (status->type == platform::FileStatus::Type::Folder) {
                if (fs::is_symlink(source) && key_within(fs::canonical(source), staging_->path()))
                    refuse(path_text(source) + " is a link to a folder that holds the copy");
                if (!to.empty()) platform::make_folder(copy, false);
                size_bytes += copy_tree(source, copy);
            } else if (status->type == platform::FileStatus::Type::Regular) {
                size_bytes += status->size_bytes;
                if (!to.empty()) copy_content(*File::open(source), create_staged(copy, {}), copy, name(), progress());
            }
        }
        return size_bytes;
    }

    std::string key_of(const File& file) const {
        if (const auto key = key_within(origin_, file.path())) return *key;
        throw Error(ErrorKind::NotImplemented, file.name() + ": it lies outside the folder, so it is only read");
    }

    fs::path path_of(const std::string& key) const {
        require_plain_key(key);
        return tree_ / path_from_text(key);
    }

    /// The key's path, with its folders and without whatever was there.
    fs::path vacated(const std::string& key) const {
        fs::path path = path_of(key);
        remove_tree(path);
        make_folders(path.parent_path(), false);
        return path;
    }

    fs::path write_file(const std::string& key, std::span<const std::byte> content) const {
        return attempt_io(name(), "write", [&] {
            fs::path path = vacated(key);
            create_staged(path, {}, content);
            return path;
        });
    }

    /// The steps that exchange the store's entries for the tree's. The folder is a store after each of them.
    void plan_exchange() {
        const std::string within = key_within(staging_->path().parent_path(), target_).value();
        const auto add_step = [&](CommitStep::Kind kind, const std::string& entry) {
            journal_.steps.push_back({kind, within == "." ? entry : within + "/" + entry});
        };
        std::set<std::string> old_entries = own_entries(target_);
        for (const std::string& entry : own_entries(tree_)) {
            if (old_entries.erase(entry) > 0 && !is_store_marker(entry)) add_step(CommitStep::Kind::Remove, entry);
            platform::rename_entry(tree_ / path_from_text(entry),
                                   staging_->path() / std::to_string(journal_.steps.size()));
            add_step(CommitStep::Kind::Put, entry);
        }
        for (const std::string& entry : old_entries) add_step(CommitStep::Kind::Remove, entry);
    }

    void do_prepare() override {
        if (replaces_store_) {
            if (!is_zarr_store(tree_)) refuse("only a Zarr store replaces a Zarr store");
            plan_exchange();
        }
        sync_staged(*staging_, progress());
    }

    std::shared_ptr<const File> do_commit() override {
        if (replaces_store_) {
            commit_staged(journal_, *staging_, [&] { unfinished_flag() = true; });
            unfinished_flag() = false;
        } else {
            platform::replace_file(tree_, target_);
        }
        return nullptr;
    }

    const fs::path origin_;
    const fs::path target_;
    bool replaces_store_ = false;
    std::optional<TemporaryFolder> staging_;
    fs::path tree_;
    CommitJournal journal_;
    StagedWriters writers_;
    std::mutex mutex_;
    std::map<std::string, const FileWriter*> successors_;
};

}  // namespace

std::unique_ptr<PendingSave> begin_folder_save(const fs::path& origin, const fs::path& target, std::string name,
                                               Progress& progress) {
    return std::make_unique<FolderSave>(origin, target, std::move(name), progress);
}

}  // namespace loupe
