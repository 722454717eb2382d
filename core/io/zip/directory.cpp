#include "core/io/zip/directory.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/io/zip/records.h"
#include "core/tensor/error.h"

namespace loupe::zip {
namespace {

constexpr std::int64_t end_record_bytes = 22;
constexpr std::int64_t locator_bytes = 20;
constexpr std::int64_t end64_record_bytes = 56;
constexpr std::int64_t longest_comment_bytes = 0xffff;
constexpr std::int64_t smallest_entry_bytes = 46;
/// Several million members.
constexpr std::int64_t largest_directory_bytes = std::int64_t{512} << 20;

struct EndRecord {
    std::int64_t offset_bytes = 0;
    /// With all that follows it in the file.
    std::string bytes;

    std::size_t comment_bytes() const { return load_number<std::uint16_t>(&bytes[20]); }
    bool ends_file() const { return bytes.size() == end_record_bytes + comment_bytes(); }
};

/// The last one that ends the file, since a comment may hold the signature. Failing that, the last one of all, since
/// some tools pad the file.
std::optional<EndRecord> find_end_record(const Bytes& archive, std::int64_t searched_bytes) {
    const std::int64_t start_bytes = std::max<std::int64_t>(0, archive.size_bytes() - searched_bytes);
    const std::string tail = archive.read_text({start_bytes, archive.size_bytes() - start_bytes});
    if (std::ssize(tail) < end_record_bytes) return std::nullopt;
    std::optional<std::size_t> best;
    for (std::size_t at = tail.rfind(end_signature, tail.size() - end_record_bytes); at != std::string::npos;
         at = at == 0 ? std::string::npos : tail.rfind(end_signature, at - 1)) {
        const bool ends_file = at + end_record_bytes + load_number<std::uint16_t>(&tail[at + 20]) == tail.size();
        if (ends_file || !best) best = at;
        if (ends_file) break;
    }
    if (!best) return std::nullopt;
    return EndRecord{start_bytes + static_cast<std::int64_t>(*best), tail.substr(*best)};
}

[[noreturn]] void throw_damaged(const Bytes& archive, std::string_view cause) {
    throw Error(ErrorKind::BadFile,
                fmt::format("{}: the directory of the zip archive is damaged: {}", archive.name(), cause));
}

[[noreturn]] void throw_unfinished(const Bytes& archive) {
    throw Error(ErrorKind::BadFile, archive.name() +
                                        ": the zip archive is truncated, as an unfinished download or save is: "
                                        "the directory at its end is missing");
}

struct Placement {
    platform::Extent extent;
    /// What prepended data adds to every offset that the archive states.
    std::int64_t shift_bytes = 0;
};

Placement locate_directory(const Bytes& archive, const EndRecord& end) {
    std::int64_t end_bytes = end.offset_bytes;
    bool is_split = load_number<std::uint32_t>(&end.bytes[4]) != 0;
    platform::Extent stated{load_number<std::uint32_t>(&end.bytes[16]), load_number<std::uint32_t>(&end.bytes[12])};
    if (constexpr std::int64_t both_bytes = end64_record_bytes + locator_bytes; end_bytes >= both_bytes) {
        const std::string both = archive.read_text({end_bytes - both_bytes, both_bytes});
        if (both.starts_with(end64_signature) && both.substr(end64_record_bytes).starts_with(locator_signature)) {
            end_bytes -= both_bytes;
            is_split = load_number<std::uint64_t>(&both[16]) != 0;
            stated = {load_number<std::int64_t>(&both[48]), load_number<std::int64_t>(&both[40])};
        }
    }
    if (is_split) {
        throw Error(ErrorKind::NotImplemented,
                    archive.name() + ": this is one part of a split zip archive; join the parts first");
    }
    if (stated.offset_bytes < 0 || stated.size_bytes < 0 || stated.size_bytes > end_bytes - stated.offset_bytes) {
        throw_damaged(archive, "it does not fit in the file");
    }
    if (stated.size_bytes > largest_directory_bytes) throw_damaged(archive, "it is larger than 512 MiB");
    const std::int64_t start_bytes = end_bytes - stated.size_bytes;
    return {{start_bytes, stated.size_bytes}, start_bytes - stated.offset_bytes};
}

/// It goes by the directory's size, because some writers let the count wrap at 65,536.
std::vector<ZipMember> read_members(const Bytes& archive, const Placement& placement) {
    std::vector<ZipMember> members;
    ByteReader reader(archive, placement.extent.offset_bytes);
    const std::int64_t end_bytes = placement.extent.offset_bytes + placement.extent.size_bytes;
    while (end_bytes - reader.offset_bytes() >= smallest_entry_bytes) {
        const std::int64_t entry_offset_bytes = reader.offset_bytes();
        const DirectoryEntry entry = DirectoryEntry::read(reader);
        members.push_back(
            {.name = entry.utf8_name(),
             .size_bytes = entry.size_bytes,
             .packed_bytes = entry.packed_bytes,
             .header_offset_bytes = std::min(entry.header_offset_bytes, archive.size_bytes()) + placement.shift_bytes,
             .entry_offset_bytes = entry_offset_bytes,
             .crc = entry.crc,
             .method = entry.method,
             .is_encrypted = (entry.flags & encrypted_flag) != 0});
    }
    if (reader.offset_bytes() != end_bytes) throw Error(ErrorKind::BadFile, "its entries do not fill it");
    return members;
}

void index_by_name(Directory& directory) {
    directory.by_name.clear();
    directory.by_name.reserve(directory.members.size());
    for (const ZipMember& member : directory.members) directory.by_name[member.name] = &member;
}

}  // namespace

bool ends_as_archive(const Bytes& bytes) {
    const auto end = find_end_record(bytes, 4096);
    if (!end || !end->ends_file()) return false;
    // Chance alone does not put an entry where the record says.
    const std::int64_t size_bytes = load_number<std::uint32_t>(&end->bytes[12]);
    const auto has = [&](std::int64_t back_bytes, std::string_view signature) {
        return back_bytes <= end->offset_bytes && bytes.read_text({end->offset_bytes - back_bytes, 4}) == signature;
    };
    return has(size_bytes, entry_signature) || has(locator_bytes, locator_signature);
}

std::shared_ptr<const Directory> Directory::read(const Bytes& archive) {
    auto end = find_end_record(archive, end_record_bytes);
    if (!end || !end->ends_file()) end = find_end_record(archive, end_record_bytes + longest_comment_bytes);
    if (!end) throw_unfinished(archive);
    const Placement placement = locate_directory(archive, *end);
    // That record belongs to an archive within this one.
    if (!end->ends_file() && placement.shift_bytes != 0) throw_unfinished(archive);
    auto directory = std::make_shared<Directory>();
    directory->comment = end->bytes.substr(end_record_bytes, end->comment_bytes());
    try {
        directory->members = read_members(archive, placement);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        const std::string_view cause = error.what();
        throw_damaged(archive, cause.starts_with(archive.name() + ": ") ? "an entry runs past the file's end" : cause);
    }
    directory->prefix_bytes = placement.extent.offset_bytes;
    for (const ZipMember& member : directory->members) {
        directory->prefix_bytes = std::min(directory->prefix_bytes, member.header_offset_bytes);
    }
    index_by_name(*directory);
    if (directory->by_name.size() < directory->members.size()) {
        std::vector<ZipMember> winners;
        for (const ZipMember& member : directory->members) {
            if (directory->by_name[member.name] == &member) winners.push_back(member);
        }
        directory->members = std::move(winners);
        index_by_name(*directory);
    }
    return directory;
}

}  // namespace loupe::zip
