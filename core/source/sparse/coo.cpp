#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "core/source/sparse/dense_source.h"
#include "core/source/sparse_source.h"

namespace loupe::sparse {
namespace {

/// The indices on one axis of a range of entries.
using AxisReader = std::function<std::vector<std::int64_t>(int axis, const Range& entries, const std::stop_token&)>;

/// It notes the box around each group of entries that it has read, and later passes over the groups that a region
/// misses. Entries that are sorted, as most are, thus read quickly after the first time.
class CooSource final : public DenseSource {
public:
    /// `count` is -1 if the indices have no fitting shape or dtype.
    CooSource(std::string subject, const Shape& shape, int sparse_rank, std::int64_t count, AxisReader read_axis,
              SourcePtr values)
        : DenseSource(std::move(subject), shape, std::move(values), shape.ndim() - sparse_rank),
          read_axis_(std::move(read_axis)) {
        require(count == this->values().shape()[0] && this->values().ndim() == 1 + shape.ndim() - sparse_rank,
                "its indices do not fit its values");
    }

private:
    void add_entries(const Region& region, const TensorView& sums, const std::stop_token& stop) const override {
        constexpr std::int64_t most_groups = 1 << 14;
        const std::int64_t count = values().shape()[0];
        const std::int64_t group_length = std::max(piece_length / 8, divide_up(count, most_groups));
        for (std::int64_t group = 0; group < divide_up(count, group_length); ++group) {
            const std::int64_t first = group * group_length;
            if (is_known_to_miss(first, region)) continue;
            const std::int64_t end = first + std::min(group_length, count - first);
            Box box(static_cast<std::size_t>(outer_rank()));
            for (std::int64_t start = first; start < end; start += std::min(piece_length, end - start)) {
                throw_if_stopped(stop);
                const Range entries{start, std::min(piece_length, end - start)};
                add_hits(hits_among(entries, region, box, stop), {entries}, 0, region, sums, stop);
            }
            const std::lock_guard lock(mutex_);
            boxes_.try_emplace(first, std::move(box));
        }
    }

    struct Bounds {
        std::int64_t lowest = INT64_MAX;
        std::int64_t highest = -1;
    };
    using Box = std::vector<Bounds>;

    bool is_known_to_miss(std::int64_t first_entry, const Region& region) const {
        const std::lock_guard lock(mutex_);
        const auto box = boxes_.find(first_entry);
        if (box == boxes_.end()) return false;
        return !std::equal(box->second.begin(), box->second.end(), region.begin(), [](Bounds bounds, Range range) {
            return bounds.lowest <= range.last() && bounds.highest >= range.start;
        });
    }

    /// It widens `box` to hold the entries.
    std::vector<Hit> hits_among(const Range& entries, const Region& region, Box& box,
                                const std::stop_token& stop) const {
        std::vector<Hit> hits;
        hits.reserve(static_cast<std::size_t>(entries.count));
        for (std::int64_t entry = 0; entry < entries.count; ++entry) hits.push_back({entry, 0});
        for (int axis = 0; axis < outer_rank(); ++axis) {
            const std::vector<std::int64_t> indices = read_axis_(axis, entries, stop);
            const auto [lowest, highest] = std::ranges::minmax(indices);
            check_index(lowest, shape()[axis]);
            check_index(highest, shape()[axis]);
            Bounds& bounds = box[static_cast<std::size_t>(axis)];
            bounds = {std::min(bounds.lowest, lowest), std::max(bounds.highest, highest)};
            auto kept = hits.begin();
            for (const Hit hit : hits) {
                const auto place = place_in(region[axis], indices[static_cast<std::size_t>(hit.from)]);
                if (place) *kept++ = {hit.from, hit.to * region[axis].count + *place};
            }
            hits.erase(kept, hits.end());
        }
        return hits;
    }

    AxisReader read_axis_;
    mutable std::mutex mutex_;
    /// By the first entry of the group.
    mutable std::map<std::int64_t, Box> boxes_;
};

/// Or -1.
std::int64_t entry_count(const Source& indices, int rank, int entry_axis) {
    if (indices.ndim() != rank || !indices.dtype().is_integer()) return -1;
    return indices.shape()[entry_axis];
}

AxisReader unravelling(SourcePtr positions, const Shape& shape) {
    return [all = std::move(positions), strides = Layout::row_major(shape).strides(), shape](
               int axis, const Range& entries, const std::stop_token& stop) {
        std::vector<std::int64_t> indices = read_indices(*all, {entries}, stop);
        for (std::int64_t& index : indices) {
            // A position outside the tensor stays outside its first axis.
            if (index >= 0) index /= strides[static_cast<std::size_t>(axis)];
            if (axis > 0) index %= shape[axis];
        }
        return indices;
    };
}

}  // namespace
}  // namespace loupe::sparse

namespace loupe {

SourcePtr coo_source(std::string subject, const Shape& shape, std::vector<SourcePtr> indices, SourcePtr values) {
    std::int64_t count = indices.empty() ? -1 : sparse::entry_count(*indices.front(), 1, 0);
    for (const SourcePtr& axis : indices) {
        if (sparse::entry_count(*axis, 1, 0) != count) count = -1;
    }
    const auto rank = static_cast<int>(indices.size());
    const auto read_axis = [all = std::move(indices)](int axis, const Range& entries, const std::stop_token& stop) {
        return sparse::read_indices(*all[static_cast<std::size_t>(axis)], {entries}, stop);
    };
    return std::make_shared<sparse::CooSource>(std::move(subject), shape, rank, count, read_axis, std::move(values));
}

SourcePtr coo_source(std::string subject, const Shape& shape, SourcePtr indices, CooIndices form, SourcePtr values) {
    if (form == CooIndices::Positions) {
        const std::int64_t count = sparse::entry_count(*indices, 1, 0);
        return std::make_shared<sparse::CooSource>(std::move(subject), shape, shape.ndim(), count,
                                                   sparse::unravelling(std::move(indices), shape), std::move(values));
    }
    const int entry_axis = form == CooIndices::AxisByEntry ? 1 : 0;
    const std::int64_t count = sparse::entry_count(*indices, 2, entry_axis);
    const int rank = count >= 0
                         ? static_cast<int>(std::min<std::int64_t>(indices->shape()[1 - entry_axis], max_rank + 1))
                         : shape.ndim();
    const auto read_axis = [all = std::move(indices), entry_axis](int axis, const Range& entries,
                                                                  const std::stop_token& stop) {
        Region region{Range{axis}, Range{axis}};
        region[entry_axis] = entries;
        return sparse::read_indices(*all, region, stop);
    };
    return std::make_shared<sparse::CooSource>(std::move(subject), shape, rank, count, read_axis, std::move(values));
}

}  // namespace loupe
