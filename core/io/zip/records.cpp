#include "core/io/zip/records.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>

#include "core/tensor/error.h"
#include "core/tensor/utf8.h"

namespace loupe::zip {
namespace {

constexpr std::uint16_t zip64_version = 45;
constexpr std::int64_t most_short_count = 0xffff;

std::string from_code_page_437(std::string_view name) {
    constexpr std::u32string_view upper_half =
        U"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
        U"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
    static_assert(upper_half.size() == 128);
    std::string text;
    for (const unsigned char c : name) append_utf8(text, c < 128 ? c : upper_half[c - 128U]);
    return text;
}

void take_zip64_values(DirectoryEntry& entry, std::string_view data) {
    for (std::int64_t* const value : {&entry.size_bytes, &entry.packed_bytes, &entry.header_offset_bytes}) {
        if (*value != saturated) continue;
        if (data.size() < 8) throw Error(ErrorKind::BadFile, "a zip64 field is too short");
        *value = load_number<std::int64_t>(data.data());
        if (*value < 0) throw Error(ErrorKind::BadFile, "a zip64 field is out of range");
        data.remove_prefix(8);
    }
}

void append_length(std::string& bytes, std::string_view text) {
    if (std::ssize(text) > most_short_count) throw_invalid("a name in a zip archive has at most 65,535 bytes");
    append_number(bytes, static_cast<std::uint16_t>(text.size()));
}

void append_saturating(std::string& bytes, std::int64_t value) {
    append_number(bytes, static_cast<std::uint32_t>(std::min(value, saturated)));
}

/// What the local header and the directory's entry share.
void append_method_and_time(std::string& bytes, const DirectoryEntry& entry, bool is_large) {
    append_number(bytes, is_large ? std::max(entry.needed_version, zip64_version) : entry.needed_version);
    append_number(bytes, entry.flags);
    append_number(bytes, entry.method);
    append_number(bytes, entry.time);
}

}  // namespace

DirectoryEntry DirectoryEntry::read(ByteReader& reader) {
    if (reader.take(4) != entry_signature) throw Error(ErrorKind::BadFile, "an entry has no signature");
    DirectoryEntry entry;
    entry.made_by = reader.number<std::uint16_t>();
    entry.needed_version = reader.number<std::uint16_t>();
    entry.flags = reader.number<std::uint16_t>();
    entry.method = reader.number<ZipMethod>();
    entry.time = reader.number<std::uint32_t>();
    entry.crc = reader.number<std::uint32_t>();
    entry.packed_bytes = reader.number<std::uint32_t>();
    entry.size_bytes = reader.number<std::uint32_t>();
    const auto name_bytes = reader.number<std::uint16_t>();
    const auto extras_bytes = reader.number<std::uint16_t>();
    const auto comment_bytes = reader.number<std::uint16_t>();
    reader.take(2);  // The disk.
    entry.internal_attributes = reader.number<std::uint16_t>();
    entry.external_attributes = reader.number<std::uint32_t>();
    entry.header_offset_bytes = reader.number<std::uint32_t>();
    entry.name = reader.take(name_bytes);
    entry.extras = filtered_extras(reader.take(extras_bytes), [&](std::uint16_t id, std::string_view data) {
        if (id == zip64_extra) take_zip64_values(entry, data);
        return id != zip64_extra;
    });
    entry.comment = reader.take(comment_bytes);
    return entry;
}

std::string DirectoryEntry::utf8_name() const {
    std::string_view best = name;
    filtered_extras(extras, [&](std::uint16_t id, std::string_view data) {
        // The checksum tells whether the member was renamed by a tool that does not know this extra.
        if (id == unicode_name_extra && data.size() > 5 &&
            load_number<std::uint32_t>(&data[1]) == libdeflate_crc32(0, name.data(), name.size())) {
            best = data.substr(5);
        }
        return false;
    });
    // Many tools write UTF-8 without setting its flag.
    return is_utf8(best) ? std::string(best) : from_code_page_437(best);
}

std::string DirectoryEntry::encode() const {
    std::string large_values;
    for (const std::int64_t value : {size_bytes, packed_bytes, header_offset_bytes}) {
        if (value >= saturated) append_number(large_values, value);
    }
    const std::string all_extras = (large_values.empty() ? "" : encode_extra(zip64_extra, large_values)) + extras;
    std::string bytes(entry_signature);
    append_number(bytes, made_by);
    append_method_and_time(bytes, *this, !large_values.empty());
    append_number(bytes, crc);
    append_saturating(bytes, packed_bytes);
    append_saturating(bytes, size_bytes);
    for (const std::string* const text : {&name, &all_extras, &comment}) append_length(bytes, *text);
    append_number<std::uint16_t>(bytes, 0);
    append_number(bytes, internal_attributes);
    append_number(bytes, external_attributes);
    append_saturating(bytes, header_offset_bytes);
    return bytes + name + all_extras + comment;
}

std::string DirectoryEntry::encode_local(std::string_view local_extras, bool is_large) const {
    const bool is_deferred = (flags & descriptor_flag) != 0;
    std::string sizes;
    for (const std::int64_t value : {size_bytes, packed_bytes}) append_number(sizes, is_deferred ? 0 : value);
    const std::string all_extras = (is_large ? encode_extra(zip64_extra, sizes) : "").append(local_extras);
    std::string bytes(local_signature);
    append_method_and_time(bytes, *this, is_large);
    append_number(bytes, is_deferred ? 0 : crc);
    for (const std::int64_t value : {packed_bytes, size_bytes}) {
        append_saturating(bytes, is_large ? saturated : is_deferred ? 0 : value);
    }
    append_length(bytes, name);
    append_length(bytes, all_extras);
    return bytes + name + all_extras;
}

std::string DirectoryEntry::encode_descriptor(bool is_large) const {
    if ((flags & descriptor_flag) == 0) return "";
    std::string bytes(descriptor_signature);
    append_number(bytes, crc);
    for (const std::int64_t value : {packed_bytes, size_bytes}) {
        is_large ? append_number(bytes, value) : append_saturating(bytes, value);
    }
    return bytes;
}

LocalHeader LocalHeader::read(const Bytes& archive, const ZipMember& member) {
    const std::string bytes = archive.read_text({member.header_offset_bytes, local_header_bytes});
    if (!bytes.starts_with(local_signature)) {
        throw Error(ErrorKind::BadFile,
                    fmt::format("{}: the zip member '{}' is damaged: it has no header", archive.name(), member.name));
    }
    const LocalHeader header{
        .flags = load_number<std::uint16_t>(&bytes[6]),
        .crc = load_number<std::uint32_t>(&bytes[local_crc_offset_bytes]),
        .extras = {member.header_offset_bytes + local_header_bytes + load_number<std::uint16_t>(&bytes[26]),
                   load_number<std::uint16_t>(&bytes[28])}};
    archive.require({header.data_offset_bytes(), member.packed_bytes});
    return header;
}

std::string filtered_extras(std::string_view extras,
                            const std::function<bool(std::uint16_t, std::string_view)>& keeps) {
    std::string kept;
    while (extras.size() >= 4) {
        const std::size_t size_bytes = load_number<std::uint16_t>(&extras[2]);
        if (size_bytes > extras.size() - 4) break;
        if (keeps(load_number<std::uint16_t>(extras.data()), extras.substr(4, size_bytes))) {
            kept += extras.substr(0, 4 + size_bytes);
        }
        extras.remove_prefix(4 + size_bytes);
    }
    return kept;
}

std::string encode_extra(std::uint16_t id, std::string_view data) {
    std::string bytes;
    append_number(bytes, id);
    append_length(bytes, data);
    return bytes.append(data);
}

std::string encode_end(platform::Extent directory, std::int64_t member_count, std::string_view comment) {
    const std::int64_t end_bytes = directory.offset_bytes + directory.size_bytes;
    std::string bytes;
    if (member_count >= most_short_count || end_bytes >= saturated) {
        bytes = end64_signature;
        append_number<std::int64_t>(bytes, 44);
        append_number(bytes, zip64_version);
        append_number(bytes, zip64_version);
        append_number<std::int64_t>(bytes, 0);  // Two disk numbers.
        for (const std::int64_t value : {member_count, member_count, directory.size_bytes, directory.offset_bytes}) {
            append_number(bytes, value);
        }
        bytes += locator_signature;
        append_number<std::uint32_t>(bytes, 0);
        append_number(bytes, end_bytes);
        append_number<std::uint32_t>(bytes, 1);
    }
    const auto short_count = static_cast<std::uint16_t>(std::min(member_count, most_short_count));
    bytes += end_signature;
    append_number<std::uint32_t>(bytes, 0);
    append_number(bytes, short_count);
    append_number(bytes, short_count);
    append_saturating(bytes, directory.size_bytes);
    append_saturating(bytes, directory.offset_bytes);
    append_length(bytes, comment);
    return bytes.append(comment);
}

}  // namespace loupe::zip
