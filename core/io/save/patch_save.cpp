#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/replacement.h"
#include "core/io/save/file_time.h"
#include "core/io/save/kinds.h"
#include "core/io/save/patch_writer.h"
#include "core/io/save/places.h"
#include "core/io/save/temporary.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// The journal gets its name only once it is whole and synced, and the file is written only after that.
class PatchSave final : public PendingSave {
public:
    PatchSave(std::string name, Progress& progress) : PendingSave(std::move(name), progress) {}

    const FileWriter& amend(const File& file) override {
        const std::lock_guard lock(mutex_);
        return attempt_io(name(), "write", [&]() -> const FileWriter& {
            if (!writer_) start(file);
            if (!file.handle().status().is_same_file(before_)) refuse("the changes lie in several files");
            return *writer_;
        });
    }

    const FileWriter& rewrite(const File& /*file*/) override { refuse("these changes need the file written anew"); }
    const FileWriter& create(const std::string& /*key*/) override { refuse(other_files); }
    void put(const std::string& /*key*/, std::span<const std::byte> /*content*/) override { refuse(other_files); }
    void remove(const std::string& /*key*/) override { refuse(other_files); }
    void move(const std::string& /*from_key*/, const std::string& /*to_key*/) override { refuse(other_files); }

private:
    static constexpr const char* other_files = "these changes concern other files too";

    [[noreturn]] void refuse(const std::string& cause) const {
        throw Error(ErrorKind::NotImplemented,
                    name() + ": cannot patch in place: " + cause + "; save without patching");
    }

    void require_unchanged() const {
        if (file_->status() != before_ || platform::status_of(path_) != before_)
            throw Error(ErrorKind::Conflict, name() + ": another program changed the file; open it again");
    }

    void start(const File& file) {
        path_ = follow_links(file.path());
        before_ = file.handle().status();
        if (platform::is_read_only(path_))
            throw Error(ErrorKind::Io, name() + ": cannot write: the file is read-only; save under another name");
        file_.emplace(platform::Handle::open_for_writing(path_));
        require_unchanged();
        // HDF5 takes this lock too, and another name of the file would have another journal.
        const platform::Lock lock = platform::try_lock(*file_);
        if (lock == platform::Lock::Busy) refuse("another program has the file locked");
        if (lock == platform::Lock::Unsupported) refuse("this disk has no locks");
        clear_litter_beside(file.path());
        attempt_io(name(), "create a file in its folder", [&] { temporary_.emplace(path_, true); });
        writer_.emplace(*file_, temporary_->handle(), temporary_->path());
    }

    void do_prepare() override {
        if (!writer_) return;
        journal_ = writer_->finish();
        records_.emplace(temporary_->path(), "the journal", platform::Handle::open_for_reading(temporary_->path()));
        journal_.for_each_page(*records_, [&](const PatchJournal::Page& page) {
            if (std::min(page.offset_bytes + PatchJournal::page_bytes, journal_.new_size_bytes) > size_limit_bytes_)
                throw std::system_error(make_error_code(std::errc::file_too_large));
        });
        require_room(path_, journal_.new_size_bytes - journal_.old_size_bytes, name());
        // The journal lies on the same disk, so from here on a write to the file shows in its time.
        move_time_on(temporary_->path(), before_.modified_ns);
        temporary_->handle().sync();
    }

    std::shared_ptr<const File> do_commit() override {
        if (!writer_ || (journal_.page_count == 0 && journal_.new_size_bytes == journal_.old_size_bytes))
            return nullptr;
        require_unchanged();
        const fs::path journal_path = patch_journal_path(path_);
        platform::rename_to_new(temporary_->path(), journal_path);
        const auto remove_journal = [&] {
            platform::remove_entry(journal_path);
            platform::sync_folder(path_.parent_path());
        };
        try {
            platform::sync_folder(path_.parent_path());
            journal_.play(*records_, *file_, true);
        } catch (const std::exception&) {
            if (roll_back()) ignoring_refusal(remove_journal);
            throw;
        }
        ignoring_refusal(remove_journal);
        return nullptr;
    }

    bool roll_back() {
        try {
            journal_.play(*records_, *file_, false);
        } catch (const std::exception&) {
            unfinished_flag() = file_->status() != before_;
            return false;
        }
        // The document, and its recovery file, still stand on this very file.
        ignoring_refusal([&] { platform::set_modified(*file_, before_.modified_ns); });
        return true;
    }

    const std::int64_t size_limit_bytes_ = platform::file_size_limit_bytes();
    std::mutex mutex_;
    fs::path path_;
    platform::FileStatus before_;
    std::optional<platform::Handle> file_;
    /// Its handle keeps the journal locked under either name.
    std::optional<TemporaryFile> temporary_;
    std::optional<PatchWriter> writer_;
    PatchJournal journal_;
    std::optional<File> records_;
};

}  // namespace

std::unique_ptr<PendingSave> begin_patch_save(std::string name, Progress& progress) {
    return std::make_unique<PatchSave>(std::move(name), progress);
}

}  // namespace loupe
