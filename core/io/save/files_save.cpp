#include <map>
#include <set>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/replacement.h"
#include "core/io/save/file_time.h"
#include "core/io/save/kinds.h"
#include "core/io/save/places.h"
#include "core/io/save/staging.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// Where "-00001-of-00003" starts in the name of one part of a split file.
std::optional<std::size_t> part_number_start(const std::string& name) {
    constexpr std::string_view pattern = "-#####-of-#####.";
    std::string masked = name;
    for (char& c : masked) c = c >= '0' && c <= '9' ? '#' : c;
    const std::size_t start = masked.rfind(pattern);
    return start == std::string::npos ? std::nullopt : std::optional(start);
}

class FilesSave final : public PendingSave {
public:
    FilesSave(const fs::path& origin, const fs::path& target, std::string name, Progress& progress)
        : PendingSave(std::move(name), progress),
          is_copy_(origin.empty() || !is_same_place(origin, target)),
          origin_(origin.empty() ? target : origin),
          target_(is_copy_ ? target : origin),
          is_folder_(!is_copy_ && fs::is_directory(origin)),
          old_home_(is_folder_ ? origin_ : origin_.parent_path()),
          home_(is_folder_ ? target_ : target_.parent_path()) {
        // A target that cannot be written is refused before any work.
        if (is_copy_) member(origin_);
    }

    ~FilesSave() override {
        members_.clear();
        // Only those that are still empty go.
        for (auto folder = made_folders_.rbegin(); folder != made_folders_.rend(); ++folder)
            ignoring_refusal([&] { platform::remove_entry(*folder); });
    }

    const FileWriter& amend(const File& file) override {
        const std::lock_guard lock(mutex_);
        Member& found = member(file.path());
        if (!std::exchange(found.is_started, true)) {
            // Syncing takes about as long as copying.
            progress().expect(file.size_bytes());
            found.unsynced_bytes = file.size_bytes();
            found.replacement.clone(file, progress());
        }
        return found.writer;
    }

    const FileWriter& rewrite(const File& file) override { return start_empty(file.path()); }
    const FileWriter& create(const std::string& key) override { return start_empty(path_of(key)); }
    void put(const std::string& key, std::span<const std::byte> content) override { create(key).write(0, content); }

    void remove(const std::string& key) override {
        const fs::path path = path_of(key).lexically_normal();
        const std::lock_guard lock(mutex_);
        members_.erase(path);
        removed_.insert(path);
    }

    void move(const std::string& /*from_key*/, const std::string& /*to_key*/) override {
        throw Error(ErrorKind::NotImplemented, "files can be moved only in a Zarr store");
    }

    void keep(const File& file) override {
        const fs::path path = file.path().lexically_normal();
        if (is_copy_ && !is_main(path) && is_same_place(path, target_)) refuse("this is one of the original's files");
        if (removed_.contains(path) || !(is_main(path) || key_within(old_home_, path))) return;
        // Where it is already, it need not be written.
        std::error_code unknown;
        if (is_copy_ ? is_same_place(destination(path), path) : fs::exists(path, unknown) && !file.has_changed())
            return;
        amend(file);
    }

    void allow_replacing(const fs::path& path) override { replaceable_.insert(path.lexically_normal()); }

private:
    struct Member {
        Member(const fs::path& path, const std::string& name)
            : destination(path), replacement(path, name), writer(replacement.temporary_path()) {}

        fs::path destination;
        Replacement replacement;
        DirectWriter writer;
        FileStamp before = FileStamp::of_entry(replacement.real_target());
        bool is_started = false;
        std::int64_t unsynced_bytes = 0;
    };

    [[noreturn]] void refuse(const std::string& cause) const {
        throw Error(ErrorKind::Io, name() + ": cannot write: " + cause);
    }

    bool is_main(const fs::path& path) const { return path.lexically_normal() == origin_.lexically_normal(); }

    fs::path path_of(const std::string& key) const {
        if (key.empty()) return origin_;
        require_plain_key(key);
        return old_home_ / path_from_text(key);
    }

    /// A companion keeps the name that the main file knows it by.
    fs::path destination(const fs::path& path) const {
        if (is_main(path)) return target_;
        auto key = key_within(old_home_, path);
        if (!key)
            throw Error(ErrorKind::NotImplemented, path_text(path) + " lies outside the folder, so it is only read");
        // The parts of a split file find each other by the start of their names.
        const std::string old_name = path_text(origin_.filename());
        const std::string new_name = path_text(target_.filename());
        const auto start = part_number_start(old_name);
        if (start && part_number_start(*key) == start && key->starts_with(old_name.substr(0, *start))) {
            const std::string ending = old_name.substr(*start);
            if (!new_name.ends_with(ending))
                refuse("the file is split, so the new name must end in " + ending + " too");
            key->replace(0, *start, new_name.substr(0, new_name.size() - ending.size()));
        }
        return home_ / path_from_text(*key);
    }

    Member& member(const fs::path& path) {
        const fs::path normal = path.lexically_normal();
        removed_.erase(normal);
        if (const auto found = members_.find(normal); found != members_.end()) return found->second;
        return attempt_io(name(), "write", [&]() -> Member& {
            const fs::path place = destination(path);
            if (is_main(path)) return members_.try_emplace(normal, place, name()).first->second;
            const std::string key = key_within(home_, place).value();
            if (is_copy_ && is_same_place(place, path))
                refuse("the copy would share '" + key + "' with the original, and change it; save into another folder");
            if (is_copy_ && (is_same_place(place, target_) ||
                             (!replaceable_.contains(place.lexically_normal()) && platform::status_of(place))))
                refuse("the copy needs the name '" + key + "' too, which is taken; save into another folder");
            make_folders(place.parent_path(), false, [&](const fs::path& made) { made_folders_.push_back(made); });
            return members_.try_emplace(normal, place, name() + ": " + key).first->second;
        });
    }

    const FileWriter& start_empty(const fs::path& path) {
        const std::lock_guard lock(mutex_);
        Member& found = member(path);
        if (std::exchange(found.is_started, true)) found.writer.resize(0);
        return found.writer;
    }

    void do_prepare() override {
        for (auto& [path, one] : members_) {
            if (one.before.size_bytes >= 0) move_time_on(one.replacement.temporary_path(), one.before.modified_ns);
            one.replacement.sync();
            progress().advance(one.unsynced_bytes);
        }
        if (is_copy_) removed_.clear();
        if (members_.size() <= 1 && removed_.empty()) return;
        staging_.emplace(CommitJournal::staging_target(home_));
        std::set<fs::path> folders;
        for (const auto& [path, one] : members_) {
            journal_.steps.push_back({CommitStep::Kind::Replace, key_within(home_, one.destination).value(),
                                      token_of(one.replacement.temporary_path()).value(), one.before});
            folders.insert(one.replacement.real_target().parent_path());
        }
        for (const fs::path& path : removed_)
            journal_.steps.push_back(
                {CommitStep::Kind::Remove, *key_within(home_, path), "", FileStamp::of_entry(path)});
        if (!is_folder_) journal_.subject = path_text(target_.filename());
        for (const fs::path& folder : made_folders_) folders.insert(folder.parent_path());
        for (const fs::path& folder : folders) platform::sync_folder(folder);
        sync_staged(*staging_, progress());
    }

    std::shared_ptr<const File> do_commit() override {
        const auto main = members_.find(origin_.lexically_normal());
        if (!staging_) {
            const auto file = members_.empty() ? nullptr : members_.begin()->second.replacement.commit();
            return main != members_.end() ? file : nullptr;
        }
        auto file = main != members_.end() ? main->second.replacement.open_result() : nullptr;
        commit_staged(journal_, *staging_, [&] {
            unfinished_flag() = true;
            made_folders_.clear();
            for (auto& [path, one] : members_) one.replacement.release();
        });
        unfinished_flag() = false;
        return file;
    }

    const bool is_copy_;
    const fs::path origin_;
    const fs::path target_;
    const bool is_folder_;
    /// The folders that companions are named from, before and after.
    const fs::path old_home_;
    const fs::path home_;
    std::set<fs::path> replaceable_;

    std::mutex mutex_;
    /// Both by the original's path.
    std::map<fs::path, Member> members_;
    std::set<fs::path> removed_;
    std::vector<fs::path> made_folders_;
    std::optional<TemporaryFolder> staging_;
    CommitJournal journal_;
};

}  // namespace

std::unique_ptr<PendingSave> begin_files_save(const fs::path& origin, const fs::path& target, std::string name,
                                              Progress& progress) {
    return std::make_unique<FilesSave>(origin, target, std::move(name), progress);
}

}  // namespace loupe
