#pragma once

#include <memory>
#include <string>

#include "core/formats/hdf5/finder.h"

namespace loupe::hdf5 {

/// A source over a readable dataset whose values are in its own file, by way of the cache.
/// Its errors start with the name of `home` and then `name`.
SourcePtr chunked_source(const Found& dataset, std::shared_ptr<const File> home, std::string name);

}  // namespace loupe::hdf5
