#include "core/io/save/patch_writer.h"

#include <algorithm>

#include "core/io/io_error.h"
#include "core/io/replacement.h"
#include "core/io/save/journal_file.h"

namespace loupe {
namespace {

constexpr std::int64_t patch_page_bytes = PatchJournal::page_bytes;
constexpr std::int64_t patch_piece_bytes = 64 * patch_page_bytes;
/// About 128 MiB of memory.
constexpr std::size_t most_patch_runs = std::size_t{1} << 21;

std::int64_t record_offset_bytes(std::int64_t record) {
    return PatchJournal::header_bytes + record * PatchJournal::record_bytes;
}

std::int64_t new_page_offset_bytes(std::int64_t record) {
    return record_offset_bytes(record + 1) - patch_page_bytes;
}

/// Cuts an extent where pieces of the file end.
void for_each_patch_piece(platform::Extent extent, const std::function<void(platform::Extent)>& visit) {
    const std::int64_t end_bytes = extent.offset_bytes + extent.size_bytes;
    for (std::int64_t at = extent.offset_bytes; at < end_bytes;) {
        const std::int64_t size_bytes = std::min(end_bytes - at, patch_piece_bytes - at % patch_piece_bytes);
        visit({at, size_bytes});
        at += size_bytes;
    }
}

std::int64_t pages_crossed(platform::Extent extent) {
    return (extent.offset_bytes + extent.size_bytes - 1) / patch_page_bytes - extent.offset_bytes / patch_page_bytes +
           1;
}

}  // namespace

PatchWriter::PatchWriter(const platform::Handle& file, const platform::Handle& journal,
                         std::filesystem::path journal_path)
    : file_(file),
      journal_(journal),
      journal_path_(std::move(journal_path)),
      old_size_bytes_(file.status().size_bytes),
      size_bytes_(old_size_bytes_) {}

std::optional<std::int64_t> PatchWriter::record_of(std::int64_t page) const {
    auto run = runs_.upper_bound(page);
    if (run == runs_.begin()) return std::nullopt;
    --run;
    const std::int64_t within = page - run->first;
    return within < run->second.count ? std::optional(run->second.first_record + within) : std::nullopt;
}

void PatchWriter::add_record(std::int64_t page) const {
    if (record_of(page - 1) == record_count_ - 1) {
        ++std::prev(runs_.upper_bound(page))->second.count;
    } else if (runs_.size() < most_patch_runs) {
        runs_[page] = {record_count_, 1};
    } else {
        throw Error(ErrorKind::NotImplemented, "the changes are too scattered for a patch; save without patching");
    }
    ++record_count_;
}

std::string PatchWriter::read_pages(std::int64_t first_page, std::int64_t count) const {
    std::string pages(static_cast<std::size_t>(count * patch_page_bytes), '\0');
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(pages));
    file_.read(first_page * patch_page_bytes, bytes);
    for (std::int64_t page = 0; page < count; ++page) {
        if (const auto record = record_of(first_page + page))
            journal_.read(new_page_offset_bytes(*record), bytes.subspan(page * patch_page_bytes, patch_page_bytes));
    }
    return pages;
}

void PatchWriter::write_piece(std::int64_t offset_bytes, std::string_view piece) const {
    const std::int64_t first_page = offset_bytes / patch_page_bytes;
    const std::int64_t count = pages_crossed({offset_bytes, std::ssize(piece)});
    const std::string before = read_pages(first_page, count);
    std::string after = before;
    after.replace(offset_bytes % patch_page_bytes, piece.size(), piece);
    const std::int64_t first_new_record = record_count_;
    std::string records;
    for (std::int64_t page = 0; page < count; ++page) {
        const auto old_page = std::string_view(before).substr(page * patch_page_bytes, patch_page_bytes);
        const auto new_page = std::string_view(after).substr(page * patch_page_bytes, patch_page_bytes);
        if (old_page == new_page) continue;
        if (const auto record = record_of(first_page + page)) {
            journal_.write(new_page_offset_bytes(*record), std::as_bytes(std::span(new_page)));
        } else {
            add_record(first_page + page);
            append_number(records, (first_page + page) * patch_page_bytes);
            records.append(old_page).append(new_page);
        }
    }
    journal_.write(record_offset_bytes(first_new_record), std::as_bytes(std::span(records)));
}

void PatchWriter::write(std::int64_t offset_bytes, std::span<const std::byte> bytes) const {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    for_each_patch_piece({offset_bytes, std::ssize(bytes)}, [&](platform::Extent piece) {
        const std::lock_guard lock(mutex_);
        attempt_io("", "write the journal", [&] {
            write_piece(piece.offset_bytes, text.substr(piece.offset_bytes - offset_bytes, piece.size_bytes));
        });
        size_bytes_ = std::max(size_bytes_, piece.offset_bytes + piece.size_bytes);
    });
}

std::size_t PatchWriter::read(std::int64_t offset_bytes, std::span<std::byte> bytes) const {
    const std::lock_guard lock(mutex_);
    const std::int64_t count_bytes = std::clamp<std::int64_t>(size_bytes_ - offset_bytes, 0, std::ssize(bytes));
    for_each_patch_piece({offset_bytes, count_bytes}, [&](platform::Extent piece) {
        const std::string pages = attempt_io(
            "", "read", [&] { return read_pages(piece.offset_bytes / patch_page_bytes, pages_crossed(piece)); });
        std::ranges::copy(
            std::as_bytes(std::span(pages)).subspan(piece.offset_bytes % patch_page_bytes, piece.size_bytes),
            bytes.begin() + (piece.offset_bytes - offset_bytes));
    });
    return static_cast<std::size_t>(count_bytes);
}

std::int64_t PatchWriter::size_bytes() const {
    const std::lock_guard lock(mutex_);
    return size_bytes_;
}

void PatchWriter::resize(std::int64_t size_bytes) const {
    const std::lock_guard lock(mutex_);
    // What is cut off becomes zeros, which puts it in the journal.
    for_each_patch_piece({size_bytes, size_bytes_ - size_bytes}, [&](platform::Extent piece) {
        attempt_io("", "write the journal",
                   [&] { write_piece(piece.offset_bytes, std::string(piece.size_bytes, '\0')); });
    });
    size_bytes_ = size_bytes;
}

std::optional<std::int64_t> PatchWriter::room_bytes() const {
    const auto room = disk_room(journal_path_);
    return room ? std::optional(room->most_bytes) : std::nullopt;
}

PatchJournal PatchWriter::finish() const {
    const std::lock_guard lock(mutex_);
    PatchJournal journal{file_.status().number, journal_.status().number, old_size_bytes_, size_bytes_, record_count_};
    const std::int64_t page_count = (std::min(old_size_bytes_, size_bytes_) + patch_page_bytes - 1) / patch_page_bytes;
    const std::int64_t step = page_count / PatchJournal::most_witnesses + 1;
    for (std::int64_t page = 0; page < page_count; page += step) {
        const std::int64_t offset_bytes = page * patch_page_bytes;
        if (!record_of(page)) journal.witnesses.push_back({offset_bytes, checksum_of(read_page(file_, offset_bytes))});
    }
    const auto write_text = [&](std::int64_t offset_bytes, const std::string& text) {
        journal_.write(offset_bytes, std::as_bytes(std::span(text)));
    };
    write_text(0, journal.encode_header());
    write_text(record_offset_bytes(record_count_), journal.encode_witnesses());
    const File written(journal_path_, "the journal", platform::Handle::open_for_reading(journal_path_));
    std::string checksum;
    append_number(checksum, checksum_of_start(written, written.size_bytes()));
    write_text(written.size_bytes(), checksum);
    return journal;
}

}  // namespace loupe
