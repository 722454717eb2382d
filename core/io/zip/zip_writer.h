#pragma once

#include <functional>
#include <string>

#include "core/io/file_writer.h"
#include "core/io/zip/zip_archive.h"
#include "core/jobs/progress.h"

namespace loupe {

namespace zip {
struct DirectoryEntry;
}

/// Writes into the content of one member, in any order and from any thread. Offsets count from the content's start,
/// and its size is fixed.
using ZipFill = std::function<void(const FileWriter& content)>;

/// All the content of a member.
struct ZipContent {
    std::int64_t size_bytes = 0;
    /// It starts from zeros.
    ZipFill fill;

    static ZipContent of(std::string bytes);
};

/// Writes an archive of any size into an empty file, a member at a time, and keeps only the directory in memory.
/// Content that is to be deflated passes through the file first, so the disk needs room for it.
/// It advances `progress` by the bytes that it copies, inflates and deflates; expecting them is up to the caller.
class ZipWriter {
public:
    ZipWriter(const FileWriter& file, Progress& progress) : file_(file), progress_(progress) {}

    /// The data of a stored member starts on a multiple of 64 bytes, unless it is shorter than a page.
    void add(const std::string& name, const ZipContent& content, ZipMethod method = ZipMethod::Stored);

    // These keep the member's method, time, attributes, extras, comment and alignment.
    /// Copies a member as it is packed, even one that cannot be read.
    void copy(const ZipArchive& archive, const ZipMember& member, const std::string& name);
    /// Copies it, and lets `amend` change the content.
    void copy_amended(const ZipArchive& archive, const ZipMember& member, const std::string& name,
                      const ZipFill& amend);
    void replace(const ZipArchive& archive, const ZipMember& member, const std::string& name,
                 const ZipContent& content);

    /// Copies what precedes the archive's first member. It comes before all other calls.
    void copy_prefix(const ZipArchive& archive);
    /// Writes the directory.
    void finish(std::string_view comment = {});

private:
    struct Plan;

    Plan plan_like(const ZipArchive& archive, const ZipMember& member, const std::string& name);
    /// `write_data` puts the packed data at an offset, and sets its size and the CRC in the entry.
    void write_member(Plan plan, const std::function<void(std::int64_t, zip::DirectoryEntry&)>& write_data);
    void write_content(Plan plan, const ZipContent& content);

    const FileWriter& file_;
    Progress& progress_;
    std::int64_t end_bytes_ = 0;
    std::int64_t member_count_ = 0;
    /// The largest that all the padded members copied so far had.
    std::int64_t kept_alignment_bytes_ = 4096;
    std::string directory_;
};

}  // namespace loupe
