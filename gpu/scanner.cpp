#include "gpu/scanner.h"

#include <algorithm>
#include <cstring>

#include "core/tensor/backend.h"
#include "core/tensor/strided_loop.h"
#include "gpu/box.h"

namespace loupe::gpu {
namespace {

/// Listing this many more matches than are wanted is quicker than another pass to narrow them down.
constexpr std::int64_t spare_matches = 1024;

/// For values that fit in a launch. It has no memory for its partial results yet.
template <class Fold>
Reduce<Fold> plan_reduce(const ConstTensorView& values, const Layout& places, const Fold& fold) {
    const StridedInput input = strided(values);
    const StridedLoop<2> loop(values.shape(), {&input.strides_bytes, &places.strides()});
    std::vector<Box::Axis> axes;
    for (const auto& axis : std::span(loop.axes).first(loop.rank)) {
        axes.push_back({axis.size, {axis.strides_bytes[0], axis.strides_bytes[1]}});
    }
    return {blocks_for<Reduce<Fold>>(values.size()),
            input.data + loop.offsets_bytes[0],
            places.offset() + loop.offsets_bytes[1],
            format_of(values.dtype()),
            indexer_of(axes),
            fold,
            nullptr};
}

/// The key of the 64-bit integer nearest to `value`, among those that were found.
scan::Key key_near(double value, const scan::Landmarks& found, DType dtype) {
    const scan::Key key = dtype == DType::Int64 ? scan::key_of(convert_element<std::int64_t>(value))
                                                : convert_element<std::uint64_t>(value);
    return std::clamp(key, found.minimum.key, found.maximum.key);
}

}  // namespace

template <class Fold>
typename Fold::Partial Scanner::reduce(const Layout& places, const Fold& fold) const {
    Plan plan;
    for_each_launch_region(Region::all(values_.shape()), [&](const Region& part) {
        plan.push_back(plan_reduce(values_.slice(part), places.slice(part), fold));
    });
    return run_and_merge<Reduce<Fold>, typename Fold::Partial>(std::move(plan), values_.device(), run_);
}

scan::Summary Scanner::summarize(const Layout& places, scan::Tally* tally) const {
    const SurveyFold::Partial survey = reduce(places, SurveyFold{});
    return {survey.landmarks, survey.finite.count > 0 ? moments(places, survey, tally) : scan::Moments()};
}

scan::Moments Scanner::moments(const Layout& places, const SurveyFold::Partial& survey, scan::Tally* tally) const {
    const scan::Carrier carrier = scan::carrier_of(values_.dtype());
    const int exponent = scan::Moments::exponent_for(std::max(-survey.finite.minimum, survey.finite.maximum));
    SpreadFold fold{.subtracts_keys = carrier >= scan::Carrier::Int64, .scale = std::ldexp(1.0, -exponent)};
    fold.pivot = survey.finite.mean() * fold.scale;
    if (fold.subtracts_keys) fold.pivot_key = key_near(fold.pivot, survey.landmarks, values_.dtype());
    Tensor counts;
    if (tally != nullptr) {
        counts = room_for<std::int64_t>(std::ssize(tally->counts), values_.device());
        counts.view().set_zero();
        fold.counts = counts.view().data();
        fold.tallies_in_float = carrier == scan::Carrier::Float;
        fold.tally_centre = tally->centre;
        fold.tally_scale = tally->scale;
    }

    const SpreadFold::Partial spread = reduce(places, fold);
    if (tally != nullptr) {
        std::ranges::transform(tally->counts, fetch<std::int64_t>(counts), tally->counts.begin(), std::plus{});
        tally->has_rounded |= spread.rounded > 0;
    }
    if (!fold.subtracts_keys) return {survey.finite.count, fold.pivot, spread.sum, spread.squares, exponent};
    const scan::Moments about_pivot(survey.finite.count, 0, spread.sum, spread.squares);
    if (carrier == scan::Carrier::UInt64) return about_pivot.shifted(fold.pivot_key);
    return about_pivot.shifted(scan::value_of(fold.pivot_key, DType::Int64).to<std::int64_t>());
}

scan::Hits Scanner::find(const Layout& places, const scan::Test& test, std::int64_t limit, std::int64_t before) const {
    MatchFold fold{test, std::min(before, places.highest_position() + 1), format_};
    auto [count, early] = reduce(places, fold);
    if (limit == 0 || early == 0) return {count};

    // Halves the places until few more than the wanted matches lie before them.
    for (std::int64_t too_low = places.lowest_position(); early - spare_matches > limit;) {
        MatchFold narrower = fold;
        narrower.before = too_low + (fold.before - too_low) / 2;
        if (const std::int64_t fewer = reduce(places, narrower).early; fewer < limit) {
            too_low = narrower.before;
        } else {
            fold = narrower;
            early = fewer;
        }
    }
    scan::Hits hits{count, list(places, fold, early)};
    hits.keep_first(limit);
    return hits;
}

std::vector<scan::Hit> Scanner::list(const Layout& places, MatchFold fold, std::int64_t count) const {
    Tensor found_count = Tensor::zeros({}, DType::Int64, values_.device());
    Tensor found = room_for<MatchFold::Found>(count, values_.device());
    fold.found_count = found_count.view().data();
    fold.found = found.view().data();
    reduce(places, fold);
    std::vector<scan::Hit> hits;
    for (const MatchFold::Found& one : fetch<MatchFold::Found>(found)) {
        std::array<std::byte, sizeof one.parts> item{};
        for (int part = 0; part < format_.parts; ++part) {
            std::memcpy(&item[static_cast<std::size_t>(part) * format_.part_bytes], &one.parts[part],
                        format_.part_bytes);
        }
        hits.push_back({one.place, Scalar::from_bytes(values_.dtype(), item.data())});
    }
    return hits;
}

std::vector<scan::PoolCell> Scanner::pool(const scan::PoolAxis& rows, const scan::PoolAxis& columns) const {
    const auto side_of = [this](const scan::PoolAxis& axis, int number) {
        const std::int64_t size = values_.shape()[number];
        return Pool::Side{axis, size, strided(values_).strides_bytes[number], axis.cell_of(size - 1) + 1};
    };
    Pool kernel{.values = values_.data(), .format = format_, .outer = side_of(rows, 0), .inner = side_of(columns, 1)};
    const std::int64_t cells_per_row = kernel.inner.cells;
    const bool lies_in_columns = std::abs(kernel.outer.stride_bytes) < std::abs(kernel.inner.stride_bytes);
    if (lies_in_columns) std::swap(kernel.outer, kernel.inner);

    const std::int64_t width = kernel.inner.axis.most_per_cell(kernel.inner.size);
    const std::int64_t most_items = width * kernel.outer.axis.most_per_cell(kernel.outer.size);
    // A warp reads along a row where the cell is that wide. Larger cells get whole blocks, and then several pieces.
    const std::int64_t wanted_threads =
        std::max(std::min<std::int64_t>(width, 32), most_items / Pool::items_per_thread);
    kernel.team_threads =
        std::bit_floor(static_cast<std::uint32_t>(std::min<std::int64_t>(wanted_threads, block_threads)));
    kernel.pieces_per_cell = divide_up(most_items, kernel.team_threads * Pool::items_per_thread);
    kernel.blocks = static_cast<std::uint32_t>(divide_up(kernel.piece_count(), block_threads / kernel.team_threads));
    Tensor on_device = room_for<scan::PoolCell>(kernel.piece_count(), values_.device());
    kernel.pieces = on_device.view().data();
    run_({kernel});

    const std::vector<scan::PoolCell> pieces = fetch<scan::PoolCell>(on_device);
    std::vector<scan::PoolCell> cells(static_cast<std::size_t>(kernel.outer.cells * kernel.inner.cells));
    for (std::int64_t piece = 0; piece < kernel.piece_count(); ++piece) {
        const std::int64_t cell = piece / kernel.pieces_per_cell;
        const std::int64_t turned = cell % kernel.inner.cells * cells_per_row + cell / kernel.inner.cells;
        cells[lies_in_columns ? turned : cell].merge(pieces[piece]);
    }
    return cells;
}

}  // namespace loupe::gpu
