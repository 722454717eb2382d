#include "core/io/save/patch_journal.h"

#include "core/io/save/journal_file.h"

namespace loupe {
namespace {

constexpr std::string_view patch_magic = "TLPATCH\n";
constexpr std::uint32_t patch_version = 1;
constexpr std::int64_t witness_bytes = 12;

}  // namespace

std::string PatchJournal::encode_header() const {
    std::string bytes(patch_magic);
    append_number(bytes, patch_version);
    append_number(bytes, static_cast<std::uint32_t>(witnesses.size()));
    append_number(bytes, file_number);
    append_number(bytes, own_number);
    append_number(bytes, old_size_bytes);
    append_number(bytes, new_size_bytes);
    append_number(bytes, page_count);
    return bytes;
}

std::string PatchJournal::encode_witnesses() const {
    std::string bytes;
    for (const Witness& witness : witnesses) {
        append_number(bytes, witness.offset_bytes);
        append_number(bytes, witness.checksum);
    }
    return bytes;
}

PatchJournal PatchJournal::parse(const Bytes& bytes) {
    ByteReader reader = read_journal_start(bytes, patch_magic, patch_version);
    const std::int64_t witness_count = reader.number<std::uint32_t>();
    PatchJournal journal;
    journal.file_number = reader.number<std::uint64_t>();
    journal.own_number = reader.number<std::uint64_t>();
    journal.old_size_bytes = reader.number<std::int64_t>();
    journal.new_size_bytes = reader.number<std::int64_t>();
    journal.page_count = reader.number<std::int64_t>();
    const std::int64_t records_bytes = reader.remaining_bytes() - witness_count * witness_bytes - 4;
    const auto [least_bytes, most_bytes] = std::minmax(journal.old_size_bytes, journal.new_size_bytes);
    if (witness_count > most_witnesses || least_bytes < 0 || most_bytes > INT64_MAX / 2 || records_bytes < 0 ||
        records_bytes % record_bytes != 0 || records_bytes / record_bytes != journal.page_count) {
        throw_damaged_journal(bytes);
    }
    const auto check_offset = [&](std::int64_t offset_bytes) {
        if (offset_bytes < 0 || offset_bytes > INT64_MAX / 2 || offset_bytes % page_bytes != 0)
            throw_damaged_journal(bytes);
    };
    journal.for_each_page(bytes, [&](const Page& page) { check_offset(page.offset_bytes); });
    reader.skip(records_bytes);
    journal.witnesses.resize(static_cast<std::size_t>(witness_count));
    for (Witness& witness : journal.witnesses) {
        witness.offset_bytes = reader.number<std::int64_t>();
        witness.checksum = reader.number<std::uint32_t>();
        check_offset(witness.offset_bytes);
    }
    return journal;
}

void PatchJournal::for_each_page(const Bytes& bytes, const std::function<void(const Page&)>& visit) const {
    constexpr std::int64_t batch_pages = 64;
    std::string batch;
    for (std::int64_t first = 0; first < page_count; first += batch_pages) {
        batch.resize(static_cast<std::size_t>(std::min(batch_pages, page_count - first) * record_bytes));
        bytes.read(header_bytes + first * record_bytes, std::as_writable_bytes(std::span(batch)));
        for (std::string_view rest = batch; !rest.empty(); rest.remove_prefix(record_bytes)) {
            visit({load_number<std::int64_t>(rest.data()), rest.substr(8, page_bytes),
                   rest.substr(8 + page_bytes, page_bytes)});
        }
    }
}

void PatchJournal::play(const Bytes& bytes, const platform::Handle& file, bool is_forward) const {
    constexpr std::size_t longest_run_bytes = 1 << 20;
    const std::int64_t size_bytes = is_forward ? new_size_bytes : old_size_bytes;
    std::int64_t run_offset_bytes = 0;
    std::string run;
    const auto write_run = [&] {
        file.write(run_offset_bytes, std::as_bytes(std::span(run)));
        if (run.size() >= longest_run_bytes) file.start_sync({run_offset_bytes, std::ssize(run)});
        run.clear();
    };
    for_each_page(bytes, [&](const Page& page) {
        if (page.offset_bytes >= size_bytes) return;
        const std::string_view wanted = is_forward ? page.after : page.before;
        // Going back must not need room, as writing into a hole would.
        if (is_forward ? page.before == page.after : read_page(file, page.offset_bytes) == wanted) return;
        if (page.offset_bytes != run_offset_bytes + std::ssize(run) || run.size() >= longest_run_bytes) {
            write_run();
            run_offset_bytes = page.offset_bytes;
        }
        run += wanted.substr(0, static_cast<std::size_t>(size_bytes - page.offset_bytes));
    });
    write_run();
    if (file.status().size_bytes != size_bytes) file.resize(size_bytes);
    file.sync();
}

std::string read_page(const platform::Handle& file, std::int64_t offset_bytes) {
    std::string page(PatchJournal::page_bytes, '\0');
    file.read(offset_bytes, std::as_writable_bytes(std::span(page)));
    return page;
}

}  // namespace loupe
