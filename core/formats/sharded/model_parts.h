#pragma once

#include <memory>

#include "core/formats/sharded/shard_set.h"

namespace loupe::sharded {

/// The model in a folder. Where it has several parts, such as the subfolders of a pipeline, each is a group.
std::unique_ptr<Model> open_model_folder(const InputPtr& folder);

}  // namespace loupe::sharded
