#include <algorithm>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/journal_file.h"
#include "core/io/save/patch_journal.h"
#include "core/io/save/places.h"
#include "core/io/save/temporary.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

/// How a file stands to a journal. A disk writes whole sectors, so those are counted, where old and new differ.
struct PatchSurvey {
    std::int64_t old_sectors = 0;
    std::int64_t new_sectors = 0;
    /// New up to some byte, and old from there, as a short write leaves one.
    std::int64_t cut_sectors = 0;
    /// Old and new bytes in any other mixture.
    std::int64_t mixed_sectors = 0;
    /// Whether it holds what neither version does.
    bool is_foreign = false;

    bool is_torn() const { return (old_sectors > 0 && new_sectors > 0) || cut_sectors > 0 || mixed_sectors > 0; }
    bool is_explained() const { return !is_foreign && cut_sectors <= 1 && mixed_sectors == 0; }

    void count(std::string_view found, std::string_view before, std::string_view after) {
        if (found == before || found == after) {
            if (before != after) ++(found == before ? old_sectors : new_sectors);
            return;
        }
        for (std::size_t i = 0; i < found.size(); ++i) {
            if (found[i] != before[i] && found[i] != after[i]) {
                is_foreign = true;
                return;
            }
        }
        const auto cut = static_cast<std::size_t>(std::ranges::mismatch(found, after).in1 - found.begin());
        ++(found.substr(cut) == before.substr(cut) ? cut_sectors : mixed_sectors);
    }
};

PatchSurvey survey_patch(const PatchJournal& journal, const Bytes& bytes, const platform::Handle& file) {
    constexpr std::size_t sector_bytes = 512;
    PatchSurvey survey;
    journal.for_each_page(bytes, [&](const PatchJournal::Page& page) {
        const std::string found = read_page(file, page.offset_bytes);
        for (std::size_t at = 0; at < found.size(); at += sector_bytes) {
            survey.count(std::string_view(found).substr(at, sector_bytes), page.before.substr(at, sector_bytes),
                         page.after.substr(at, sector_bytes));
        }
    });
    for (const PatchJournal::Witness& witness : journal.witnesses)
        survey.is_foreign |= checksum_of(read_page(file, witness.offset_bytes)) != witness.checksum;
    const std::int64_t size_bytes = file.status().size_bytes;
    const auto [least_bytes, most_bytes] = std::minmax(journal.old_size_bytes, journal.new_size_bytes);
    if (size_bytes < least_bytes || size_bytes > most_bytes) {
        survey.is_foreign = true;
    } else if (least_bytes != most_bytes) {
        // The size counts like a sector.
        survey.old_sectors += size_bytes != journal.new_size_bytes ? 1 : 0;
        survey.new_sectors += size_bytes != journal.old_size_bytes ? 1 : 0;
    }
    return survey;
}

std::string mend_torn_file(const PatchJournal& journal, const Bytes& bytes, const platform::Handle& file) {
    try {
        journal.play(bytes, file, true);
        return "an interrupted patch was finished";
    } catch (const std::system_error&) {
        journal.play(bytes, file, false);
        return "an interrupted patch could not be finished, and was rolled back";
    }
}

}  // namespace

std::string finish_interrupted_patch(const fs::path& real_file, const std::string& name) {
    const fs::path path = patch_journal_path(real_file);
    std::error_code unknown;
    if (!fs::is_regular_file(fs::symlink_status(path, unknown))) return "";
    const auto stuck = [&](std::string_view cause, std::string_view advice) {
        return unfinishable_save(name, path, cause, advice);
    };
    const char* const where_writable = "open it as a user who can write to it, or copy both files to where you can";
    try {
        const auto bytes = claim_journal(path, name);
        if (!bytes) return "";
        std::optional<PatchJournal> journal;
        try {
            journal = PatchJournal::parse(*bytes);
        } catch (const Error& error) {
            throw stuck(error.what(), "restore the file from a backup");
        }
        const auto file = platform::Handle::open_for_reading(real_file);
        // If both numbers are new, the two were copied together, or the disk does not keep its numbers.
        const bool is_replaced =
            file.status().number != journal->file_number && bytes->handle().status().number == journal->own_number;
        const PatchSurvey survey = is_replaced ? PatchSurvey{} : survey_patch(*journal, *bytes, file);
        std::string note;
        if (survey.is_torn()) {
            if (!survey.is_explained()) throw stuck("the file has changed since", "restore it from a backup");
            if (!platform::has_trusted_owner(path, real_file))
                throw stuck("its journal belongs to another user", "have that user open it");
            if (platform::is_read_only(real_file)) throw stuck("the file is read-only", where_writable);
            const auto writable = platform::Handle::open_for_writing(real_file);
            if (!writable.status().is_same_file(file.status())) return "";
            note = mend_torn_file(*journal, *bytes, writable);
        }
        ignoring_refusal([&] {
            // What a killed process wrote may not be on the disk yet.
            file.sync();
            platform::remove_entry(path);
            platform::sync_folder(path.parent_path());
        });
        return note;
    } catch (const std::system_error& error) {
        throw stuck(io_error("", "write", error.code()).what(), where_writable);
    }
}

}  // namespace loupe
