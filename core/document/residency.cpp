#include "core/document/residency.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/formats/text.h"
#include "core/source/memory_source.h"
#include "core/source/upload.h"
#include "core/tensor/backend.h"

namespace loupe {
namespace {

using Place = Placement::Place;

/// People share their GPUs with training jobs.
constexpr std::int64_t auto_share_divisor = 4;
constexpr const char* cpu_was_chosen = "the program was started with --device cpu";

/// A sparse storage may have more bytes than 64 bits count; it is too large either way.
std::int64_t size_bytes_of(const Draft& draft) {
    const auto snapshot = draft.snapshot();
    const std::int64_t item_bytes = snapshot->dtype().item_bytes();
    return std::min(snapshot->shape().num_elements(), std::numeric_limits<std::int64_t>::max() / item_bytes) *
           item_bytes;
}

std::string bytes_text(std::int64_t size_bytes) {
    return size_text(static_cast<double>(size_bytes));
}

std::string obstacle_for(const Draft& draft) {
    return DeviceCopy::obstacle_for(draft.snapshot()->dtype());
}

void require_no_obstacle(const Draft& draft) {
    if (const std::string obstacle = obstacle_for(draft); !obstacle.empty())
        throw Error(ErrorKind::NotImplemented, obstacle);
}

/// Whichever thread drops the last reference, `disposal` frees the copy.
std::shared_ptr<const DeviceCopy> freed_by(std::shared_ptr<JobQueue> disposal, std::shared_ptr<const DeviceCopy> copy) {
    const DeviceCopy* const address = copy.get();
    return {address, [disposal = std::move(disposal), copy = std::move(copy)](const DeviceCopy*) mutable {
                disposal->submit(Priority::Bulk, [last = std::move(copy)](Progress&) {});
            }};
}

}  // namespace

/// Residences may outlive this class, so they call it through this.
struct Residency::Listener {
    std::mutex mutex;
    std::function<void()> changed;

    void notify() {
        const std::lock_guard lock(mutex);
        if (changed) changed();
    }
};

/// One load at a time, so that each sees how much memory the others have left.
class Residency::Turn {
public:
    Turn(Residency& owner, const std::stop_token& stop) : owner_(owner) {
        std::unique_lock lock(owner_.mutex_);
        owner_.turn_ended_.wait(lock, stop, [this] { return !owner_.is_loading_; });
        throw_if_stopped(stop);
        owner_.is_loading_ = true;
    }
    ~Turn() {
        const std::lock_guard lock(owner_.mutex_);
        owner_.is_loading_ = false;
        owner_.turn_ended_.notify_all();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

private:
    Residency& owner_;
};

Residency::Residency(DeviceChoice choice, GpuAccess access, std::int64_t smallest_auto_bytes)
    : choice_(choice),
      access_(std::move(access)),
      smallest_auto_bytes_(smallest_auto_bytes),
      listener_(std::make_shared<Listener>()),
      disposal_(std::make_shared<JobQueue>(1)) {
    if (choice.kind == DeviceChoice::Kind::Cpu) survey_ = {.reason = cpu_was_chosen};
}

Residency::~Residency() {
    on_change(nullptr);
}

void Residency::on_change(std::function<void()> changed) {
    const std::lock_guard lock(listener_->mutex);
    listener_->changed = std::move(changed);
}

Placement Residency::placement(const Draft& draft) const {
    Placement now = draft.residence()->placement();
    if (now.place != Place::Cpu || !now.reason.empty()) return now;
    const auto known = known_survey();
    now.reason = known && known->gpus.empty() ? known->reason : obstacle_for(draft);
    if (now.reason.empty() && choice_.kind == DeviceChoice::Kind::Auto && size_bytes_of(draft) < smallest_auto_bytes_) {
        now.reason = "it is smaller than " + bytes_text(smallest_auto_bytes_);
    }
    return now;
}

std::optional<GpuSurvey> Residency::known_survey() const {
    const std::lock_guard lock(mutex_);
    return survey_;
}

bool Residency::wants_load(const Draft& draft) const {
    if (choice_.kind == DeviceChoice::Kind::Cpu || !draft.residence()->is_undecided() || !obstacle_for(draft).empty())
        return false;
    return choice_.kind == DeviceChoice::Kind::Cuda || size_bytes_of(draft) >= smallest_auto_bytes_;
}

GpuSurvey Residency::survey() {
    if (auto known = known_survey()) return *std::move(known);
    GpuSurvey found = access_.survey();
    {
        const std::lock_guard lock(mutex_);
        survey_ = found;
    }
    listener_->notify();
    return found;
}

void Residency::load(const Draft& draft, Progress& progress, std::optional<int> index) {
    require_no_obstacle(draft);
    const Turn turn(*this, progress.stop());
    // What the user asks for is never evicted.
    std::erase_if(auto_copies_, [&](const AutoCopy& copy) { return copy.residence.lock() == draft.residence(); });
    const Placement now = draft.residence()->placement();
    if (now.place == Place::Gpu && (!index || now.device_name == GpuInfo{*index}.name())) return;
    attempt(draft, progress, [&] { copy_to(open(index), draft, progress); });
}

void Residency::load_if_wanted(const Draft& draft, Progress& progress) {
    if (!wants_load(draft)) return;
    if (choice_.kind == DeviceChoice::Kind::Cuda) return load(draft, progress);
    try {
        const Turn turn(*this, progress.stop());
        if (wants_load(draft)) attempt(draft, progress, [&] { decide(draft, progress); });
    } catch (const Error&) {
        // The placement says why, and the CPU carries on.
    }
}

void Residency::release(const Draft& draft) {
    draft.residence()->release();
    disposal_->wait_until_idle();
}

void Residency::attempt(const Draft& draft, Progress& progress, const std::function<void()>& work) {
    draft.residence()->begin(progress, [listener = listener_] { listener->notify(); });
    try {
        work();
    } catch (...) {
        const Error error = Error::from(std::current_exception());
        const bool was_cancelled = error.kind() == ErrorKind::Cancelled;
        draft.residence()->give_up(was_cancelled ? "loading was cancelled" : error.what(), !was_cancelled);
        throw Error(error);
    }
}

void Residency::decide(const Draft& draft, Progress& progress) {
    const GpuSurvey found = survey();
    if (found.gpus.empty()) return draft.residence()->give_up(found.reason, false);
    const GpuInfo& gpu = found.gpus.front();
    const std::int64_t size_bytes = size_bytes_of(draft);
    const auto decline = [&](std::int64_t room_bytes, std::string_view which, std::int64_t opening_bytes = 0) {
        const std::string opening = opening_bytes > 0 ? ", with " + bytes_text(opening_bytes) + " to start CUDA," : "";
        draft.residence()->give_up(
            fmt::format("its {}{} are more than a quarter of the {} {} on {}", bytes_text(size_bytes), opening,
                        bytes_text(room_bytes), which, gpu.name()),
            false);
    };
    if (size_bytes > gpu.total_bytes / auto_share_divisor) return decline(gpu.total_bytes, "of memory");

    std::int64_t held_bytes = 0;
    std::erase_if(auto_copies_, [](const AutoCopy& copy) {
        const auto residence = copy.residence.lock();
        return !residence || residence->placement().place != Place::Gpu;
    });
    for (const AutoCopy& copy : auto_copies_) held_bytes += copy.size_bytes;
    disposal_->wait_until_idle();

    // Opening a GPU takes memory for good, which a job that runs there may be about to need.
    const GpuOccupancy before = access_.occupancy(gpu.index);
    if (!before.is_shareable) {
        return draft.residence()->give_up("the compute mode of " + gpu.name() + " does not let programs share it",
                                          false);
    }
    if (before.free_bytes &&
        size_bytes + before.opening_bytes > (*before.free_bytes + held_bytes) / auto_share_divisor) {
        return decline(*before.free_bytes + held_bytes, "free", before.opening_bytes);
    }

    const Device device = open(gpu.index);
    const std::int64_t room_bytes = device.backend().free_bytes() + held_bytes;
    if (size_bytes > room_bytes / auto_share_divisor) return decline(room_bytes, "free");

    throw_if_stopped(progress.stop());
    for (; held_bytes + size_bytes > room_bytes / auto_share_divisor; auto_copies_.pop_front()) {
        if (const auto oldest = auto_copies_.front().residence.lock()) oldest->evict();
        held_bytes -= auto_copies_.front().size_bytes;
    }
    copy_to(device, draft, progress);
    auto_copies_.push_back({draft.residence(), size_bytes});
}

Device Residency::open(std::optional<int> index) {
    if (const GpuSurvey found = survey(); found.gpus.empty()) throw Error(ErrorKind::Device, found.reason);
    return access_.open_chosen(index ? index : choice_.index);
}

void Residency::copy_to(Device device, const Draft& draft, Progress& progress) {
    draft.residence()->show_loading(device);
    disposal_->wait_until_idle();
    const std::int64_t size_bytes = size_bytes_of(draft);
    if (const std::int64_t free_bytes = device.backend().free_bytes(); size_bytes > free_bytes) {
        throw Error(ErrorKind::OutOfMemory, fmt::format("the tensor needs {}, and {} has {} free",
                                                        bytes_text(size_bytes), device.name(), bytes_text(free_bytes)));
    }
    Draft::Saved saved = draft.saved();
    SourcePtr values = std::make_shared<MemorySource>(upload(*saved.values, device, progress));
    auto copy = std::make_shared<DeviceCopy>(device, std::move(values), std::move(saved.edits));
    draft.residence()->settle(freed_by(disposal_, std::move(copy)), choice_.kind == DeviceChoice::Kind::Cuda
                                                                        ? Residence::OnFailure::Throw
                                                                        : Residence::OnFailure::UseCpu);
}

void stream_through(Device device, const Draft& draft) {
    require_no_obstacle(draft);
    Draft::Saved saved = draft.saved();
    draft.residence()->settle(
        std::make_shared<DeviceCopy>(device, uploaded_on_demand(std::move(saved.values)), std::move(saved.edits)),
        Residence::OnFailure::Throw);
}

}  // namespace loupe
