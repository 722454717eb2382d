#include "core/document/view_facts.h"

#include <algorithm>
#include <cstring>

#include "core/source/blocks.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

bool holds_a_true(const Source& mask, const std::stop_token& stop) {
    const BlockGrid grid = BlockGrid::aligned_to_chunks(mask, 1 << 20);
    for (std::int64_t number = 0; number < grid.count(); ++number) {
        const Tensor block = mask.read(grid[number], stop);
        if (std::memchr(block.view().data(), 1, static_cast<std::size_t>(block.view().size())) != nullptr) return true;
    }
    return false;
}

/// The axis of `shape` along which one of the layout's runs, with its indices there; nothing if it crosses several.
std::optional<std::pair<int, Range>> axis_followed(const Shape& shape, const Layout& layout, int view_axis) {
    const std::int64_t count = layout.shape()[view_axis];
    if (count < 2) return std::nullopt;
    const std::int64_t stride = layout.strides()[view_axis];
    const Dims first = shape.unravel(layout.offset());
    const Dims last = shape.unravel(layout.offset() + (count - 1) * stride);
    std::optional<std::pair<int, Range>> found;
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        const std::int64_t distance = last[axis] - first[axis];
        if (distance == 0) continue;
        if (found || distance % (count - 1) != 0) return std::nullopt;
        found = {axis, Range{first[axis], count, distance / (count - 1)}};
    }
    return found;
}

}  // namespace

OpenTensor peek_tensor(const Document& document, const std::string& name) {
    Document::Reading reading = document.read_tensor(name);
    return {.name = name,
            .draft = std::move(reading.draft),
            .map = std::move(reading.map),
            .warning = std::move(reading.warning)};
}

bool has_unwritten(const Draft& draft, const ViewMap& view, const std::stop_token& stop) {
    const SourcePtr mask = draft.snapshot()->unwritten_mask();
    if (!mask || view.shape().num_elements() == 0) return false;
    const ViewMap* input = &view;
    while (!input->stored_elements()) input = &input->derivation()->input;
    const ViewMap stored = input->stored_elements().value();
    // One element of each chunk shows, at a fraction of the cost, that a large tensor is complete.
    const SourcePtr saved = draft.saved().values;
    const Shape chunk = saved->chunk_shape();
    Region corners = Region::all(mask->shape());
    for (int axis = 0; axis < corners.ndim(); ++axis)
        corners[axis] = {0, divide_up(corners[axis].count, chunk[axis]), chunk[axis]};
    if (const auto* sparse = saved->extension<SparseStorage>();
        sparse != nullptr && corners.num_elements() < stored.shape().num_elements() / 4096) {
        const SourcePtr saved_mask = sparse->unwritten_mask();
        if (!saved_mask || !holds_a_true(*make_view(saved_mask, ViewMap(mask->shape()).slice(corners)), stop))
            return false;
    }
    return holds_a_true(*make_view(mask, stored), stop);
}

bool says_something(const AxisInfo& axis) {
    return !axis.name.empty() || !axis.units.empty() || axis.coordinates;
}

std::vector<AxisInfo> axes_in_view(const std::vector<AxisInfo>& axes, const ViewMap& view) {
    const Shape& shape = view.base_shape();
    if (view.derivation() != nullptr || view.stages().size() != 1 || std::ssize(axes) != shape.ndim()) return {};
    const Layout& layout = view.stages().front();
    if (layout == Layout::row_major(shape)) return axes;
    if (layout.num_elements() == 0) return {};
    std::vector<AxisInfo> result(layout.dims().size());
    std::vector<bool> is_taken(axes.size());
    for (int view_axis = 0; view_axis < layout.ndim(); ++view_axis) {
        const auto followed = axis_followed(shape, layout, view_axis);
        if (!followed && layout.shape()[view_axis] > 1) return {};
        if (!followed) continue;
        const auto& [axis, range] = *followed;
        // A reshape has split it.
        if (is_taken[axis]) return {};
        is_taken[axis] = true;
        AxisInfo& info = result[view_axis] = axes[axis];
        if (!info.coordinates) continue;
        const Shape& labels = info.coordinates->shape();
        const bool fits = labels.ndim() == 1 && range.fits(labels[0]);
        info.coordinates = fits ? make_view(info.coordinates, ViewMap(labels).slice({range})) : nullptr;
    }
    return std::ranges::any_of(result, says_something) ? result : std::vector<AxisInfo>{};
}

}  // namespace loupe
