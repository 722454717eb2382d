#pragma once

#include "core/formats/formats.h"

namespace loupe {

/// Bare elements, read as OpenOptions::raw says.
Format raw_format();

/// The options that open a file once these changes are saved: a file without a header cannot tell its new shape.
OpenOptions options_after_save(OpenOptions options, const Changes& changes);

}  // namespace loupe
