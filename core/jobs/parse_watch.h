#pragma once

#include <cstdint>

#include "core/jobs/progress.h"

namespace loupe {

/// Lets the user follow and cancel the opening of a format that has to be read through, such as a text table.
/// While it lives, what the parsers on this thread report goes to `progress`.
class ParseWatch {
public:
    ParseWatch(Progress& progress, std::int64_t file_bytes);
    ~ParseWatch();
    ParseWatch(const ParseWatch&) = delete;
    ParseWatch& operator=(const ParseWatch&) = delete;

    /// For a parser that has come this far. It throws Cancelled if it is watched and should stop.
    static void reach(std::int64_t offset_bytes);

private:
    Progress& progress_;
    const std::int64_t file_bytes_;
    std::int64_t reached_bytes_ = 0;
    ParseWatch* outer_;
};

}  // namespace loupe
