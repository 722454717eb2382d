#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/io/transaction.h"
#include "core/jobs/progress.h"

namespace loupe {

/// A transaction as its owner sees it. One that is dropped before `commit` has changed nothing, and leaves nothing.
class PendingSave : public Transaction {
public:
    /// Makes one of the document's files part of the result as it is, unless it was amended or rewritten.
    virtual void keep(const File& /*file*/) {}
    /// For a copy of a file with companions: a file beside the target that it may replace, being a companion of the old
    /// target. Any other may belong to a third file.
    virtual void allow_replacing(const std::filesystem::path& /*path*/) {}

    /// Waits until all that was written is on the disk. That is the slow part of `commit`, so a caller that has last
    /// checks to make does it first. Nothing may be written afterwards.
    void prepare();

    /// Throws Cancelled if the progress was cancelled before it took effect. Returns the new file at the target, open
    /// for reading; null if the target is a folder or was not replaced.
    std::shared_ptr<const File> commit();

    /// After `commit` has thrown: whether the save is left half done, under a journal that the next open finishes.
    bool is_unfinished() const { return is_unfinished_; }

protected:
    PendingSave(std::string name, Progress& progress) : name_(std::move(name)), progress_(progress) {}

    virtual void do_prepare() = 0;
    virtual std::shared_ptr<const File> do_commit() = 0;

    const std::string& name() const { return name_; }
    Progress& progress() const { return progress_; }
    bool& unfinished_flag() { return is_unfinished_; }

private:
    std::string name_;
    Progress& progress_;
    bool is_prepared_ = false;
    bool is_unfinished_ = false;
};

// Each of these first finishes an interrupted save of the target, and clears what killed ones left in its folder.
// `name` is how the user knows the target. `progress` outlives the result.

/// For new content. A folder replaces only an empty folder or a Zarr store.
std::unique_ptr<PendingSave> begin_export(const std::filesystem::path& target, bool is_folder, Progress& progress);

/// For the next version of the file or folder at `origin`. With another `target` it is a copy, which leaves the
/// original's files as they are: a folder comes along whole, and the companions of a file through `keep`.
std::unique_ptr<PendingSave> begin_save(const std::filesystem::path& origin, const std::filesystem::path& target,
                                        std::string name, Progress& progress);

/// For changing one file of `origin` where it lies. A Zarr store is saved as usual, which writes as little.
std::unique_ptr<PendingSave> begin_patch(const std::filesystem::path& origin, std::string name, Progress& progress);

/// Makes the file or folder at `path` whole if a save of it was interrupted, and returns what it did, for the user, or
/// "". Throws, saying what to do, if it cannot, or if that save is still running. Without a journal it costs a few
/// system calls.
std::string finish_interrupted_save(const std::filesystem::path& path);

}  // namespace loupe
