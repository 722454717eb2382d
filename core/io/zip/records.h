#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/io/byte_reader.h"
#include "core/io/zip/zip_member.h"

/// The records that an archive is made of.
namespace loupe::zip {

constexpr std::string_view local_signature = "PK\3\4";
constexpr std::string_view entry_signature = "PK\1\2";
constexpr std::string_view descriptor_signature = "PK\7\10";
constexpr std::string_view end_signature = "PK\5\6";
constexpr std::string_view end64_signature = "PK\6\6";
constexpr std::string_view locator_signature = "PK\6\7";

constexpr std::int64_t local_header_bytes = 30;
constexpr std::int64_t local_crc_offset_bytes = 14;
constexpr std::int64_t entry_crc_offset_bytes = 16;
/// A field of 32 bits with this value has its real one in the zip64 extra.
constexpr std::int64_t saturated = 0xffffffff;

constexpr std::uint16_t encrypted_flag = 1;
constexpr std::uint16_t descriptor_flag = 1 << 3;
constexpr std::uint16_t utf8_flag = 1 << 11;

constexpr std::uint16_t zip64_extra = 1;
constexpr std::uint16_t unicode_name_extra = 0x7075;

/// A member's entry in the central directory, with its zip64 values in place. The defaults suit a new member.
struct DirectoryEntry {
    /// Unix, version 4.5.
    std::uint16_t made_by = 0x032d;
    std::uint16_t needed_version = 20;
    std::uint16_t flags = utf8_flag;
    ZipMethod method = ZipMethod::Stored;
    /// 1980-01-01, so that equal content gives an equal file.
    std::uint32_t time = 0x00210000;
    std::uint32_t crc = 0;
    std::int64_t packed_bytes = 0;
    std::int64_t size_bytes = 0;
    std::uint16_t internal_attributes = 0;
    std::uint32_t external_attributes = 0100644U << 16;
    /// As the archive has it, which may count from the end of prepended data.
    std::int64_t header_offset_bytes = 0;
    /// In the archive's own encoding.
    std::string name;
    /// Without the zip64 one.
    std::string extras;
    std::string comment;

    /// Throws BadFile, without the file's name, unless one starts here.
    static DirectoryEntry read(ByteReader& reader);

    std::string utf8_name() const;
    std::string encode() const;
    /// `is_large` gives it a zip64 extra.
    std::string encode_local(std::string_view local_extras, bool is_large) const;
    /// Empty unless the flags ask for one.
    std::string encode_descriptor(bool is_large) const;
};

struct LocalHeader {
    std::uint16_t flags = 0;
    std::uint32_t crc = 0;
    platform::Extent extras;

    /// Throws BadFile unless the member has one, and its data lies within the archive.
    static LocalHeader read(const Bytes& archive, const ZipMember& member);

    std::int64_t data_offset_bytes() const { return extras.offset_bytes + extras.size_bytes; }
};

/// The extras for which `keeps(id, data)` holds. A malformed rest is dropped.
std::string filtered_extras(std::string_view extras, const std::function<bool(std::uint16_t, std::string_view)>& keeps);
std::string encode_extra(std::uint16_t id, std::string_view data);

/// All that follows the directory.
std::string encode_end(platform::Extent directory, std::int64_t member_count, std::string_view comment);

}  // namespace loupe::zip
