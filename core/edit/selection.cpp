#include "core/edit/selection.h"

#include <algorithm>
#include <cstring>

#include "core/compute/parallel.h"
#include "core/source/blocks.h"
#include "core/tensor/tensor.h"
#include "core/view/pieces.h"

namespace loupe {
namespace {

constexpr std::size_t most_regions = 256;
constexpr int most_search_steps = 256;
/// A plain loop sets so many before a kernel has been chosen.
constexpr std::int64_t most_looped_elements = 128;

const Shape& shape_below(const ViewMap& view, std::size_t stage) {
    return stage == 0 ? view.base_shape() : view.stages()[stage - 1].shape();
}

bool cut_stage(const ViewMap& view, std::size_t stage, const Layout& positions, const Layout& partner,
               const PieceVisitor& visit) {
    if (stage == 0) return for_each_piece(view.base_shape(), positions, partner, visit);
    return for_each_piece(shape_below(view, stage), positions, partner, [&](const Region& piece, const Layout& part) {
        return cut_stage(view, stage - 1, view.stages()[stage - 1].slice(piece), part, visit);
    });
}

/// `positions_in_common`, without its divisions where there are no gaps.
Range common_positions(const Range& range, const Range& other) {
    if (range.step != 1 || other.step != 1) return positions_in_common(range, other);
    const std::int64_t first = std::max(range.start, other.start);
    return {first - range.start, std::max<std::int64_t>(std::min(range.last(), other.last()) - first + 1, 0)};
}

/// Sets the elements of `box` in `values`, which holds `region` in host memory, from an axis on.
void fill_box(const Region& box, const Region& region, const TensorView& values, std::span<const std::byte> item,
              int axis, std::int64_t place) {
    if (axis == box.ndim()) {
        std::memcpy(values.data() + place * std::ssize(item), item.data(), item.size());
        return;
    }
    const Range common = common_positions(region[axis], box[axis]);
    for (std::int64_t i = 0; i < common.count; ++i)
        fill_box(box, region, values, item, axis + 1, place + common.at(i) * values.strides()[axis]);
}

bool share_an_element(const Region& a, const Region& b) {
    return std::ranges::equal(a, b, [](const Range& x, const Range& y) { return common_positions(x, y).count > 0; });
}

/// Whether each stride exceeds the span of the smaller ones, so that no position comes twice. Only the layout that a
/// file gives a tensor can lack that.
bool is_nested(const Layout& layout) {
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    for (int axis = 0; axis < layout.ndim(); ++axis) {
        if (layout.shape()[axis] > 1) axes.emplace_back(std::abs(layout.strides()[axis]), layout.shape()[axis]);
    }
    std::ranges::sort(axes);
    std::int64_t span = 0;
    for (const auto& [stride, size] : axes) {
        if (stride <= span) return false;
        span += stride * (size - 1);
    }
    return true;
}

/// With one index along each axis that stays on the same elements.
ViewMap without_standing_axes(const ViewMap& view) {
    Region kept = Region::all(view.shape());
    for (int axis = 0; axis < kept.ndim(); ++axis) {
        if (view.stages().back().strides()[axis] == 0) kept[axis].count = 1;
    }
    return view.placement().slice(kept);
}

/// Of `positions` of the last stage.
Region storage_bounds(const ViewMap& view, const Layout& positions) {
    std::size_t stage = view.stages().size() - 1;
    Region box = bounding_box(shape_below(view, stage), positions);
    while (stage-- > 0) box = bounding_box(shape_below(view, stage), view.stages()[stage].slice(box));
    return box;
}

/// Halves `positions` until each part misses `region` or one element hits it. Says yes when it runs out of steps.
bool search(const ViewMap& view, const Layout& positions, const Region& region, int& steps_left) {
    const Region box = storage_bounds(view, positions);
    const auto common = positions_in_common(box, region);
    if (!common) return false;
    if (common->num_elements() == box.num_elements() || --steps_left < 0) return true;
    const auto [first, second] = halves(positions);
    return search(view, positions.slice(first), region, steps_left) ||
           search(view, positions.slice(second), region, steps_left);
}

}  // namespace

Region storage_bounds(const ViewMap& view) {
    return storage_bounds(view, view.stages().back());
}

bool for_few_storage_pieces(const ViewMap& view, const Layout& partner,
                            const std::function<void(const Region&, const Layout&)>& visit) {
    std::size_t count = 0;
    return cut_stage(view, view.stages().size() - 1, view.stages().back(), partner,
                     [&](const Region& region, const Layout& part) {
                         visit(region, part);
                         return ++count <= most_regions;
                     });
}

ScatteredView::ScatteredView(const ViewMap& view)
    : map_(view.placement()), inverses_(view.stages().begin(), view.stages().end()) {
    if (is_nested(view.stages().front())) return;
    throw Error(ErrorKind::NotImplemented,
                "this tensor's elements overlap in its storage, and the view is spread too far over them; "
                "edit a smaller part, or the tensor in its own shape");
}

std::vector<ScatteredView::Hit> ScatteredView::hits_in(const Region& region, const Layout& places) const {
    const Layout positions = Layout::row_major(map_.base_shape()).slice(region);
    const Shape& shape = positions.shape();
    const int last = shape.ndim() - 1;
    std::vector<Hit> hits;
    Dims index(shape.dims().size());
    for (std::int64_t rows = shape.num_elements() / shape[last]; rows > 0; --rows) {
        const std::int64_t row_position = positions.position_of(index);
        const std::int64_t row_place = places.position_of(index);
        for (std::int64_t i = 0; i < shape[last]; ++i) {
            // An absent position stays absent in every later stage.
            std::int64_t position = row_position + i * positions.strides()[last];
            for (const LayoutInverse& inverse : inverses_) position = inverse(position);
            if (position != LayoutInverse::absent) hits.push_back({row_place + i * places.strides()[last], position});
        }
        for (int axis = last - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
    }
    return hits;
}

Selection::Selection(const ViewMap& view)
    : storage_shape_(view.base_shape()),
      bounds_(storage_bounds(view)),
      first_position_(view.base_position(Dims(view.shape().dims().size()))) {
    const ViewMap moving = without_standing_axes(view);
    has_repeats_ = moving.shape() != view.shape();
    const bool may_overlap = !is_nested(moving.stages().front());
    const Layout nowhere(moving.shape(), Dims(moving.shape().dims().size()));
    const bool are_few = for_few_storage_pieces(moving, nowhere, [&](const Region& piece, const Layout&) {
        const auto overlaps = [&](const Region& other) { return share_an_element(piece, other); };
        has_repeats_ = has_repeats_ || (may_overlap && std::ranges::any_of(regions_, overlaps));
        regions_.push_back(piece);
    });
    if (are_few) return;
    regions_ = std::vector<Region>();
    scattered_ = std::make_shared<ScatteredView>(moving);
}

Selection Selection::whole_elements(const Shape& storage) const {
    if (storage == storage_shape_) return *this;
    const auto leading = [&](const Region& region) {
        return Region(std::vector<Range>(region.begin(), region.begin() + storage.ndim()));
    };
    Selection elements;
    elements.storage_shape_ = storage;
    elements.bounds_ = leading(bounds_);
    elements.first_position_ = first_position_ / (storage_shape_.num_elements() / storage.num_elements());
    if (scattered_) elements.regions_.push_back(elements.bounds_);
    for (const Region& region : regions_) {
        const Region own = leading(region);
        if (std::ranges::find(elements.regions_, own) == elements.regions_.end()) elements.regions_.push_back(own);
    }
    return elements;
}

bool Selection::may_touch(const Region& region) const {
    int steps_left = most_search_steps;
    if (scattered_) return search(scattered_->map(), scattered_->map().stages().back(), region, steps_left);
    return std::ranges::any_of(regions_, [&](const Region& own) { return share_an_element(region, own); });
}

bool Selection::surely_covers(const Region& region) const {
    const auto holds = [](const Range& own, const Range& range) {
        return common_positions(range, own).count == range.count;
    };
    return std::ranges::any_of(regions_, [&](const Region& own) { return std::ranges::equal(own, region, holds); });
}

void Selection::fill(const Region& region, const TensorView& values, const Scalar& value,
                     const std::stop_token& stop) const {
    const bool is_plain = values.device().is_cpu() && value.dtype() == values.dtype() && !value.dtype().has_handles();
    for (const Region& own : regions_) {
        if (is_plain && own.num_elements() <= most_looped_elements) {
            fill_box(own, region, values, value.bytes(), 0, 0);
        } else if (const auto common = positions_in_common(region, own)) {
            values.slice(*common).fill(value);
        }
    }
    if (!scattered_) return;
    const auto common = positions_in_common(region, bounds_);
    if (!common) return;
    if (values.device().is_cpu()) return fill_scattered(region.part(*common), values.slice(*common), value);
    // A launch for each scattered element would take far longer than this round trip.
    Tensor on_host = values.slice(*common).to_cpu();
    fill_scattered(region.part(*common), on_host.view(), value);
    on_host.view().copy_to(values.slice(*common), stop);
}

void Selection::fill_scattered(const Region& region, const TensorView& values, const Scalar& value) const {
    const BlockGrid blocks = BlockGrid::contiguous(values.shape(), 1 << 16);
    const std::size_t item_bytes = value.bytes().size();
    parallel_for(blocks.count(), 1, [&](std::int64_t next, std::int64_t end) {
        for (; next < end; ++next) {
            const auto hits = scattered_->hits_in(region.part(blocks[next]), values.layout().slice(blocks[next]));
            if (hits.empty()) continue;
            // The first is filled, so that the handles that the others copy point into the destination's own store.
            const TensorView first = values.with_layout(Layout({}, {}, hits.front().place));
            first.fill(value);
            for (const ScatteredView::Hit& hit : std::span(hits).subspan(1))
                std::memcpy(values.data() + hit.place * static_cast<std::int64_t>(item_bytes), first.data(),
                            item_bytes);
        }
    });
}

}  // namespace loupe
