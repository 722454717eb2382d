#pragma once

#include <cstdint>
#include <string>

namespace loupe {

/// An archive may name other methods too.
enum class ZipMethod : std::uint16_t { Stored = 0, Deflated = 8 };

/// What the central directory says of a member.
struct ZipMember {
    /// Valid UTF-8. That of a folder ends in "/".
    std::string name;
    std::int64_t size_bytes = 0;
    /// What it takes in the archive.
    std::int64_t packed_bytes = 0;
    /// Of its local header and of its entry in the directory, from the start of the file.
    std::int64_t header_offset_bytes = 0;
    std::int64_t entry_offset_bytes = 0;
    /// PyTorch can be told to write 0 throughout, so 0 is never checked.
    std::uint32_t crc = 0;
    ZipMethod method = ZipMethod::Stored;
    bool is_encrypted = false;

    bool is_folder() const { return name.ends_with('/'); }
    bool is_stored() const { return method == ZipMethod::Stored; }
    /// Why it cannot be read, such as its encryption or its method; empty if it can.
    std::string obstacle() const;
};

}  // namespace loupe
