#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/formats/container.h"

namespace loupe::app {

/// The tensors that `stats` or `find` goes through.
struct Subjects {
    /// Why a tensor was passed over, or was read only in part.
    struct Problem {
        std::string cause;
        /// False if it just holds no numbers.
        bool is_failure = true;
    };
    using Work = std::function<void(std::size_t, const Source&, Progress&)>;

    std::string file_name;
    std::vector<Entry> entries;
    /// The view of a tensor, with enums as their integers.
    std::function<SourcePtr(const std::string& name, const std::stop_token&)> open;
    /// One for each entry, once `scan` has run. Its cause is empty if all went well.
    std::vector<Problem> problems;

    /// Calls `work` with the position of each entry, showing one progress for all. An error in one of several tensors
    /// becomes its problem; that of a lone tensor is thrown.
    void scan(std::string_view activity, const Work& work);

    void note_unreadable(std::size_t position, std::int64_t count, const std::string& cause);

    /// Tells of each failure on the standard error, and returns whether there was one.
    bool tell_failures() const;
};

}  // namespace loupe::app
