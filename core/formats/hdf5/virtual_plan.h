#pragma once

#include "core/formats/hdf5/sources.h"
#include "core/formats/hdf5/virtual_source.h"

namespace loupe::hdf5 {

struct VirtualPlan {
    /// An unlimited axis is as long as the sources make it now.
    Shape shape;
    std::vector<VirtualPart> parts;
    /// Of missing sources.
    std::string warning;
};

/// Gives the dataset at a path in a file. Its source is null if it is missing.
using SourceOpener = std::function<Values(const std::string& file, const std::string& path)>;

VirtualPlan plan_virtual(const DatasetInfo& info, const std::vector<Mapping>& mappings, const SourceOpener& open);

}  // namespace loupe::hdf5
