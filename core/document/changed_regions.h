#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "core/edit/snapshot.h"

namespace loupe {

/// As StorageChange::touches, for a snapshot that has passed its check. A mask or arithmetic may leave most of its view
/// as it was, so in a chunked storage this passes over unwritten chunks that keep their fill value, and reads the
/// others under a mask to see whether they differ.
std::function<bool(const Region&)> changed_regions(std::shared_ptr<const Snapshot> snapshot, std::stop_token stop);

}  // namespace loupe
