#include "core/analysis/distribution_builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/tensor/tensor.h"

namespace loupe::scan {
namespace {

constexpr std::size_t negative_bit = Tally::bucket_count / 2;
/// Of the differences that overflow a float32.
constexpr std::size_t infinite_bucket = 0x7f80;

/// Some finite values from all over a block, in order. Zeros are left out, as they often stand for no value.
std::vector<double> sample_of(const ConstTensorView& values) {
    const ConstTensorView flat = values.with_layout(values.layout().collapsed());
    Region picked = Region::all(flat.shape());
    std::int64_t room = 128;
    for (int axis = 0; axis < flat.rank(); ++axis) {
        const std::int64_t size = flat.shape()[axis];
        const std::int64_t wanted = axis + 1 == flat.rank() ? room : std::min<std::int64_t>(room, 8);
        const std::int64_t step = divide_up(size, wanted) | 1;
        picked[axis] = {0, divide_up(size, step), step};
        room /= picked[axis].count;
    }
    std::vector<double> sample = reals_of(flat.slice(picked));
    std::erase_if(sample, [](double value) { return !std::isfinite(value) || value == 0; });
    std::ranges::sort(sample);
    return sample;
}

/// Adds exactly known values to ascending ranges. Where both cover a stretch, the n-th value overall lies between the
/// n-th lowest bound and the n-th highest.
std::vector<Distribution::Range> with_exact(std::vector<Distribution::Range> ranges,
                                            const std::map<double, std::int64_t>& exact) {
    if (exact.empty()) return ranges;
    const auto tallied = std::ssize(ranges);
    for (const auto& [value, count] : exact) ranges.push_back({value, value, count});
    std::vector<Distribution::Range> by_high = ranges;
    std::ranges::inplace_merge(ranges, ranges.begin() + tallied, {}, &Distribution::Range::low);
    std::ranges::inplace_merge(by_high, by_high.begin() + tallied, {}, &Distribution::Range::high);
    std::vector<Distribution::Range> merged;
    for (auto low = ranges.begin(), high = by_high.begin(); low != ranges.end();) {
        const std::int64_t count = std::min(low->count, high->count);
        merged.push_back({low->low, high->high, count});
        if ((low->count -= count) == 0) ++low;
        if ((high->count -= count) == 0) ++high;
    }
    return merged;
}

}  // namespace

std::vector<double> reals_of(const ConstTensorView& values) {
    const Tensor copy = values.to_cpu();
    if (copy.dtype().kind() != DType::Kind::Complex) return copy.view().to_vector<double>();
    const std::byte* const data = copy.view().data();
    std::vector<double> reals;
    for (std::int64_t i = 0; i < values.size(); ++i) {
        reals.push_back(real_of(Scalar::from_bytes(copy.dtype(), data + i * copy.dtype().item_bytes())));
    }
    return reals;
}

TallyOrigin TallyOrigin::for_block(const ConstTensorView& values, const Summary& summary) {
    // Buckets around 0 hold these exactly.
    if (values.dtype().item_bytes() == 1 || values.dtype() == DType::BFloat16) return {};
    const double lowest = real_of(value_of(summary.minimum.key, values.dtype()));
    const double highest = real_of(value_of(summary.maximum.key, values.dtype()));
    std::vector<double> sample = sample_of(values);
    if (sample.empty() || sample.front() == sample.back()) sample = {lowest, highest};
    const double median = sample[sample.size() / 2];
    double spread = sample[sample.size() * 3 / 4] - sample[sample.size() / 4];
    if (spread == 0) spread = sample.back() - sample.front();

    TallyOrigin origin;
    if (std::abs(median) > 4 * spread) origin.centre = median;
    const int exponent = spread > 0 ? std::clamp(std::ilogb(spread), -1000, 1000) : 0;
    if (carrier_of(values.dtype()) != Carrier::Float && std::abs(exponent) > 64)
        origin.scale = std::ldexp(1, -exponent);
    return origin;
}

DistributionBuilder::DistributionBuilder(DType dtype)
    : dtype_(dtype), is_integral_(dtype.is_integer() || dtype.kind() == DType::Kind::Bool) {}

std::shared_ptr<Tally> DistributionBuilder::borrow_tally(const TallyOrigin& origin) {
    const auto held = std::make_shared<std::list<Tally>>();
    if (const std::lock_guard lock(mutex_); !idle_tallies_.empty()) {
        held->splice(held->end(), idle_tallies_, idle_tallies_.begin());
    }
    if (held->empty()) held->push_back({origin.centre, origin.scale});
    return {&held->front(), [this, held](Tally*) {
                const std::lock_guard lock(mutex_);
                idle_tallies_.splice(idle_tallies_.begin(), *held);
            }};
}

bool DistributionBuilder::add_exact(double value, std::int64_t count) {
    if (std::ssize(exact_) >= most_exact_values && !exact_.contains(value)) return false;
    exact_[value] += count;
    return true;
}

void DistributionBuilder::add_rounded(double value, std::int64_t count, const TallyOrigin& origin) {
    const std::shared_ptr<Tally> tally = borrow_tally(origin);
    tally->counts[bucket_for(value, *tally)] += count;
    tally->has_rounded = true;
}

std::size_t DistributionBuilder::bucket_for(double value, const Tally& tally) const {
    if (carrier_of(dtype_) != Carrier::Float) return bucket_of((value - tally.centre) * tally.scale);
    return bucket_of(static_cast<float>(value) - static_cast<float>(tally.centre));
}

Distribution::Range DistributionBuilder::range_of(std::size_t bucket, const Tally& tally) const {
    const auto magnitude = static_cast<std::uint32_t>(bucket & (negative_bit - 1));
    const float edge = edge_of(magnitude);
    double near = edge / tally.scale;
    double far = near;
    if (tally.has_rounded || tally.centre != 0 || magnitude == infinite_bucket) {
        // A difference may have rounded up into this bucket, but cannot have rounded down out of the next.
        near = std::nextafter(edge, 0.0F) / tally.scale;
        if (magnitude != infinite_bucket) far = edge_of(magnitude + 1) / tally.scale;
        if (is_integral_ && far <= 0x1p24) {
            near = std::ceil(edge / tally.scale);
            far = std::max(near, std::ceil(far) - 1);
        }
    }
    if (bucket >= negative_bit) return {tally.centre - far, tally.centre - near};
    return {tally.centre + near, tally.centre + far};
}

std::vector<Distribution::Range> DistributionBuilder::tallied_ranges(const Summary& summary) {
    if (idle_tallies_.empty()) return {};
    Tally& all = idle_tallies_.front();
    for (; idle_tallies_.size() > 1; idle_tallies_.pop_back()) {
        std::ranges::transform(all.counts, idle_tallies_.back().counts, all.counts.begin(), std::plus{});
        all.has_rounded |= idle_tallies_.back().has_rounded;
    }

    // Zeros were counted on their own, so they need not share a bucket. The two buckets at the centre become one.
    std::vector<std::int64_t>& counts = all.counts;
    counts[0] += std::exchange(counts[negative_bit], 0);
    if (summary.zeros > 0) {
        std::int64_t& zeros = exact_[0];
        const std::size_t bucket = bucket_for(0, all);
        counts[bucket == negative_bit ? 0 : bucket] -= summary.zeros - zeros;
        zeros = summary.zeros;
    }

    std::vector<Distribution::Range> ranges;
    const auto add = [&](std::size_t bucket) {
        if (counts[bucket] <= 0) return;
        ranges.push_back(range_of(bucket, all));
        ranges.back().count = counts[bucket];
    };
    for (std::size_t bucket = negative_bit + infinite_bucket; bucket > negative_bit; --bucket) add(bucket);
    const bool has_tiny = counts[0] > 0;
    const std::size_t tiny = ranges.size();
    for (std::size_t bucket = 0; bucket <= infinite_bucket; ++bucket) add(bucket);
    if (has_tiny && !is_integral_) ranges[tiny].low = range_of(negative_bit, all).low;
    return ranges;
}

Distribution DistributionBuilder::finish(const Summary& summary) {
    if (summary.moments.count() == 0) return {};
    const double lowest = real_of(value_of(summary.minimum.key, dtype_));
    const double highest = real_of(value_of(summary.maximum.key, dtype_));
    std::vector<Distribution::Range> ranges = tallied_ranges(summary);
    for (Distribution::Range& range : ranges) {
        range.low = std::clamp(range.low, lowest, highest);
        range.high = std::clamp(range.high, lowest, highest);
    }
    ranges = with_exact(std::move(ranges), exact_);
    ranges.front().low = lowest;
    ranges.back().high = highest;
    return {coarsened(std::move(ranges)), is_integral_};
}

std::vector<Distribution::Range> coarsened(std::vector<Distribution::Range> ranges) {
    if (ranges.size() <= Distribution::most_ranges) return ranges;
    double total = 0;
    for (const Distribution::Range& range : ranges) total += static_cast<double>(range.count);
    const double lowest = ranges.front().low;
    const double half_width = std::max(ranges.back().high / 2 - lowest / 2, std::numeric_limits<double>::min());

    // A joined range pays for its share of the values, more so in the tails, and for its share of the width.
    const auto mark = [&](double value, double count_below) {
        const double share = std::min(count_below / total, 1.0);
        const double below = std::sqrt(share);
        const double above = std::sqrt(1 - share);
        return below + std::sqrt(below) - above - std::sqrt(above) + (value / 2 - lowest / 2) / half_width;
    };
    std::vector<std::pair<double, double>> marks;
    double count_below = 0;
    for (const Distribution::Range& range : ranges) {
        const double start = mark(range.low, count_below);
        count_below += static_cast<double>(range.count);
        marks.emplace_back(start, mark(range.high, count_below));
    }

    // An outlier does not join values far from it, even if a still larger one makes that gap look small.
    const auto is_gap = [&](std::size_t i, double allowance) {
        const double near = std::min(std::abs(ranges[i].low), std::abs(ranges[i - 1].high));
        const bool is_in_tail = static_cast<double>(std::min(i, ranges.size() - i)) * allowance < 0.5;
        return is_in_tail && ranges[i].low - ranges[i - 1].high > near;
    };
    for (double allowance = 3.0 / Distribution::most_ranges;; allowance *= 1.1) {
        std::vector<Distribution::Range> joined{ranges.front()};
        double start = marks.front().first;
        for (std::size_t i = 1; i < ranges.size() && joined.size() <= Distribution::most_ranges; ++i) {
            if (marks[i].second - start > allowance || is_gap(i, allowance)) {
                joined.push_back(ranges[i]);
                start = marks[i].first;
            } else {
                joined.back().high = ranges[i].high;
                joined.back().count += ranges[i].count;
            }
        }
        if (joined.size() <= Distribution::most_ranges) return joined;
    }
}

}  // namespace loupe::scan
