#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/bytes.h"

namespace loupe {

/// The pages that a patch changes, each as it was and as it will be. It names no file: it belongs to the one that it
/// lies beside. Bytes past the end of a file count as zeros.
struct PatchJournal {
    static constexpr std::int64_t page_bytes = 4096;
    static constexpr std::int64_t header_bytes = 56;
    /// The page's offset, its old bytes and its new ones.
    static constexpr std::int64_t record_bytes = 8 + 2 * page_bytes;
    static constexpr std::int64_t most_witnesses = 64;

    /// A page that the patch leaves alone, and by which the file is known again.
    struct Witness {
        std::int64_t offset_bytes = 0;
        std::uint32_t checksum = 0;
    };
    struct Page {
        std::int64_t offset_bytes = 0;
        std::string_view before;
        std::string_view after;
    };

    /// As in FileStatus.
    std::uint64_t file_number = 0;
    std::uint64_t own_number = 0;
    std::int64_t old_size_bytes = 0;
    std::int64_t new_size_bytes = 0;
    std::int64_t page_count = 0;
    std::vector<Witness> witnesses;

    /// What precedes the records, and what follows them up to the checksum.
    std::string encode_header() const;
    std::string encode_witnesses() const;

    /// Checks all of it, in bounded memory. Throws BadFile for anything but a whole journal.
    static PatchJournal parse(const Bytes& bytes);
    void for_each_page(const Bytes& bytes, const std::function<void(const Page&)>& visit) const;

    /// Makes `file` the new or the old one, and syncs it.
    /// A refusal is thrown as std::system_error.
    void play(const Bytes& bytes, const platform::Handle& file, bool is_forward) const;
};

std::string read_page(const platform::Handle& file, std::int64_t offset_bytes);

/// Finishes or rolls back the patch whose journal lies beside this file, and says which, or else returns "".
std::string finish_interrupted_patch(const std::filesystem::path& real_file, const std::string& name);

}  // namespace loupe
