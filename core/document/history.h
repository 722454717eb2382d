#pragma once

#include "core/document/edited_container.h"
#include "core/document/loaded_tensor.h"

namespace loupe {

/// A step that was taken. It never changes.
struct StepRecord {
    /// With full names and absolute paths.
    Step step;
    std::string words;
    /// What a statement or a duplicate works on. Its name may be an earlier one.
    std::shared_ptr<const OpenTensor> tensor;
    /// That tensor's name in the file, unless a step added it.
    std::optional<std::string> original_name;
    /// None if it is one step of the tensor's draft.
    Rearrangements rearrangements;
    std::shared_ptr<const LoadedTensor> loaded;
    /// What the document stood on, which the step may go on reading.
    InputPtr input;
};

using StepRecords = std::vector<std::shared_ptr<const StepRecord>>;

/// The steps that are in effect, at one moment.
struct HistoryCopy {
    StepRecords steps;
    /// How many of the first steps the file holds, and how many more it holds that were undone.
    std::int64_t saved_count = 0;
    std::int64_t undone_count = 0;
    /// The file that the first step was taken on.
    std::filesystem::path first_path;
    /// The file as it is saved, and when it was opened.
    InputPtr input;
    std::int64_t opened_ns = 0;
};

/// A list of steps, the present position, and what is saved. It needs a lock from outside.
class History {
public:
    const StepRecords& steps() const { return steps_; }
    std::int64_t present() const { return present_; }
    HistoryPositions positions() const;
    /// Its steps and counts.
    HistoryCopy copy() const;

    /// Drops the steps that redo would take.
    void push(std::shared_ptr<const StepRecord> step);
    /// These only move the position, and return the step that it passes.
    const StepRecord& step_back();
    const StepRecord& step_forward();

    /// Records that the file holds these steps, which were once the ones in effect.
    void mark_saved(StepRecords saved);
    /// Makes the saved steps the only ones.
    void revert();
    /// Returns the old steps, which may take long to let go of.
    StepRecords restart();

private:
    StepRecords steps_;
    StepRecords saved_;
    std::int64_t present_ = 0;
    /// How many first steps the two lists share.
    std::int64_t common_ = 0;
    std::uint64_t revision_ = 0;
};

}  // namespace loupe
