#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/gpu_memory.h"
#include "core/io/file.h"
#include "core/tensor/dtype.h"

namespace loupe {

class ChunkCache;
namespace live {
class Session;
}
namespace remote {
class Location;
}

/// Whether it is a URL or a Python program's address, and no path on this machine.
bool is_elsewhere(const std::filesystem::path& address);
/// For messages: a URL lacks its password and its query.
std::string shown_address(const std::filesystem::path& address);

/// How to read a file without a header.
struct RawLayout {
    DType dtype;
    /// One size may be -1. Nothing means one axis, over all that follows the offset.
    std::optional<std::vector<std::int64_t>> shape;
    std::int64_t offset_bytes = 0;
    bool is_fortran_order = false;
    bool is_big_endian = false;
};

struct OpenOptions {
    std::shared_ptr<ChunkCache> cache;
    /// Whether a file may name others outside its own folder. Those are only ever read.
    bool follows_external = false;
    /// With this, the content is not looked at.
    std::optional<RawLayout> raw;
    /// Without it, Python sends what is on a GPU region by region.
    GpuMemoryOpener open_gpu_memory;
};

/// The file or folder that the user opens, here or behind a URL, and the other files that it names; or else the arrays
/// of a Python program. Safe from several threads.
class Input {
public:
    static std::shared_ptr<const Input> open(const std::filesystem::path& path, OpenOptions options);
    static std::shared_ptr<const Input> of(std::shared_ptr<const File> file, OpenOptions options);

    /// Absolute, or an address as it is shown.
    const std::filesystem::path& path() const { return path_; }
    /// What opens the user's file again. It may hold secrets, so it is never shown or stored.
    const std::filesystem::path& address() const;
    /// The path as it was given, for messages.
    const std::string& name() const { return name_; }
    /// Null for a folder.
    const std::shared_ptr<const File>& file() const { return file_; }
    const OpenOptions& options() const;

    // These are null for anything else.
    const remote::Location* remote() const { return remote_.get(); }
    const std::shared_ptr<const live::Session>& live() const;
    bool is_local() const { return !remote_ && !live(); }
    /// Whether reading may take a network or a computation, so that nothing is read unasked but what is on screen.
    bool is_far() const;
    /// `folder()`, for a remote one.
    remote::Location remote_folder() const;

    const std::shared_ptr<ChunkCache>& cache() const { return options().cache; }

    /// The folder itself, or the one that holds the file. Links are not resolved.
    std::filesystem::path folder() const { return file_ ? path_.parent_path() : path_; }

    /// A file that this one names, relative to `folder()`: a shard, external data, the target of a link. It stays open,
    /// and counts among `files()`. Throws NotFound if it is missing, and NotImplemented if it `is_external` and the
    /// user has not agreed to that.
    std::shared_ptr<const Input> companion(const std::string& named_path) const;
    /// Whether a named path leaves the folder that the user opened. Nothing may be written through such a one.
    bool is_external(const std::string& named_path) const;
    /// Whether `companion` has refused one for that reason.
    bool has_refused_external() const;

    /// The file and the companions opened so far, by it or by each other.
    std::vector<std::shared_ptr<const File>> files() const;

    struct Family;
    Input(std::filesystem::path path, std::string name, std::shared_ptr<const File> file,
          std::shared_ptr<Family> family, std::shared_ptr<const remote::Location> location = nullptr);

private:
    std::shared_ptr<const Input> remote_companion(const std::string& named_path, const std::string& shown) const;

    std::filesystem::path path_;
    std::string name_;
    std::shared_ptr<const File> file_;
    std::shared_ptr<Family> family_;
    std::shared_ptr<const remote::Location> remote_;
};

using InputPtr = std::shared_ptr<const Input>;

}  // namespace loupe
