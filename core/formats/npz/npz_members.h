#pragma once

#include <optional>

#include "core/formats/container.h"
#include "core/formats/npy/npy_header.h"
#include "core/io/zip/zip_archive.h"

namespace loupe {

constexpr std::string_view npz_suffix = ".npy";

/// The members of an archive as NumPy sees them: arrays, and other files as their bytes.
class NpzMembers {
public:
    explicit NpzMembers(ZipArchivePtr archive) : archive_(std::move(archive)) {}

    const ZipArchive& archive() const { return *archive_; }
    const std::string& file_name() const { return archive_->bytes()->name(); }

    /// Without ".npy", unless another member has that name.
    std::string name_of(const ZipMember& member) const;
    /// By that name. Null for a folder, and if there is none.
    const ZipMember* find(const std::string& name) const;
    /// Throws NotFound if there is none.
    const ZipMember& at(const std::string& name) const;

    /// Nothing for a member that is no array.
    std::optional<NpyHeader> header_of(const ZipMember& member) const;
    Entry entry_of(const ZipMember& member) const;
    StoredTensor open(const ZipMember& member) const;

private:
    /// A short text as one string, as NumPy gives it, and anything else as a vector of bytes.
    NpyHeader header_for_other_file(const ZipMember& member) const;

    ZipArchivePtr archive_;
};

}  // namespace loupe
