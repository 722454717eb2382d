#pragma once

#include "core/tensor/compare_data.h"
#include "gpu/kernels/scan_number.h"

namespace loupe::gpu {

template <class Memory>
LOUPE_ON_GPU compare::Value<double> load_value(const Memory& memory, const NumberFormat& format, const std::byte* at) {
    const std::uint64_t bits = load_bits(memory, at, format.part_bytes);
    if (!format.is_float())
        return compare::Value<double>::of_integer(format.integer_of(bits), format.kind == NumberFormat::Signed);
    if (format.parts == 1) return {format.double_of(bits)};
    return {format.double_of(bits), format.double_of(load_bits(memory, at + format.part_bytes, format.part_bytes))};
}

/// Every figure of a comparison in one pass. Each block leaves one Discrepancy, and the host merges those in order.
struct ComparePairs {
    using Shared = Partials<compare::Discrepancy>;
    static constexpr std::size_t items_per_thread = 64;

    std::uint32_t blocks;
    const std::byte* a;
    const std::byte* b;
    std::int64_t first_place;
    NumberFormat format_a;
    NumberFormat format_b;
    /// The offset `to` is from `a`, and `from` is from `b`.
    Indexer items;
    /// The offset `to` is from `first_place`.
    Indexer places;
    compare::Tolerance tolerance;
    compare::Steps steps;
    std::byte* partials;

    template <class Memory>
    LOUPE_ON_GPU void load(const Memory& memory, Thread thread, Shared& shared) const {
        compare::Discrepancy found;
        std::uint32_t item = thread.block * std::uint32_t{items_per_thread} * block_threads + thread.index;
        LOUPE_NO_UNROLL
        for (std::size_t k = 0; k < items_per_thread && item < items.count; ++k, item += block_threads) {
            const Offsets offsets = items.locate(item);
            const compare::Value<double> one = load_value(memory, format_a, a + offsets.to);
            const compare::Value<double> other = load_value(memory, format_b, b + offsets.from);
            const compare::Gap gap = compare::gap_between(one, other, tolerance);
            // An element without an error needs no place.
            const bool differs = gap.absolute != 0;
            const bool has_steps = differs && one.is_finite() && other.is_finite();
            found.add(one, other, gap, has_steps ? steps.between(one, other) : 0,
                      differs ? first_place + places.locate(item).to : 0);
        }
        shared.set(thread.index, found);
    }

    template <class Memory>
    LOUPE_ON_GPU void store(const Memory& memory, Thread thread, const Shared& shared) const {
        if (thread.index == 0) store_packed(memory, partials, thread.block, shared.merged(0, block_threads));
    }
};

}  // namespace loupe::gpu
