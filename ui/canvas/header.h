#pragma once

#include <functional>

#include "ui/models/tab_model.h"

namespace loupe::ui {

/// What stands beside the rows or above the columns: indices, the file's coordinates, or the names of fields.
struct Header {
    /// Null where the view lacks that axis.
    std::function<std::string(std::int64_t index)> label;
    /// Of the longest label, as far as is known.
    int characters = 0;

    static Header of_rows(TabModel& model, bool uses_coordinates);
    static Header of_columns(TabModel& model, bool uses_coordinates);
};

}  // namespace loupe::ui
