#include "core/io/zip/zip_save.h"

#include <algorithm>

#include "core/io/zip/directory.h"
#include "core/io/zip/member_writer.h"
#include "core/io/zip/records.h"
#include "core/tensor/shape.h"

namespace loupe {
namespace {

void amend_zip_member(const FileWriter& file, const ZipArchive& archive, const ZipMember& member,
                      const ZipFill& amend) {
    archive.content(member);  // It throws for a member that cannot be read.
    const zip::LocalHeader header = zip::LocalHeader::read(*archive.bytes(), member);
    const zip::MemberWriter writer(file, {header.data_offset_bytes(), member.size_bytes}, member.crc);
    amend(writer);
    // An archive without checksums stays so.
    if (member.crc == 0 || writer.crc() == member.crc) return;

    std::string crc;
    append_number(crc, writer.crc());
    file.write_text(member.entry_offset_bytes + zip::entry_crc_offset_bytes, crc);
    const bool has_descriptor = (header.flags & zip::descriptor_flag) != 0;
    if (!has_descriptor || header.crc != 0) {
        file.write_text(member.header_offset_bytes + zip::local_crc_offset_bytes, crc);
    }
    if (!has_descriptor) return;
    // The descriptor's signature is optional.
    const std::int64_t descriptor_offset_bytes = header.data_offset_bytes() + member.packed_bytes;
    const std::string descriptor = archive.bytes()->read_text({descriptor_offset_bytes, 8});
    const std::size_t place = descriptor.starts_with(zip::descriptor_signature) ? 4 : 0;
    if (load_number<std::uint32_t>(&descriptor[place]) == member.crc) {
        file.write_text(descriptor_offset_bytes + static_cast<std::int64_t>(place), crc);
    }
}

/// A member of the rewritten archive.
struct NextZipMember {
    const std::string* name = nullptr;
    const ZipMember* old = nullptr;
    const ZipFill* amend = nullptr;
    const ZipContent* content = nullptr;
};

std::vector<NextZipMember> next_zip_members(const ZipArchive& archive, const ZipChanges& changes) {
    std::vector<NextZipMember> members;
    std::map<std::string_view, std::size_t> places;
    for (const ZipMember& member : archive.members()) {
        if (changes.removed.contains(member.name)) continue;
        const auto renamed = changes.renamed.find(member.name);
        const auto amended = changes.amended.find(member.name);
        const std::string& name = renamed == changes.renamed.end() ? member.name : renamed->second;
        if (!places.emplace(name, members.size()).second) {
            throw_invalid("the zip archive would have two members named '" + name + "'");
        }
        members.push_back({&name, &member, amended == changes.amended.end() ? nullptr : &amended->second});
    }
    for (const auto& [name, content] : changes.written) {
        const auto [place, is_new] = places.emplace(name, members.size());
        if (is_new) members.push_back({&name});
        members[place->second].content = &content;
    }
    return members;
}

void rewrite_zip(const FileWriter& file, const ZipArchive& archive, const ZipChanges& changes, Progress& progress) {
    const std::vector<NextZipMember> members = next_zip_members(archive, changes);
    const bool deflates_new = 2 * std::ranges::count(archive.members(), ZipMethod::Deflated, &ZipMember::method) >
                              std::ssize(archive.members());
    std::int64_t needed_bytes = archive.directory().prefix_bytes;
    std::int64_t work_bytes = needed_bytes;
    for (const NextZipMember& next : members) {
        const bool is_deflated = next.old != nullptr ? !next.old->is_stored() : deflates_new;
        if (next.content != nullptr) {
            std::int64_t& total_bytes = is_deflated ? work_bytes : needed_bytes;
            total_bytes = checked_add(total_bytes, next.content->size_bytes);
        } else {
            const bool is_repacked = is_deflated && next.amend != nullptr;
            needed_bytes = checked_add(needed_bytes, next.old->packed_bytes);
            work_bytes = checked_add(work_bytes,
                                     is_repacked ? checked_multiply(2, next.old->size_bytes) : next.old->packed_bytes);
        }
    }
    file.require_space(needed_bytes);
    progress.expect(work_bytes);

    ZipWriter writer(file, progress);
    writer.copy_prefix(archive);
    for (const auto& [name, old, amend, content] : members) {
        if (old == nullptr) {
            writer.add(*name, *content, deflates_new ? ZipMethod::Deflated : ZipMethod::Stored);
        } else if (content != nullptr) {
            writer.replace(archive, *old, *name, *content);
        } else if (amend != nullptr) {
            writer.copy_amended(archive, *old, *name, *amend);
        } else {
            writer.copy(archive, *old, *name);
        }
    }
    writer.finish(archive.directory().comment);
}

}  // namespace

void save_zip(const File& file, const ZipArchive& archive, const ZipChanges& changes, Transaction& transaction,
              Progress& progress) {
    bool keeps_layout = changes.renamed.empty() && changes.removed.empty() && changes.written.empty();
    for (const auto& [name, amend] : changes.amended) keeps_layout &= archive.at(name).is_stored();
    if (!keeps_layout) return rewrite_zip(transaction.rewrite(file), archive, changes, progress);
    for (const auto& [name, amend] : changes.amended) {
        amend_zip_member(transaction.amend(file), archive, archive.at(name), amend);
    }
}

}  // namespace loupe
