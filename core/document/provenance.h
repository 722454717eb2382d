#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/formats/input.h"

namespace loupe {

struct FileVersion {
    std::filesystem::path path;
    std::int64_t size_bytes = 0;
    std::int64_t modified_ns = 0;
};

/// Names exactly what some values were read from, so that a later run can tell whether it is still the same.
struct Provenance {
    std::vector<FileVersion> files;
    /// Of a Zarr store, whose chunks are too many to list: nothing in it was changed after `seen_ns`.
    std::filesystem::path folder;
    std::int64_t seen_ns = 0;

    /// The files that `input` has opened so far, as they were then.
    static Provenance of(const Input& input, std::int64_t seen_ns);

    /// "a.npy has changed", or "" if nothing has. It looks at every file of a folder.
    std::string what_changed() const;
};

/// The folder whose files `input` reads without holding them open; empty if there is none.
std::filesystem::path store_folder(const Input& input);

/// On the clock of file times.
std::int64_t now_ns();

}  // namespace loupe
