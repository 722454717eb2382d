#include "core/jobs/parse_watch.h"

#include <algorithm>
#include <utility>

namespace loupe {
namespace {

thread_local ParseWatch* current_watch = nullptr;

}  // namespace

ParseWatch::ParseWatch(Progress& progress, std::int64_t file_bytes)
    : progress_(progress), file_bytes_(file_bytes), outer_(std::exchange(current_watch, this)) {}

ParseWatch::~ParseWatch() {
    current_watch = outer_;
}

void ParseWatch::reach(std::int64_t offset_bytes) {
    ParseWatch* const watch = current_watch;
    if (watch == nullptr) return;
    const std::int64_t step_bytes = std::max<std::int64_t>(offset_bytes - watch->reached_bytes_, 0);
    // The amount of work stays unknown for a format that reports nothing.
    if (watch->reached_bytes_ == 0 && step_bytes > 0) watch->progress_.expect(watch->file_bytes_);
    watch->reached_bytes_ += step_bytes;
    watch->progress_.advance(step_bytes);
}

}  // namespace loupe
