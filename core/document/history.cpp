#include "core/document/history.h"

#include <algorithm>
#include <utility>

namespace loupe {

HistoryPositions History::positions() const {
    return {std::ssize(steps_), present_, common_ == std::ssize(saved_) ? std::optional(common_) : std::nullopt,
            revision_};
}

HistoryCopy History::copy() const {
    const std::int64_t saved_count = std::min(common_, present_);
    return {{steps_.begin(), steps_.begin() + present_}, saved_count, std::ssize(saved_) - saved_count};
}

void History::push(std::shared_ptr<const StepRecord> step) {
    steps_.resize(static_cast<std::size_t>(present_));
    common_ = std::min(common_, present_);
    steps_.push_back(std::move(step));
    step_forward();
}

const StepRecord& History::step_back() {
    ++revision_;
    return *steps_[--present_];
}

const StepRecord& History::step_forward() {
    ++revision_;
    return *steps_[present_++];
}

void History::mark_saved(StepRecords saved) {
    saved_ = std::move(saved);
    common_ = std::ranges::mismatch(steps_, saved_).in1 - steps_.begin();
    ++revision_;
}

void History::revert() {
    steps_ = saved_;
    present_ = common_ = std::ssize(saved_);
    ++revision_;
}

StepRecords History::restart() {
    StepRecords old = std::exchange(steps_, {});
    old.insert(old.end(), saved_.begin(), saved_.end());
    saved_.clear();
    revert();
    return old;
}

}  // namespace loupe
