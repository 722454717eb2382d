#include "core/formats/npz/npz_members.h"

#include <fmt/core.h>

#include "core/formats/npy/npy_array.h"
#include "core/formats/text.h"

namespace loupe {

std::string NpzMembers::name_of(const ZipMember& member) const {
    if (!member.name.ends_with(npz_suffix) || member.name == npz_suffix) return member.name;
    std::string name = member.name.substr(0, member.name.size() - npz_suffix.size());
    const ZipMember* const other = archive_->find(name);
    return other == nullptr || other->is_folder() ? name : member.name;
}

const ZipMember* NpzMembers::find(const std::string& name) const {
    const ZipMember* const exact = archive_->find(name);
    if (exact != nullptr && !exact->is_folder()) return name_of(*exact) == name ? exact : nullptr;
    return name.empty() ? nullptr : archive_->find(name + std::string(npz_suffix));
}

const ZipMember& NpzMembers::at(const std::string& name) const {
    if (const ZipMember* const member = find(name)) return *member;
    throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", file_name(), name));
}

std::optional<NpyHeader> NpzMembers::header_of(const ZipMember& member) const {
    std::string start = archive_->read_start(member, NpyHeader::usual_bytes);
    if (!start.starts_with(NpyHeader::magic)) return std::nullopt;
    return NpyHeader::read(file_name(), [&](std::int64_t limit_bytes) {
        return limit_bytes <= NpyHeader::usual_bytes ? start : archive_->read_start(member, limit_bytes);
    });
}

NpyHeader NpzMembers::header_for_other_file(const ZipMember& member) const {
    constexpr std::int64_t longest_text_bytes = 64 << 10;
    if (member.size_bytes > 0 && member.size_bytes <= longest_text_bytes) {
        const std::string content = archive_->read_start(member, member.size_bytes);
        if (is_utf8(content) && content.find('\0') == std::string::npos) {
            return {.descr = Descr::parse(fmt::format("S{}", member.size_bytes))};
        }
    }
    return {.descr = Descr::parse("u1"), .shape = {member.size_bytes}};
}

Entry NpzMembers::entry_of(const ZipMember& member) const {
    try {
        const auto header = header_of(member);
        return npy_entry(name_of(member), header ? *header : header_for_other_file(member), member.size_bytes);
    } catch (const Error& error) {
        return {.name = name_of(member), .error = without_subject(error.what(), file_name())};
    }
}

StoredTensor NpzMembers::open(const ZipMember& member) const {
    const auto header = header_of(member);
    StoredTensor tensor = open_npy_array(archive_->content(member), header ? *header : header_for_other_file(member));
    tensor.storage_id = member.name;
    if (!member.is_stored()) {
        tensor.storage_text += ", deflated to " + size_text(static_cast<double>(member.packed_bytes));
    }
    if (!header) tensor.read_only_reason = "this member of the archive is not an array, but the bytes of another file";
    return tensor;
}

}  // namespace loupe
