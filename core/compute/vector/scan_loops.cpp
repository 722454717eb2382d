#include "core/compute/vector/scan_loops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "core/compute/vector/targets.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/vector/scan_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;

HWY_INLINE void prefetch(Upcoming upcoming, std::size_t done) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    hwy::Prefetch(reinterpret_cast<const char*>(upcoming.address + done * upcoming.item_bytes));
}

template <class Real>
HWY_INLINE hn::Vec<Doubles> load_doubles(const Real* from) {
    if constexpr (sizeof(Real) == sizeof(double)) {
        return hn::LoadU(Doubles(), from);
    } else {
        return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), from));
    }
}

/// Counts in each lane how often a mask was true there.
template <class Reals>
class Counter {
public:
    HWY_INLINE Counter() : counts_(hn::Zero(Integers())) {}

    HWY_INLINE void add(hn::Mask<Reals> mask) {
        counts_ = hn::Sub(counts_, hn::BitCast(Integers(), hn::VecFromMask(Reals(), mask)));
    }
    HWY_INLINE std::int64_t total() const { return hn::GetLane(hn::SumOfLanes(Integers(), counts_)); }

private:
    using Integers = hn::RebindToSigned<Reals>;

    hn::Vec<Integers> counts_;
};

/// Takes two vectors at a time, so that no step waits for the one before.
template <class Real, bool WithSpread>
RunSums sums(std::span<const Real> values, Upcoming upcoming) {
    const hn::ScalableTag<Real> reals;
    const Doubles doubles;
    constexpr std::size_t lanes = hn::MaxLanes(reals);
    constexpr std::size_t double_lanes = hn::MaxLanes(doubles);
    constexpr std::size_t chains = 2 * lanes / double_lanes;
    const double pivot = WithSpread ? values[0] : 0;

    auto lowest = hn::Set(reals, values[0]);
    auto highest = lowest;
    Counter<hn::ScalableTag<Real>> zeros;
    std::array<hn::Vec<Doubles>, chains> sum;
    sum.fill(hn::Zero(doubles));
    auto squares = sum;
    std::size_t done = 0;
    for (; done + 2 * lanes <= values.size(); done += 2 * lanes) {
        const Real* const at = values.data() + done;
        prefetch(upcoming, done);
        const auto first = hn::LoadU(reals, at);
        const auto second = hn::LoadU(reals, at + lanes);
        lowest = hn::Min(lowest, hn::Min(first, second));
        highest = hn::Max(highest, hn::Max(first, second));
        if constexpr (WithSpread) {
            zeros.add(hn::Eq(first, hn::Zero(reals)));
            zeros.add(hn::Eq(second, hn::Zero(reals)));
        }
        HWY_UNROLL(4)
        for (std::size_t chain = 0; chain < chains; ++chain) {
            auto value = load_doubles(at + chain * double_lanes);
            if constexpr (WithSpread) {
                value = hn::Sub(value, hn::Set(doubles, pivot));
                squares[chain] = hn::MulAdd(value, value, squares[chain]);
            }
            sum[chain] = hn::Add(sum[chain], value);
        }
    }
    HWY_UNROLL(4)
    for (std::size_t chain = 1; chain < chains; ++chain) {
        sum[0] = hn::Add(sum[0], sum[chain]);
        squares[0] = hn::Add(squares[0], squares[chain]);
    }

    RunSums result{hn::GetLane(hn::MinOfLanes(reals, lowest)), hn::GetLane(hn::MaxOfLanes(reals, highest)),
                   hn::GetLane(hn::SumOfLanes(doubles, sum[0]))};
    if constexpr (WithSpread) {
        result.squares = hn::GetLane(hn::SumOfLanes(doubles, squares[0]));
        result.zeros = zeros.total();
    }
    for (const double value : values.subspan(done)) {
        result.minimum = std::min(result.minimum, value);
        result.maximum = std::max(result.maximum, value);
        result.sum += value - pivot;
        if constexpr (WithSpread) {
            result.squares += (value - pivot) * (value - pivot);
            result.zeros += value == 0 ? 1 : 0;
        }
    }
    return result;
}

/// Without a branch, as NaN may come anywhere. Highway's CompressStore is several times slower before AVX-512.
template <class Real>
std::int64_t keep_finite(std::span<const Real> values, Real* kept) {
    using Bits = hwy::MakeUnsigned<Real>;
    constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
    std::int64_t count = 0;
    HWY_UNROLL(4)
    for (const Real& value : values) {
        const auto bits = std::bit_cast<Bits>(value);
        std::memcpy(kept + count, &bits, sizeof bits);
        count += static_cast<int>((~bits & exponent) != 0);
    }
    return count;
}

template <class Real>
std::int64_t count_between(std::span<const Real> values, Real lowest, Real highest, bool is_absolute,
                           Upcoming upcoming) {
    const hn::ScalableTag<Real> reals;
    constexpr std::size_t lanes = hn::MaxLanes(reals);
    const auto dropped_sign = is_absolute ? hn::SignBit(reals) : hn::Zero(reals);
    Counter<hn::ScalableTag<Real>> between;
    std::size_t done = 0;
    for (; done + lanes <= values.size(); done += lanes) {
        prefetch(upcoming, done);
        const auto value = hn::AndNot(dropped_sign, hn::LoadU(reals, values.data() + done));
        between.add(hn::And(hn::Ge(value, hn::Set(reals, lowest)), hn::Le(value, hn::Set(reals, highest))));
    }
    std::int64_t count = between.total();
    for (const Real value : values.subspan(done)) {
        const Real tested = is_absolute ? std::abs(value) : value;
        count += tested >= lowest && tested <= highest ? 1 : 0;
    }
    return count;
}

/// Writes the bucket of each value, and returns whether it rounded.
template <class Real>
HWY_INLINE bool find_buckets(std::span<const Real> values, Real centre, Real scale, std::uint32_t* buckets) {
    const hn::ScalableTag<Real> reals;
    const hn::Rebind<float, decltype(reals)> floats;
    const hn::Rebind<std::uint32_t, decltype(reals)> words;
    constexpr std::size_t lanes = hn::MaxLanes(reals);
    auto seen = hn::Zero(words);
    Counter<hn::ScalableTag<Real>> narrowed;
    std::size_t done = 0;
    for (; HWY_TARGET != HWY_SCALAR && done + lanes <= values.size(); done += lanes) {
        const auto difference = hn::Sub(hn::LoadU(reals, values.data() + done), hn::Set(reals, centre));
        auto bits = hn::Zero(words);
        if constexpr (sizeof(Real) == sizeof(float)) {
            bits = hn::BitCast(words, difference);
        } else {
            const auto scaled = hn::Mul(difference, hn::Set(reals, scale));
            const auto narrow = hn::DemoteTo(floats, scaled);
            narrowed.add(hn::Not(hn::Eq(hn::PromoteTo(reals, narrow), scaled)));
            bits = hn::BitCast(words, narrow);
        }
        seen = hn::Or(seen, bits);
        hn::StoreU(hn::ShiftRight<16>(bits), words, buckets + done);
    }
    bool has_rounded = narrowed.total() != 0 || !hn::AllTrue(words, hn::Eq(hn::ShiftLeft<16>(seen), hn::Zero(words)));
    for (; done < values.size(); ++done) {
        const Real scaled = (values[done] - centre) * scale;
        const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(scaled));
        has_rounded |= std::bit_cast<float>(bits >> 16 << 16) != scaled;
        buckets[done] = bits >> 16;
    }
    return has_rounded;
}

template <class Real>
bool tally(std::span<const Real> values, Real centre, Real scale, std::int64_t* counts, Upcoming upcoming) {
    constexpr std::size_t line = 64 / sizeof(Real);
    std::array<std::uint32_t, 512> buckets;
    bool has_rounded = false;
    for (std::size_t done = 0; done < values.size(); done += buckets.size()) {
        const std::size_t count = std::min(buckets.size(), values.size() - done);
        has_rounded |= find_buckets(values.subspan(done, count), centre, scale, buckets.data());
        std::size_t next = 0;
        for (; next + line <= count; next += line) {
            prefetch(upcoming, done + next);
            HWY_UNROLL(16)
            for (std::size_t i = 0; i < line; ++i) ++counts[buckets[next + i]];
        }
        for (; next < count; ++next) ++counts[buckets[next]];
    }
    return has_rounded;
}

template <class Real>
void sum_columns(const Real* rows, std::size_t row_count, std::size_t column_count, ColumnSums sums) {
    const Doubles doubles;
    constexpr std::size_t lanes = hn::MaxLanes(doubles);
    std::size_t column = 0;
    for (; column + lanes <= column_count; column += lanes) {
        auto sum = load_doubles(rows + column);
        auto lowest = sum;
        auto highest = sum;
        for (std::size_t row = 1; row < row_count; ++row) {
            const auto values = load_doubles(rows + row * column_count + column);
            lowest = hn::Min(lowest, values);
            highest = hn::Max(highest, values);
            sum = hn::Add(sum, values);
        }
        hn::StoreU(lowest, doubles, sums.minimum + column);
        hn::StoreU(highest, doubles, sums.maximum + column);
        hn::StoreU(sum, doubles, sums.sum + column);
    }
    for (; column < column_count; ++column) {
        sums.minimum[column] = sums.maximum[column] = sums.sum[column] = rows[column];
        for (std::size_t row = 1; row < row_count; ++row) {
            const double value = rows[row * column_count + column];
            sums.minimum[column] = std::min(sums.minimum[column], value);
            sums.maximum[column] = std::max(sums.maximum[column], value);
            sums.sum[column] += value;
        }
    }
}

void join_pairs(ColumnSums sums, std::size_t pair_count) {
    const Doubles doubles;
    for (std::size_t pair = 0; pair < pair_count; pair += hn::MaxLanes(doubles)) {
        hn::Vec<Doubles> left;
        hn::Vec<Doubles> right;
        hn::LoadInterleaved2(doubles, sums.minimum + 2 * pair, left, right);
        hn::StoreU(hn::Min(left, right), doubles, sums.minimum + pair);
        hn::LoadInterleaved2(doubles, sums.maximum + 2 * pair, left, right);
        hn::StoreU(hn::Max(left, right), doubles, sums.maximum + pair);
        hn::LoadInterleaved2(doubles, sums.sum + 2 * pair, left, right);
        hn::StoreU(hn::Add(left, right), doubles, sums.sum + pair);
    }
}

template <class Real>
constexpr RealLoops<Real> real_loops{
    .sums = sums<Real, true>,
    .range = sums<Real, false>,
    .keep_finite = keep_finite<Real>,
    .count_between = count_between<Real>,
    .sum_columns = sum_columns<Real>,
    .tally = tally<Real>,
};

constexpr Loops loops{real_loops<float>, real_loops<double>, join_pairs};

}  // namespace
}  // namespace loupe::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::scan {

std::span<const Loops> supported_loops() {
    static const std::vector<Loops> supported = [] {
        std::vector<Loops> found;
        for (const Loops* version : LOUPE_SUPPORTED_TARGETS(loops)) found.push_back(*version);
        return found;
    }();
    return supported;
}

}  // namespace loupe::scan
#endif
