#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/tensor/tensor.h"
#include "gpu/plan.h"

namespace loupe::gpu {

/// Returns when the plan's kernels are done.
using RunPlan = std::function<void(const Plan&)>;

/// Device memory for `count` of T.
template <class T>
Tensor room_for(std::int64_t count, Device device) {
    return Tensor::uninitialized({count * std::int64_t{sizeof(T)}}, DType::UInt8, device);
}

template <class T>
std::vector<T> fetch(const Tensor& bytes) {
    std::vector<T> items(static_cast<std::size_t>(bytes.view().size()) / sizeof(T));
    bytes.view().copy_to(TensorView(items.data(), bytes.shape(), DType::UInt8));
    return items;
}

/// Runs launches of Kernel, whose blocks each leave a Partial at `partials`, and merges those in order.
template <class Kernel, class Partial>
Partial run_and_merge(Plan plan, Device device, const RunPlan& run) {
    std::int64_t blocks = 0;
    for (const Launch& launch : plan) blocks += std::get<Kernel>(launch).blocks;
    Tensor partials = room_for<Partial>(blocks, device);
    std::byte* next = partials.view().data();
    for (Launch& launch : plan) {
        auto& kernel = std::get<Kernel>(launch);
        kernel.partials = next;
        next += kernel.blocks * sizeof(Partial);
    }
    run(plan);
    Partial all;
    for (const Partial& partial : fetch<Partial>(partials)) all.merge(partial);
    return all;
}

/// Calls `visit` with regions that cover `region`, and fit in a launch each.
inline void for_each_launch_region(const Region& region, const std::function<void(const Region&)>& visit) {
    const Shape shape = region.shape();
    if (shape.num_elements() <= most_launch_items) return visit(region);
    const auto [first, second] = region.halves(static_cast<int>(std::ranges::max_element(shape) - shape.begin()));
    for_each_launch_region(first, visit);
    for_each_launch_region(second, visit);
}

}  // namespace loupe::gpu
