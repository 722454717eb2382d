#pragma once

#include <memory>
#include <string>

#include "core/edit/overlay.h"
#include "core/jobs/progress.h"

namespace loupe {

/// See Snapshot::check. It takes the edits that the base lacks, and the base if that is a replacement.
void check_steps(const Overlay& edited, Progress& progress);
bool has_unchecked_steps(const Overlay& edited);

/// `values` as the base of a new draft, whose check then takes in the step `name` that made it. That is the steps of
/// `origin`, unless it is null, and reading `values` through if it `may_refuse` some.
SourcePtr make_replacement(SourcePtr values, bool may_refuse, std::shared_ptr<const Overlay> origin, std::string name);

}  // namespace loupe
