#pragma once

#include <map>
#include <mutex>

#include "core/io/file_writer.h"
#include "core/io/save/patch_journal.h"

namespace loupe {

/// Collects the pages that differ from a file as the records of a patch journal, and leaves the file as it is.
class PatchWriter final : public FileWriter {
public:
    /// Both handles outlive it. `journal` is an empty file at `journal_path`.
    PatchWriter(const platform::Handle& file, const platform::Handle& journal, std::filesystem::path journal_path);

    void write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const override;
    std::size_t read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override;
    std::int64_t size_bytes() const override;
    void resize(std::int64_t size_bytes) const override;
    std::optional<std::int64_t> room_bytes() const override;

    /// Completes the journal, without syncing it. A refusal is thrown as std::system_error.
    PatchJournal finish() const;

private:
    /// Neighbouring pages with neighbouring records.
    struct Run {
        std::int64_t first_record = 0;
        std::int64_t count = 0;
    };

    // These need the mutex.
    std::optional<std::int64_t> record_of(std::int64_t page) const;
    void add_record(std::int64_t page) const;
    std::string read_pages(std::int64_t first_page, std::int64_t count) const;
    void write_piece(std::int64_t offset_bytes, std::string_view piece) const;

    const platform::Handle& file_;
    const platform::Handle& journal_;
    const std::filesystem::path journal_path_;
    const std::int64_t old_size_bytes_;
    mutable std::mutex mutex_;
    mutable std::int64_t size_bytes_;
    mutable std::int64_t record_count_ = 0;
    /// By their first page.
    mutable std::map<std::int64_t, Run> runs_;
};

}  // namespace loupe
