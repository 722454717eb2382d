#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// That of an input with a `live()` session.
const Format& live_format();

namespace live {

/// Puts edited values into the arrays of such an input's container. Nothing changes before all have reached Python,
/// and then it calls `committing`; an error after that may leave some of them made.
void write_back(const Container& container, const Changes& changes, Progress& progress,
                const std::function<void()>& committing);

}  // namespace live
}  // namespace loupe
