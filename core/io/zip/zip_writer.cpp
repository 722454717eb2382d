#include "core/io/zip/zip_writer.h"

#include <algorithm>

#include "core/io/copy_bytes.h"
#include "core/io/zip/directory.h"
#include "core/io/zip/member_writer.h"
#include "core/io/zip/records.h"
#include "core/tensor/shape.h"

namespace loupe {
namespace {

/// "FB", as PyTorch pads.
constexpr std::uint16_t zip_padding_extra = 0x4246;

bool is_zip_padding(std::uint16_t extra_id) {
    // The other two are zipalign's.
    return extra_id == zip_padding_extra || extra_id == 0xd935 || extra_id == 0;
}

}  // namespace

ZipContent ZipContent::of(std::string bytes) {
    const std::int64_t size_bytes = std::ssize(bytes);
    return {size_bytes, [all = std::move(bytes)](const FileWriter& content) { content.write_text(0, all); }};
}

struct ZipWriter::Plan {
    zip::DirectoryEntry entry;
    std::string local_extras;
    std::int64_t alignment_bytes = 1;
};

void ZipWriter::add(const std::string& name, const ZipContent& content, ZipMethod method) {
    const bool is_worth_aligning = method == ZipMethod::Stored && content.size_bytes >= 4096;
    write_content({.entry = {.method = method, .name = name}, .alignment_bytes = is_worth_aligning ? 64 : 1}, content);
}

void ZipWriter::copy(const ZipArchive& archive, const ZipMember& member, const std::string& name) {
    const BytesPtr packed = bytes_within(archive.bytes(), {archive.data_offset_bytes(member), member.packed_bytes});
    write_member(plan_like(archive, member, name), [&](std::int64_t offset_bytes, zip::DirectoryEntry& /*entry*/) {
        copy_bytes(*packed, file_, offset_bytes, progress_);
    });
}

void ZipWriter::copy_amended(const ZipArchive& archive, const ZipMember& member, const std::string& name,
                             const ZipFill& amend) {
    const BytesPtr old = archive.content(member);
    if (member.is_stored()) {
        // The CRC is updated, not made anew, so that it still shows damage that the member had.
        return write_member(plan_like(archive, member, name),
                            [&](std::int64_t offset_bytes, zip::DirectoryEntry& entry) {
                                copy_bytes(*old, file_, offset_bytes, progress_);
                                const zip::MemberWriter writer(file_, {offset_bytes, member.size_bytes}, member.crc);
                                amend(writer);
                                if (member.crc != 0) entry.crc = writer.crc();
                            });
    }
    const auto fill = [&](const FileWriter& content) {
        copy_bytes(*old, content, 0, progress_, true);
        amend(content);
    };
    replace(archive, member, name, {member.size_bytes, fill});
}

void ZipWriter::replace(const ZipArchive& archive, const ZipMember& member, const std::string& name,
                        const ZipContent& content) {
    if (!member.obstacle().empty()) return add(name, content, ZipMethod::Deflated);
    write_content(plan_like(archive, member, name), content);
}

void ZipWriter::copy_prefix(const ZipArchive& archive) {
    end_bytes_ = archive.directory().prefix_bytes;
    copy_bytes(*bytes_within(archive.bytes(), {0, end_bytes_}), file_, 0, progress_);
}

void ZipWriter::finish(std::string_view comment) {
    directory_ += zip::encode_end({end_bytes_, std::ssize(directory_)}, member_count_, comment);
    file_.write_text(end_bytes_, directory_);
}

ZipWriter::Plan ZipWriter::plan_like(const ZipArchive& archive, const ZipMember& member, const std::string& name) {
    ByteReader reader(*archive.bytes(), member.entry_offset_bytes);
    Plan plan{.entry = zip::DirectoryEntry::read(reader)};
    const bool is_renamed = name != member.name;
    if (is_renamed) {
        plan.entry.name = name;
        plan.entry.flags |= zip::utf8_flag;
    }
    const auto still_holds = [&](std::uint16_t id, std::string_view /*data*/) {
        return id != zip::zip64_extra && !is_zip_padding(id) && !(is_renamed && id == zip::unicode_name_extra);
    };
    plan.entry.extras = zip::filtered_extras(plan.entry.extras, still_holds);

    const zip::LocalHeader header = zip::LocalHeader::read(*archive.bytes(), member);
    const std::int64_t offset_bytes = header.data_offset_bytes();
    plan.local_extras =
        zip::filtered_extras(archive.bytes()->read_text(header.extras), [&](std::uint16_t id, std::string_view data) {
            if (is_zip_padding(id)) {
                kept_alignment_bytes_ = std::min(kept_alignment_bytes_, offset_bytes & -offset_bytes);
                plan.alignment_bytes = kept_alignment_bytes_;
            }
            return still_holds(id, data);
        });
    return plan;
}

void ZipWriter::write_member(Plan plan, const std::function<void(std::int64_t, zip::DirectoryEntry&)>& write_data) {
    zip::DirectoryEntry& entry = plan.entry;
    entry.header_offset_bytes = end_bytes_;
    const bool is_large = std::max(entry.size_bytes, entry.packed_bytes) >= zip::saturated;
    const auto data_offset_bytes = [&] {
        return end_bytes_ + std::ssize(entry.encode_local(plan.local_extras, is_large));
    };
    if (plan.alignment_bytes > 1) {
        const std::int64_t padding_bytes = -(data_offset_bytes() + 4) & (plan.alignment_bytes - 1);
        plan.local_extras +=
            zip::encode_extra(zip_padding_extra, std::string(static_cast<std::size_t>(padding_bytes), 'Z'));
    }
    const std::int64_t offset_bytes = data_offset_bytes();
    write_data(offset_bytes, entry);
    file_.write_text(end_bytes_, entry.encode_local(plan.local_extras, is_large));
    const std::string descriptor = entry.encode_descriptor(is_large);
    if (!descriptor.empty()) file_.write_text(offset_bytes + entry.packed_bytes, descriptor);
    end_bytes_ = offset_bytes + entry.packed_bytes + std::ssize(descriptor);
    directory_ += entry.encode();
    ++member_count_;
    throw_if_stopped(progress_.stop());
}

void ZipWriter::write_content(Plan plan, const ZipContent& content) {
    const bool is_deflated = plan.entry.method == ZipMethod::Deflated;
    const std::int64_t growth_bytes = is_deflated ? zip::most_deflate_growth_bytes(content.size_bytes) : 0;
    plan.entry.size_bytes = content.size_bytes;
    plan.entry.packed_bytes = checked_add(content.size_bytes, growth_bytes);
    write_member(std::move(plan), [&](std::int64_t offset_bytes, zip::DirectoryEntry& entry) {
        file_.resize(checked_add(offset_bytes, entry.packed_bytes));
        const platform::Extent extent{offset_bytes + growth_bytes, content.size_bytes};
        const zip::MemberWriter writer(file_, extent);
        content.fill(writer);
        entry.crc = writer.crc();
        if (!is_deflated) return;
        entry.packed_bytes = zip::deflate_within(file_, extent, offset_bytes, progress_);
        file_.resize(offset_bytes + entry.packed_bytes);
    });
}

}  // namespace loupe
