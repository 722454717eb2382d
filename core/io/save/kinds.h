#pragma once

#include "core/io/save/save.h"

/// The kinds of save that save.cpp chooses from. Paths are absolute, and `origin` is empty for an export.
namespace loupe {

/// One file or several, each replaced by a rename. `origin` may be the folder of a model, which is then the target.
std::unique_ptr<PendingSave> begin_files_save(const std::filesystem::path& origin, const std::filesystem::path& target,
                                              std::string name, Progress& progress);

/// A Zarr store, or a folder within one, where it lies.
std::unique_ptr<PendingSave> begin_store_save(const std::filesystem::path& folder, std::string name,
                                              Progress& progress);

/// A whole new folder, which starts as a copy of `origin`.
std::unique_ptr<PendingSave> begin_folder_save(const std::filesystem::path& origin, const std::filesystem::path& target,
                                               std::string name, Progress& progress);

std::unique_ptr<PendingSave> begin_patch_save(std::string name, Progress& progress);

}  // namespace loupe
