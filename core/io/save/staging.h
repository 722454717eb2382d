#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "core/io/file_writer.h"
#include "core/io/save/commit_journal.h"
#include "core/io/save/temporary.h"
#include "core/jobs/progress.h"

/// Files that wait in a temporary folder. A refusal is thrown as std::system_error.
namespace loupe {

/// Writers that keep their files closed between calls, so that there may be any number. Safe from several threads.
class StagedWriters {
public:
    /// For a file that exists. It lasts as long as this.
    const FileWriter& add(std::filesystem::path path);

private:
    std::mutex mutex_;
    std::deque<std::unique_ptr<const FileWriter>> writers_;
};

/// A new file with this content. It has the permissions of the file `model`, if there is one.
platform::Handle create_staged(const std::filesystem::path& path, const std::filesystem::path& model,
                               std::span<const std::byte> content = {});

/// Makes all that the folder holds durable.
void sync_staged(const TemporaryFolder& staging, Progress& progress);

/// Makes the journal's steps take effect in `root`, all or none. `staging` is synced, and lies there.
/// `on_journal` is called once the journal stands: from then on the staged files belong to it, even if this throws.
void commit_staged(CommitJournal& journal, TemporaryFolder& staging, const std::function<void()>& on_journal);

}  // namespace loupe
