#pragma once

#include "core/document/document.h"

namespace loupe {

/// Keeps one document's unsaved steps in a file of its own, which only this user can read, and which is locked while
/// this object lives. Safe from several threads. Its calls do I/O.
class RecoveryFile {
public:
    /// The folder is made when it is first needed.
    explicit RecoveryFile(std::filesystem::path folder);
    /// Leaves the file, to be offered at the next start. Call `discard` for edits that the user gives up.
    ~RecoveryFile();

    /// Makes the unsaved steps durable, as a rule by appending the new ones; without any, removes the file. Call it
    /// after changes to the history, and after a save. If it throws, the file still holds an earlier state.
    void update(const Document& document);
    /// Removes the file. Later updates do nothing.
    void discard();

private:
    struct State;
    const std::unique_ptr<State> state_;
};

/// A recovery file whose owner has died.
struct Recoverable {
    std::filesystem::path file;
    /// Empty if the file cannot be read.
    std::filesystem::path document_path;
    std::int64_t step_count = 0;
    /// Since 1970.
    std::int64_t written_ns = 0;
};

/// The newest first.
std::vector<Recoverable> list_recoverable(const std::filesystem::path& folder);

struct Restored {
    std::shared_ptr<Document> document;
    /// What could not be brought back, for the user, or "".
    std::string note;
};

/// Opens the document with its steps, unsaved. Throws Conflict if a file that they rest on has changed, unless
/// `accepts_changes`. The recovery file stays either way: discard it once another holds the steps.
Restored restore(const std::filesystem::path& file, std::shared_ptr<ChunkCache> cache, bool accepts_changes = false);

/// Its steps as a `tensorloupe edit` command, for when they cannot be restored.
std::string recovery_as_command(const std::filesystem::path& file);

/// Removes it, unless its owner lives.
void discard_recovery(const std::filesystem::path& file);

}  // namespace loupe
