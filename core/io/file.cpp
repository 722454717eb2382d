#include "core/io/file.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/io_error.h"
#include "core/io/platform_rules.h"

namespace loupe {

std::shared_ptr<const File> File::open(const std::filesystem::path& path) {
    using Type = platform::FileStatus::Type;
    const std::string name = path_text(path);
    if (name.empty()) throw_invalid("the file name is empty");
    const auto check_type = [&](Type type) {
        if (type == Type::Folder) throw Error(ErrorKind::BadFile, name + ": this is a folder, not a file");
        if (type == Type::Special) {
            throw Error(ErrorKind::BadFile, name + ": this is a pipe or a device; save its content to a file first");
        }
    };
    return attempt_io(name, "open", [&] {
        // Merely opening a pipe would disturb the program that waits to write to it.
        if (const auto status = platform::status_of(path)) check_type(status->type);
        auto file = std::make_shared<const File>(path, name, platform::Handle::open_for_reading(path));
        check_type(file->opened_.type);
        return file;
    });
}

File::File(const std::filesystem::path& path, std::string name, platform::Handle handle)
    : name_(std::move(name)), path_(std::filesystem::absolute(path)), handle_(std::move(handle)), opened_(status()) {}

File::File(BytesPtr remote)
    : name_(remote->name()),
      path_(path_from_text(name_)),
      remote_(std::move(remote)),
      opened_{.size_bytes = remote_->size_bytes()} {}

const platform::Handle& File::handle() const {
    if (!handle_) throw Error(ErrorKind::NotImplemented, name_ + ": that needs a local file; download it first");
    return *handle_;
}

void File::prefetch(std::span<const platform::Extent> extents) const {
    remote_ ? remote_->prefetch(extents) : handle().start_reading(extents);
}

void File::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    const platform::Extent extent{offset_bytes, std::ssize(bytes)};
    check_holds(extent, size_bytes());
    if (remote_) return remote_->read(offset_bytes, bytes);
    if (attempt_io(name_, "read", [&] { return handle().read(offset_bytes, bytes); }) < bytes.size()) {
        check_holds(extent, std::min(status().size_bytes, offset_bytes + extent.size_bytes - 1));
    }
}

bool File::try_read_mapped(platform::Extent extent, const std::function<void(const std::byte*)>& use) const {
    check_holds(extent, size_bytes());
    if (remote_) return false;
    // A job that writes its next checkpoint must not fail because the last one is on view.
    std::unique_ptr<const platform::Mapping> passing;
    if constexpr (platform::mapping_blocks_writers) {
        passing = platform::Mapping::create(handle(), size_bytes());
    } else {
        std::call_once(mapped_once_, [this] { mapping_ = platform::Mapping::create(handle(), size_bytes()); });
    }
    const platform::Mapping* const mapping = passing ? passing.get() : mapping_.get();
    if (mapping == nullptr || mapping->is_lost()) return false;
    use(mapping->data() + extent.offset_bytes);
    // Bytes cut from the last page read as zeros without a fault, so the size needs a check of its own.
    check_holds(extent, status().size_bytes);
    if (mapping->is_lost()) {
        throw Error(ErrorKind::BadFile, name_ + ": the file was truncated or became unreadable; open it again");
    }
    return true;
}

bool File::was_written() const {
    // Not by its number, which on FAT changes with its name.
    const platform::FileStatus now = status();
    return now.size_bytes != opened_.size_bytes || now.modified_ns != opened_.modified_ns;
}

bool File::has_changed() const {
    if (remote_) return false;
    if (was_written()) return true;
    const auto at_path = attempt_io(name_, "inspect", [&] { return platform::status_of(path_); });
    return at_path && !at_path->is_same_file(status());
}

platform::FileStatus File::status() const {
    return remote_ ? opened_ : attempt_io(name_, "inspect", [&] { return handle().status(); });
}

void File::check_holds(platform::Extent extent, std::int64_t file_bytes) const {
    if (extent.offset_bytes >= 0 && extent.size_bytes <= file_bytes - extent.offset_bytes) return;
    if (file_bytes < size_bytes()) {
        throw Error(ErrorKind::BadFile, name_ + ": the file was truncated by another program; open it again");
    }
    throw Error(ErrorKind::BadFile,
                fmt::format("{}: the file is truncated: it has {} bytes, but {} are needed at offset {}", name_,
                            file_bytes, extent.size_bytes, extent.offset_bytes));
}

}  // namespace loupe
