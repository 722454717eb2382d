#include "core/io/save/staging.h"

#include <algorithm>
#include <vector>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/replacement.h"
#include "core/io/save/places.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

class ReopeningWriter final : public FileWriter {
public:
    explicit ReopeningWriter(fs::path path) : path_(std::move(path)) {}

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const override {
        DirectWriter(path_).write(offset_bytes, bytes);
    }
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        return DirectWriter(path_).read(offset_bytes, bytes);
    }
    std::int64_t size_bytes() const override { return DirectWriter(path_).size_bytes(); }
    void resize(std::int64_t size_bytes) const override { DirectWriter(path_).resize(size_bytes); }
    std::optional<std::int64_t> room_bytes() const override { return DirectWriter(path_).room_bytes(); }

private:
    fs::path path_;
};

}  // namespace

const FileWriter& StagedWriters::add(fs::path path) {
    const std::lock_guard lock(mutex_);
    return *writers_.emplace_back(std::make_unique<ReopeningWriter>(std::move(path)));
}

platform::Handle create_staged(const fs::path& path, const fs::path& model, std::span<const std::byte> content) {
    platform::Handle file = platform::Handle::create(path, false);
    std::error_code unknown;
    if (fs::is_regular_file(fs::symlink_status(model, unknown))) file.adopt_access_of(model);
    file.write(0, content);
    return file;
}

void sync_staged(const TemporaryFolder& staging, Progress& progress) {
    // Each sync waits for the disk, so many cost more than one of everything.
    constexpr std::ptrdiff_t most_single_syncs = 64;
    std::ptrdiff_t count = 0;
    for (fs::recursive_directory_iterator entry(staging.path()), end; entry != end && count <= most_single_syncs;
         ++entry)
        ++count;
    if (count > most_single_syncs && platform::try_sync_volume(staging.lock())) return;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staging.path())) {
        throw_if_stopped(progress.stop());
        if (entry.is_directory()) {
            platform::sync_folder(entry.path());
        } else if (!is_still_at(staging.lock(), entry.path())) {
            platform::Handle::open_for_reading(entry.path()).sync();
        }
    }
    platform::sync_folder(staging.path());
    platform::sync_folder(staging.path().parent_path());
}

void commit_staged(CommitJournal& journal, TemporaryFolder& staging, const std::function<void()>& on_journal) {
    const fs::path root = staging.path().parent_path();
    journal.token = token_of(staging.path()).value();
    const TemporaryFile file(staging.path() / "journal", false);
    const std::string bytes = journal.encode();
    file.handle().write(0, std::as_bytes(std::span(bytes)));
    file.handle().sync();
    journal.check_ready(root);
    try {
        platform::rename_to_new(file.path(), commit_journal_path(root));
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::file_exists) throw;
        throw Error(ErrorKind::Io, "cannot write: another save in this folder is running or unfinished: see " +
                                       path_text(commit_journal_path(root)));
    }
    staging.release();
    on_journal();
    try {
        journal.play(root);
    } catch (const std::system_error&) {
        // There is no way back, and the trouble may have passed.
        journal.play(root);
    }
}

}  // namespace loupe
