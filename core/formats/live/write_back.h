#pragma once

#include "core/edit/snapshot.h"
#include "core/formats/changes.h"
#include "core/formats/live/array_source.h"
#include "core/jobs/progress.h"

namespace loupe::live {

/// Sends the edited elements, which wait for the connection's "commit". The change's values are a Snapshot.
void send_edits(Connection& connection, const Array& array, const StorageChange& change, Progress& progress);

}  // namespace loupe::live
