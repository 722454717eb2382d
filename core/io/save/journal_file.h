#pragma once

#include <string_view>

#include "core/io/byte_reader.h"
#include "core/io/file.h"
#include "core/tensor/error.h"

/// What the journals have in common: eight bytes of magic, a version, and a checksum at the end.
namespace loupe {

/// zlib's CRC-32, continued from `earlier`.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t earlier = 0);
/// The same over the first bytes of a file.
std::uint32_t checksum_of_start(const Bytes& bytes, std::int64_t size_bytes);

/// With its length before it, in 32 bits.
void append_sized_text(std::string& bytes, std::string_view text);
std::string take_sized_text(ByteReader& reader);

/// Checks the magic, the version and the checksum, and returns a reader of what follows the version.
/// Throws NotImplemented for a later version, and else BadFile.
ByteReader read_journal_start(const Bytes& bytes, std::string_view magic, std::uint32_t version);
[[noreturn]] void throw_damaged_journal(const Bytes& bytes);

/// Opens and locks a journal whose writer is gone; null if there is none. It waits a moment for one that is in use, and
/// then throws Conflict about `name`.
std::shared_ptr<const File> claim_journal(const std::filesystem::path& path, const std::string& name);

/// "name: a save was interrupted and cannot be finished: `cause`; `advice`, or delete the journal to open it as it is"
Error unfinishable_save(const std::string& name, const std::filesystem::path& journal, std::string_view cause,
                        std::string_view advice);

}  // namespace loupe
