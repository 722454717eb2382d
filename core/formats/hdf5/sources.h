#pragma once

#include "core/formats/hdf5/finder.h"

/// From a dataset to its values, wherever they lie. Errors name no file, but those of the sources do.
namespace loupe::hdf5 {

struct Values {
    SourcePtr source;
    /// As in StoredTensor.
    std::string warning;
};

/// Throws the reason why the dataset cannot be read, if there is one. `name` is for messages.
Values open_values(const Finder& finder, const Found& dataset, const std::string& name);

/// The shape of that source, or why there would be none. It opens no more than it must for that.
Shape shape_to_list(const Finder& finder, const Found& dataset, const std::stop_token& stop);

/// A file of external storage.
std::shared_ptr<const File> storage_file(const Found& dataset, const std::string& named);

}  // namespace loupe::hdf5
