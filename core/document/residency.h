#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "core/document/gpus.h"
#include "core/edit/draft.h"
#include "core/jobs/job_queue.h"

namespace loupe {

/// Decides which storages live on a GPU, and moves them. Safe from several threads.
///
/// Moving a storage changes no value and makes no new snapshot: every source over the draft, old or new, reads from
/// wherever the storage is at that moment, so tiles stay valid. A copy lasts until it is released, or the draft and
/// its snapshots are gone. Any thread may drop those, as the memory is freed on a thread of this class.
///
/// If the device fails under a read, the copy is dropped, the placement says why, and later reads use the CPU. Under
/// `auto` that read does too; under `cuda` it throws. No edit is lost either way.
///
/// A window
/// - shows `placement(draft)` for the current tab, again after each `on_change`, and polls it while it is loading;
/// - once the user works in a tab, and never before its first picture, runs `load_if_wanted` as a Bulk job if
///   `wants_load`. It keeps that job alive until it ends: a load that was cancelled is not tried again;
/// - runs `survey` as a job when its menu opens, unless there is a `known_survey`;
/// - runs `load` and `release` as jobs for those two actions. `release` also cancels a load.
class Residency {
public:
    static constexpr std::int64_t default_smallest_auto_bytes = std::int64_t{64} << 20;

    /// Does not start CUDA.
    Residency(DeviceChoice choice, GpuAccess access, std::int64_t smallest_auto_bytes = default_smallest_auto_bytes);
    ~Residency();

    // These make no CUDA call and wait for no work, so the window's thread may call them.

    DeviceChoice choice() const { return choice_; }
    /// For OpenOptions. Null under `cpu`.
    GpuMemoryOpener memory_opener() const {
        return choice_.kind == DeviceChoice::Kind::Cpu ? nullptr : access_.open_memory;
    }
    /// `changed` is called on a background thread after a placement or the known survey has changed, and should only
    /// post an event. Once this returns, the earlier function is not running and is never called again.
    void on_change(std::function<void()> changed);
    Placement placement(const Draft& draft) const;
    /// Nothing until `survey` or a load has looked.
    std::optional<GpuSurvey> known_survey() const;
    /// Whether `load_if_wanted` would try: the storage is large enough for `auto`, or the choice is `cuda`, and it has
    /// not been tried or released before.
    bool wants_load(const Draft& draft) const;

    // These block, so they belong in a job. Loads take turns.

    /// Under `cpu` it finds none, and does not start CUDA.
    GpuSurvey survey();
    /// Onto the GPU with that index, or else the chosen one. Throws the reason, which the placement also shows.
    void load(const Draft& draft, Progress& progress, std::optional<int> index = std::nullopt);
    /// Under `auto`, loads the storage if it fits a quarter of the GPU's free memory. All that was loaded this way
    /// shares that quarter, and the oldest makes room. The outcome shows in the placement, and only `cuda` throws it.
    void load_if_wanted(const Draft& draft, Progress& progress);
    void release(const Draft& draft);

private:
    class Turn;
    struct Listener;
    struct AutoCopy {
        std::weak_ptr<Residence> residence;
        std::int64_t size_bytes;
    };

    void attempt(const Draft& draft, Progress& progress, const std::function<void()>& work);
    void decide(const Draft& draft, Progress& progress);
    Device open(std::optional<int> index);
    void copy_to(Device device, const Draft& draft, Progress& progress);

    const DeviceChoice choice_;
    const GpuAccess access_;
    const std::int64_t smallest_auto_bytes_;
    const std::shared_ptr<Listener> listener_;
    /// Frees the copies.
    const std::shared_ptr<JobQueue> disposal_;

    mutable std::mutex mutex_;
    std::optional<GpuSurvey> survey_;
    bool is_loading_ = false;
    std::condition_variable_any turn_ended_;
    /// The oldest first. Only the load whose turn it is uses this.
    std::deque<AutoCopy> auto_copies_;
};

/// Makes every read of `draft` run on `device` without a copy there, as suits work that reads each value once: a read
/// uploads just what it needs, so the storage may be of any size. A failure of the device is thrown.
void stream_through(Device device, const Draft& draft);

}  // namespace loupe
