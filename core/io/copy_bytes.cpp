#include "core/io/copy_bytes.h"

#include <algorithm>
#include <vector>

#include "core/io/decoded_bytes.h"

namespace loupe {

void copy_bytes(const Bytes& from, const FileWriter& to, std::int64_t offset_bytes, Progress& progress,
                bool is_onto_zeros) {
    constexpr std::int64_t most_copied_bytes = 1 << 20;
    std::vector<std::byte> piece;
    for (std::int64_t at = 0; at < from.size_bytes(); at += most_copied_bytes) {
        piece.resize(static_cast<std::size_t>(std::min(most_copied_bytes, from.size_bytes() - at)));
        read_unless_stopped(from, at, piece, progress.stop());
        const bool is_there =
            is_onto_zeros && piece.front() == std::byte{0} && std::equal(piece.begin() + 1, piece.end(), piece.begin());
        if (!is_there) to.write(offset_bytes + at, piece);
        progress.advance(std::ssize(piece));
    }
}

}  // namespace loupe
