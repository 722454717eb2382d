#include "core/io/save/commit_journal.h"

#include "core/io/platform_files.h"
#include "core/io/save/journal_file.h"
#include "core/io/save/places.h"

namespace loupe {
namespace {

constexpr std::string_view commit_magic = "TLCOMMIT";
constexpr std::uint32_t commit_version = 1;

bool is_sound(const CommitStep& step) {
    if (!is_plain_key(step.key) || step.before.size_bytes < FileStamp::unchecked) return false;
    switch (step.kind) {
        case CommitStep::Kind::Replace: return is_token(step.other);
        case CommitStep::Kind::Put:
        case CommitStep::Kind::Remove: return step.other.empty();
        case CommitStep::Kind::Move: return is_plain_key(step.other);
    }
    return false;
}

}  // namespace

FileStamp FileStamp::of_entry(const std::filesystem::path& path) {
    const auto status = platform::status_of_entry(path);
    if (!status) return {absent};
    if (status->type == platform::FileStatus::Type::Folder) return {};
    return {status->size_bytes, status->modified_ns};
}

std::string CommitJournal::encode() const {
    std::string bytes(commit_magic);
    append_number(bytes, commit_version);
    append_sized_text(bytes, token);
    append_sized_text(bytes, subject);
    for (const CommitStep& step : steps) {
        append_number(bytes, static_cast<std::uint8_t>(step.kind));
        append_sized_text(bytes, step.key);
        append_sized_text(bytes, step.other);
        append_number(bytes, step.before.size_bytes);
        append_number(bytes, step.before.modified_ns);
    }
    append_number(bytes, checksum_of(bytes));
    return bytes;
}

CommitJournal CommitJournal::parse(const Bytes& bytes) {
    ByteReader reader = read_journal_start(bytes, commit_magic, commit_version);
    CommitJournal journal;
    journal.token = take_sized_text(reader);
    journal.subject = take_sized_text(reader);
    while (reader.remaining_bytes() > 4) {
        CommitStep& step = journal.steps.emplace_back();
        step.kind = static_cast<CommitStep::Kind>(reader.number<std::uint8_t>());
        step.key = take_sized_text(reader);
        step.other = take_sized_text(reader);
        step.before.size_bytes = reader.number<std::int64_t>();
        step.before.modified_ns = reader.number<std::int64_t>();
        if (!is_sound(step)) throw_damaged_journal(bytes);
    }
    if (reader.remaining_bytes() != 4 || !is_token(journal.token)) throw_damaged_journal(bytes);
    return journal;
}

}  // namespace loupe
