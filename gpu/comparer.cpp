#include "gpu/comparer.h"

#include "core/tensor/strided_loop.h"
#include "gpu/box.h"

namespace loupe::gpu {
namespace {

/// For values that fit in a launch. It has no memory for its partial results yet.
ComparePairs plan_pairs(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                        compare::Tolerance tolerance) {
    const StridedInput one = strided(a);
    const StridedInput other = strided(b);
    const StridedLoop<3> loop(a.shape(), {&one.strides_bytes, &other.strides_bytes, &places.strides()});
    std::vector<Box::Axis> item_axes;
    std::vector<Box::Axis> place_axes;
    for (const auto& axis : std::span(loop.axes).first(loop.rank)) {
        item_axes.push_back({axis.size, {axis.strides_bytes[0], axis.strides_bytes[1]}});
        place_axes.push_back({axis.size, {axis.strides_bytes[2], 0}});
    }
    return {.blocks = blocks_for<ComparePairs>(a.size()),
            .a = one.data + loop.offsets_bytes[0],
            .b = other.data + loop.offsets_bytes[1],
            .first_place = places.offset() + loop.offsets_bytes[2],
            .format_a = format_of(a.dtype()),
            .format_b = format_of(b.dtype()),
            .items = indexer_of(item_axes),
            .places = indexer_of(place_axes),
            .tolerance = tolerance,
            .steps = compare::steps_of(compare::step_dtype(a.dtype(), b.dtype())),
            .partials = nullptr};
}

}  // namespace

compare::Discrepancy compare_on_gpu(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                    compare::Tolerance tolerance, const RunPlan& run) {
    Plan plan;
    for_each_launch_region(Region::all(a.shape()), [&](const Region& part) {
        plan.push_back(plan_pairs(a.slice(part), b.slice(part), places.slice(part), tolerance));
    });
    return run_and_merge<ComparePairs, compare::Discrepancy>(std::move(plan), a.device(), run);
}

}  // namespace loupe::gpu
