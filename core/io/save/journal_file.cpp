#include "core/io/save/journal_file.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <chrono>
#include <thread>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/save/temporary.h"

namespace loupe {

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier) {
    return bytes.empty() ? earlier : libdeflate_crc32(earlier, bytes.data(), bytes.size());
}

std::uint32_t checksum_of_start(const Bytes& bytes, std::int64_t size_bytes) {
    constexpr std::int64_t step_bytes = 256 << 10;
    std::uint32_t sum = 0;
    for (std::int64_t offset_bytes = 0; offset_bytes < size_bytes; offset_bytes += step_bytes) {
        sum = checksum_of(bytes.read_text({offset_bytes, std::min(step_bytes, size_bytes - offset_bytes)}), sum);
    }
    return sum;
}

void append_sized_text(std::string& bytes, std::string_view text) {
    append_number(bytes, static_cast<std::uint32_t>(text.size()));
    bytes += text;
}

std::string take_sized_text(ByteReader& reader) {
    const auto size_bytes = reader.number<std::uint32_t>();
    return std::string(reader.take(size_bytes));
}

void throw_damaged_journal(const Bytes& bytes) {
    throw Error(ErrorKind::BadFile, bytes.name() + ": the journal is damaged");
}

ByteReader read_journal_start(const Bytes& bytes, std::string_view magic, std::uint32_t version) {
    const std::int64_t checked_bytes = bytes.size_bytes() - 4;
    ByteReader reader(bytes);
    if (checked_bytes < std::ssize(magic) + 4 || reader.take(std::ssize(magic)) != magic) throw_damaged_journal(bytes);
    const auto found = reader.number<std::uint32_t>();
    if (found > version)
        throw Error(ErrorKind::NotImplemented, bytes.name() + ": the journal is from a later version of Tensorloupe");
    const auto sum = load_number<std::uint32_t>(bytes.read_text({checked_bytes, 4}).data());
    if (found == 0 || sum != checksum_of_start(bytes, checked_bytes)) throw_damaged_journal(bytes);
    return reader;
}

std::shared_ptr<const File> claim_journal(const std::filesystem::path& path, const std::string& name) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (auto journal = open_entry(path)) {
        // Without locks no patch starts, and a commit comes to the same end whoever takes its steps.
        if (platform::try_lock(*journal) != platform::Lock::Busy) {
            if (is_still_at(*journal, path))
                return std::make_shared<const File>(path, path_text(path.filename()), std::move(*journal));
        } else if (std::chrono::steady_clock::now() > deadline) {
            throw Error(ErrorKind::Conflict,
                        name + ": another program is saving it right now; try again when it is done");
        } else {
            std::this_thread::sleep_for(10ms);
        }
    }
    return nullptr;
}

Error unfinishable_save(const std::string& name, const std::filesystem::path& journal, std::string_view cause,
                        std::string_view advice) {
    return {ErrorKind::Io,
            fmt::format("{}: a save was interrupted and cannot be finished: {}; {}, or delete {} to open "
                        "it as it is, which may be partly old and partly new",
                        name, cause, advice, path_text(journal))};
}

}  // namespace loupe
