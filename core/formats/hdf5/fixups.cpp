#include "core/formats/hdf5/fixups.h"

#include <algorithm>

namespace loupe::hdf5 {
namespace {

constexpr std::byte nul{0};
constexpr std::byte space{' '};

template <class Change>
void change_pieces(std::span<const Fixup> fixups, std::int64_t item_bytes, std::span<std::byte> items, Change change) {
    if (fixups.empty()) return;
    for (std::int64_t at = 0; at + item_bytes <= std::ssize(items); at += item_bytes) {
        for (const Fixup& fixup : fixups) {
            std::byte* piece = items.data() + at + fixup.offset_bytes;
            for (std::int64_t left = fixup.count; left > 0; --left, piece += fixup.size_bytes) {
                change(fixup.kind, piece, piece + fixup.size_bytes);
            }
        }
    }
}

}  // namespace

void fix_for_memory(std::span<const Fixup> fixups, std::int64_t item_bytes, std::span<std::byte> items) {
    change_pieces(fixups, item_bytes, items, [](Fixup::Kind kind, std::byte* begin, std::byte* end) {
        if (kind == Fixup::Kind::Swap) return std::reverse(begin, end);
        if (kind == Fixup::Kind::CutAtNul) return std::fill(std::find(begin, end, nul), end, nul);
        while (end != begin && (end[-1] == space || end[-1] == nul)) *--end = nul;
    });
}

void fix_for_file(std::span<const Fixup> fixups, std::int64_t item_bytes, std::span<std::byte> items) {
    change_pieces(fixups, item_bytes, items, [](Fixup::Kind kind, std::byte* begin, std::byte* end) {
        if (kind == Fixup::Kind::Swap) return std::reverse(begin, end);
        std::byte* padding = end;
        while (padding != begin && padding[-1] == nul) --padding;
        if (kind == Fixup::Kind::CutAtNul) {
            if (std::find(begin, padding, nul) != padding) throw_invalid("its text ends at a NUL, so cannot hold one");
            return;
        }
        if (padding != begin && padding[-1] == space) {
            throw_invalid("its text is padded with spaces, so cannot end in one");
        }
        std::fill(padding, end, space);
    });
}

}  // namespace loupe::hdf5
