#pragma once

#include <map>
#include <mutex>

#include "core/document/document.h"

namespace loupe {

/// Notices what other programs do to an input. Safe from several threads.
class DiskWatch {
public:
    explicit DiskWatch(InputPtr input);

    /// From now on it also watches this tensor's metadata, if that lies in files of its own.
    void add_tensor(const std::string& name);

    DiskState state() const;

private:
    const InputPtr input_;
    mutable std::mutex mutex_;
    std::map<std::filesystem::path, std::optional<platform::FileStatus>> metadata_;
};

/// Whether the path, or where its links lead, is part of a repository that `huggingface_hub` has downloaded.
bool is_in_hugging_face_cache(const std::filesystem::path& path);

}  // namespace loupe
