#pragma once

#include <memory>

#include "core/formats/pickle/tree.h"
#include "core/io/file.h"
#include "core/io/zip/zip_archive.h"

namespace loupe::torch {

/// A file with a pickle at its heart.
struct Checkpoint {
    enum class Kind : std::uint8_t { Zip, TorchScript, Legacy, Pickle, Joblib };

    Kind kind = Kind::Pickle;
    /// Null unless the file is an archive.
    ZipArchivePtr archive;
    std::unique_ptr<const pickle::Tree> tree;
    /// Of a plain file, which may hold several in a row.
    std::int64_t pickle_count = 1;

    static bool is_one(const std::shared_ptr<const File>& file);
    static Checkpoint read(const std::shared_ptr<const File>& file);
};

}  // namespace loupe::torch
