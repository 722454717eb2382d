#pragma once

#include <memory>

#include "core/formats/changes.h"
#include "core/formats/hdf5/session.h"
#include "core/jobs/progress.h"
#include "core/source/blocks.h"

namespace loupe::hdf5 {

/// Writes values into the next version of a file. Errors name no file.
class Patcher {
public:
    /// `file` outlives it. Without a session on that, it opens one when first needed: contiguous values change without
    /// the library.
    Patcher(const FileWriter& file, Progress& progress, std::shared_ptr<Session> session = nullptr);

    Session& session();

    /// For a dataset without a read or write obstacle.
    void apply(const std::string& path, const DatasetInfo& info, const StorageChange& change);

    /// Makes a dataset of `values`, which convert to its dtype. It advances the progress by their bytes in that dtype.
    void add(const std::string& path, const NewDataset& dataset, const Source& values, Device device = {});

    /// The file is whole only after this.
    void finish();

private:
    void write_in_place(const DatasetInfo& info, const Source& values, const Region& box);
    void write_chunks(const std::string& path, const DatasetInfo& info, const Source& values,
                      std::span<const std::int64_t> chunks);
    void write_box(const std::string& path, const DatasetInfo& info, const Region& box, const Tensor& values);

    const FileWriter& file_;
    Progress& progress_;
    std::shared_ptr<Session> session_;
};

}  // namespace loupe::hdf5
