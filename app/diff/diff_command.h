#pragma once

#include "app/options.h"

namespace loupe::app {

/// Returns 0 if all pairs are equal, 2 if one could not be read, and otherwise 1.
int run_diff(const Options& options);

}  // namespace loupe::app
