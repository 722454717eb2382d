#include "core/formats/extents.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/io/copy_bytes.h"

namespace loupe {

std::map<std::size_t, std::size_t> overlapping_extents(const std::vector<platform::Extent>& extents) {
    std::vector<std::size_t> order(extents.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {}, [&](std::size_t index) { return extents[index].offset_bytes; });
    const auto end_of = [&](std::size_t index) { return extents[index].offset_bytes + extents[index].size_bytes; };
    std::map<std::size_t, std::size_t> others;
    std::optional<std::size_t> farthest;
    for (const std::size_t index : order) {
        if (extents[index].size_bytes == 0) continue;
        if (farthest && extents[index].offset_bytes < end_of(*farthest)) {
            others.emplace(index, *farthest);
            others.emplace(*farthest, index);
        }
        if (!farthest || end_of(index) > end_of(*farthest)) farthest = index;
    }
    return others;
}

void copy_extent(const Bytes& from, platform::Extent extent, const FileWriter& to, std::int64_t offset_bytes,
                 Progress& progress) {
    copy_bytes(*bytes_within(BytesPtr(BytesPtr(), &from), extent), to, offset_bytes, progress);
}

}  // namespace loupe
