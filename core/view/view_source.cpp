#include "core/view/view_source.h"

#include <algorithm>
#include <numeric>

#include "core/source/extensions.h"
#include "core/view/converted_source.h"
#include "core/view/pieces.h"
#include "core/view/reduced_source.h"
#include "core/view/view_parts.h"

namespace loupe {
namespace {

using RegionReader = std::function<void(const Region&, const TensorView&)>;

constexpr std::int64_t scratch_bytes = std::int64_t{4} << 20;

/// Whether reading everything between the first and the last position beats reading many small pieces.
bool is_dense_but_fragmented(const Shape& base, const Layout& positions, const Layout& destination) {
    const std::int64_t count = positions.num_elements();
    if ((positions.highest_position() - positions.lowest_position()) / 4 >= count) return false;
    std::int64_t allowed = std::max<std::int64_t>(std::int64_t{2} * max_rank, count / 4096);
    return !for_each_piece(base, positions, destination, [&](const Region&, const Layout&) { return --allowed > 0; });
}

void gather(const Shape& base, const Layout& positions, const TensorView& destination, const RegionReader& read) {
    if (!is_dense_but_fragmented(base, positions, destination.layout())) {
        for_each_piece(base, positions, destination.layout(), [&](const Region& region, const Layout& part) {
            read(region, destination.with_layout(part));
            return true;
        });
        return;
    }
    const std::int64_t lowest = positions.lowest_position();
    const std::int64_t span = positions.highest_position() - lowest + 1;
    if (span > scratch_bytes / std::max<std::int64_t>(destination.dtype().item_bytes(), 1)) {
        const auto [first, second] = halves(positions);
        for (const Region& half : {first, second}) gather(base, positions.slice(half), destination.slice(half), read);
        return;
    }
    Tensor run = Tensor::uninitialized({span}, destination.dtype(), destination.device());
    gather(base, Layout({span}, {1}, lowest), run.view(), read);
    run.view().with_layout({positions.shape(), positions.strides(), positions.offset() - lowest}).copy_to(destination);
}

/// For each axis of `layout`, how many of its indices it takes to cross one `chunk` of `base`.
Shape chunk_through(const Shape& base, const Shape& chunk, const Layout& layout) {
    const Dims base_strides = Layout::row_major(base).strides();
    Dims through(layout.dims().size(), 1);
    for (int axis = 0; axis < layout.ndim() && layout.num_elements() > 0; ++axis) {
        const std::int64_t size = layout.shape()[axis];
        const std::int64_t stride = std::abs(layout.strides()[axis]);
        for (int crossed = 0; crossed < base.ndim(); ++crossed) {
            const std::int64_t extent = std::min(chunk[crossed], base[crossed]);
            if (extent > 1 && (size - 1) * stride >= base_strides[crossed]) {
                through[axis] = std::min(size, divide_up(extent * base_strides[crossed], stride));
                break;
            }
        }
    }
    return through;
}

class ViewSource final : public Source, public scan::Divisible {
public:
    ViewSource(SourcePtr base, ViewMap map) : base_(std::move(base)), map_(std::move(map)) {}

    const Shape& shape() const override { return map_.shape(); }
    DType dtype() const override { return base_->dtype(); }
    bool reaches(Device device) const override { return base_->reaches(device); }

    Shape chunk_shape() const override {
        Shape chunk = base_->chunk_shape();
        const Shape* below = &map_.base_shape();
        for (const Layout& stage : map_.stages()) {
            chunk = chunk_through(*below, chunk, stage);
            below = &stage.shape();
        }
        return chunk;
    }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        return scan::for_each_part_of_view(base_, map_, region, places, visit, stop);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        read_stage(map_.stages().size() - 1, region, destination, stop);
    }

    void read_stage(std::size_t stage, const Region& region, const TensorView& destination,
                    const std::stop_token& stop) const {
        throw_if_stopped(stop);
        const Layout positions = map_.stages()[stage].slice(region);
        if (stage == 0) return read_positions(*base_, positions, destination, stop);
        gather(map_.stages()[stage - 1].shape(), positions, destination,
               [&](const Region& piece, const TensorView& part) { read_stage(stage - 1, piece, part, stop); });
    }

    SourcePtr base_;
    ViewMap map_;
};

/// Turns the input so that its axes are in the storage's order, reduces that, and turns the result back.
SourcePtr reduce_in_storage_order(const Placer& place, const ViewMap& input, const Reduction& reduction) {
    const Dims& strides = input.stages().back().strides();
    std::vector<int> order(strides.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int axis) { return std::abs(strides[axis]); });
    Reduction turned = reduction;
    std::vector<int> back(order.size());
    for (int axis = 0; axis < std::ssize(order); ++axis) {
        turned.along[axis] = reduction.along[order[axis]];
        back[order[axis]] = axis;
    }
    const SourcePtr reduced = make_reduced(make_view_by(place, input.transposed(order)), std::move(turned));
    return make_view(reduced, ViewMap(reduced->shape()).transposed(back));
}

SourcePtr derive(const Placer& place, const Derivation& derivation) {
    if (const auto* reduction = std::get_if<Reduction>(&derivation.operation)) {
        return reduce_in_storage_order(place, derivation.input, *reduction);
    }
    if (const auto* field = std::get_if<Field>(&derivation.operation)) {
        return make_subarray_field(make_view_by(place, derivation.input), field->name);
    }
    return make_regrouped(make_view_by(place, derivation.input), std::get<DType>(derivation.operation));
}

SourcePtr placed(SourcePtr base, const ViewMap& placement) {
    if (placement.base_shape() != base->shape()) {
        throw_invalid("a view of the shape " + placement.base_shape().to_string() + " does not fit " +
                      base->to_string());
    }
    if (placement.is_identity()) return base;
    return std::make_shared<ViewSource>(std::move(base), placement);
}

}  // namespace

SourcePtr make_view(SourcePtr base, const ViewMap& map) {
    return make_view_by([&](const ViewMap& placement) { return placed(base, placement); }, map);
}

SourcePtr make_view_by(const Placer& place, const ViewMap& map) {
    const Derivation* derivation = map.derivation();
    SourcePtr values =
        derivation != nullptr ? placed(derive(place, *derivation), map.placement()) : place(map.placement());
    if (const auto dtype = map.base_dtype(); dtype && dtype != values->dtype()) {
        throw_invalid("a view of " + dtype->name() + " does not fit " + values->to_string());
    }
    return make_converted(std::move(values), map.conversions());
}

void read_positions(const Source& source, const Layout& positions, const TensorView& destination,
                    const std::stop_token& stop) {
    if (const auto* strided = source.extension<StridedAccess>())
        return strided->read_strided(positions, destination, stop);
    read_by_regions(source, positions, destination, stop);
}

void read_by_regions(const Source& source, const Layout& positions, const TensorView& destination,
                     const std::stop_token& stop) {
    gather(source.shape(), positions, destination,
           [&](const Region& region, const TensorView& part) { source.read(region, part, stop); });
}

}  // namespace loupe
