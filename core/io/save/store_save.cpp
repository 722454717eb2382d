#include <map>
#include <unordered_set>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/copy_file.h"
#include "core/io/save/file_time.h"
#include "core/io/save/kinds.h"
#include "core/io/save/places.h"
#include "core/io/save/staging.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// The journal lies at the root of the store, where opening any part of it finds it.
class StoreSave final : public PendingSave {
public:
    StoreSave(const fs::path& folder, std::string name, Progress& progress)
        : PendingSave(std::move(name), progress), folder_(folder), root_(store_root(folder)) {
        if (const std::string within = key_within(root_, fs::canonical(folder)).value(); within != ".")
            prefix_ = within + "/";
        clear_litter(root_);
        attempt_io(this->name(), "create a folder in the store",
                   [&] { staging_.emplace(CommitJournal::staging_target(root_)); });
    }

    const FileWriter& amend(const File& file) override { return successor(file, true); }
    const FileWriter& rewrite(const File& file) override { return successor(file, false); }

    const FileWriter& create(const std::string& key) override { return writers_.add(stage(key, {})); }
    void put(const std::string& key, std::span<const std::byte> content) override { stage(key, content); }

    void remove(const std::string& key) override { add_step(CommitStep::Kind::Remove, key); }

    void move(const std::string& from_key, const std::string& to_key) override {
        require_plain_key(to_key);
        if (from_key == to_key) return;
        if (to_key.starts_with(from_key + "/") || from_key.starts_with(to_key + "/")) {
            // A folder cannot be renamed into itself, nor over what holds it.
            const std::string detour = ".moving-" + new_token();
            move(from_key, detour);
            return move(detour, to_key);
        }
        remove(to_key);
        add_step(CommitStep::Kind::Move, from_key, prefix_ + to_key);
    }

private:
    /// Returns the path of its staged entry.
    fs::path add_step(CommitStep::Kind kind, const std::string& key, std::string other = "") {
        require_plain_key(key);
        const fs::path path = folder_ / path_from_text(key);
        const FileStamp found = attempt_io(name(), "write", [&] { return FileStamp::of_entry(path); });
        const std::lock_guard lock(mutex_);
        const bool is_as_found = !has_moved_folders_ && !touched_.contains(key);
        const bool is_folder = found == FileStamp{};
        if (is_as_found && kind != CommitStep::Kind::Put && found.size_bytes == FileStamp::absent) return {};
        if (is_as_found && kind == CommitStep::Kind::Put && is_folder)
            throw Error(ErrorKind::Io, name() + ": cannot write: '" + key + "' is a folder");
        if (kind == CommitStep::Kind::Put && found.size_bytes >= 0 && !fs::is_symlink(path) &&
            platform::is_read_only(path))
            throw Error(ErrorKind::Io, name() + ": cannot write: '" + key + "' is read-only; save under another name");
        const bool is_move = kind == CommitStep::Kind::Move;
        has_moved_folders_ |= is_move || (kind == CommitStep::Kind::Remove && is_folder);
        for (std::size_t end = key.size(); end != std::string::npos; end = key.rfind('/', end - 1)) {
            if (!touched_.insert(key.substr(0, end)).second) break;
        }
        journal_.steps.push_back(
            {kind, prefix_ + key, std::move(other), is_as_found && !is_move ? found : FileStamp{}});
        return staged_path(journal_.steps.size() - 1);
    }

    fs::path staged_path(std::size_t step) const { return staging_->path() / std::to_string(step); }

    fs::path stage(const std::string& key, std::span<const std::byte> content) {
        fs::path path = add_step(CommitStep::Kind::Put, key);
        attempt_io(name(), "write", [&] { create_staged(path, folder_ / path_from_text(key), content); });
        return path;
    }

    const FileWriter& successor(const File& file, bool is_clone) {
        const auto key = key_within(folder_, file.path());
        if (!key)
            throw Error(ErrorKind::NotImplemented, file.name() + ": it lies outside the store, so it is only read");
        const std::lock_guard lock(successors_mutex_);
        const FileWriter*& writer = successors_[*key];
        if (writer != nullptr) return *writer;
        const fs::path path = stage(*key, {});
        if (is_clone) {
            progress().expect(file.size_bytes());
            attempt_io(name(), "write",
                       [&] { copy_content(file, platform::Handle::open_for_writing(path), path, name(), progress()); });
        }
        writer = &writers_.add(path);
        return *writer;
    }

    void do_prepare() override {
        for (std::size_t step = 0; step < journal_.steps.size(); ++step) {
            const FileStamp& before = journal_.steps[step].before;
            if (before.size_bytes >= 0 && !move_time_on(staged_path(step), before.modified_ns)) break;
        }
        sync_staged(*staging_, progress());
    }

    std::shared_ptr<const File> do_commit() override {
        if (!journal_.steps.empty()) commit_staged(journal_, *staging_, [&] { unfinished_flag() = true; });
        unfinished_flag() = false;
        return nullptr;
    }

    const fs::path folder_;
    const fs::path root_;
    /// From the root to the folder.
    std::string prefix_;
    std::optional<TemporaryFolder> staging_;
    StagedWriters writers_;

    std::mutex mutex_;
    CommitJournal journal_;
    /// With the folders on their way.
    std::unordered_set<std::string> touched_;
    bool has_moved_folders_ = false;

    std::mutex successors_mutex_;
    std::map<std::string, const FileWriter*> successors_;
};

}  // namespace

std::unique_ptr<PendingSave> begin_store_save(const fs::path& folder, std::string name, Progress& progress) {
    return std::make_unique<StoreSave>(folder, std::move(name), progress);
}

}  // namespace loupe
