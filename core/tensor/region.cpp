#include "region.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ostream>
#include <utility>

#include "int128.h"

namespace loupe {
namespace {

/// The x in [0, modulus) with a·x ≡ 1, for coprime arguments.
std::int64_t modular_inverse(std::int64_t a, std::int64_t modulus) {
    std::int64_t x = 1;
    std::int64_t next_x = 0;
    for (std::int64_t b = modulus; b != 0;) {
        x = std::exchange(next_x, x - a / b * next_x);
        a = std::exchange(b, a % b);
    }
    return x < 0 ? x + modulus : x % modulus;
}

}  // namespace

Range Range::from_slice(std::optional<std::int64_t> start, std::optional<std::int64_t> stop, std::int64_t step,
                        std::int64_t size) {
    if (step == 0) throw_invalid("a slice's step cannot be zero");
    step = std::max(step, -std::numeric_limits<std::int64_t>::max());
    const std::int64_t low = step > 0 ? 0 : -1;
    const std::int64_t high = size + low;
    const auto resolve = [&](std::int64_t bound) { return std::clamp(bound < 0 ? bound + size : bound, low, high); };
    const std::int64_t from = start ? resolve(*start) : (step > 0 ? low : high);
    const std::int64_t to = stop ? resolve(*stop) : (step > 0 ? high : low);
    const std::int64_t distance = step > 0 ? to - from : from - to;
    if (distance <= 0) return {0, 0, 1};
    const std::int64_t count = divide_up(distance, std::abs(step));
    return {from, count, count == 1 ? 1 : step};
}

bool Range::fits(std::int64_t size) const {
    if (count <= 0 || step == 0) return count == 0 && step != 0;
    const Int128 end = start + static_cast<Int128>(count - 1) * step;
    return start >= 0 && start < size && end >= 0 && end < size;
}

Range positions_in_common(const Range& range, const Range& other) {
    constexpr Range none{0, 0, 1};
    if (range.count == 0 || other.count == 0 || other.last() < range.start || other.start > range.last()) return none;
    std::int64_t first = other.start > range.start ? divide_up(other.start - range.start, range.step) : 0;
    const std::int64_t last = std::min(range.count - 1, (other.last() - range.start) / range.step);
    if (first > last) return none;

    // Solve range.at(first + i) ≡ other.start (mod other.step) for the smallest i.
    const std::int64_t divisor = std::gcd(range.step, other.step);
    const std::int64_t period = other.step / divisor;
    const std::int64_t gap = (other.step - (range.at(first) - other.start) % other.step) % other.step;
    if (gap % divisor != 0) return none;
    const auto skip = static_cast<std::int64_t>(static_cast<Int128>(gap / divisor) *
                                                modular_inverse(range.step / divisor, period) % period);
    if (skip > last - first) return none;
    first += skip;
    const std::int64_t count = (last - first) / period + 1;
    return {first, count, count == 1 ? 1 : period};
}

Region Region::all(const Shape& shape) {
    Region region;
    for (const std::int64_t size : shape) region.ranges_.push_back({0, size, 1});
    return region;
}

Region Region::element(const Dims& index) {
    Region region;
    for (const std::int64_t i : index) region.ranges_.push_back({i, 1, 1});
    return region;
}

Shape Region::shape() const {
    Dims counts(ranges_.size());
    std::ranges::transform(ranges_, counts.begin(), &Range::count);
    return {std::move(counts)};
}

std::int64_t Region::num_elements() const {
    std::int64_t product = 1;
    for (const Range& range : ranges_) product = checked_multiply(product, range.count);
    return product;
}

Region Region::part(const Region& positions) const {
    Region kept = positions;
    for (int axis = 0; axis < ndim(); ++axis) {
        kept[axis].start = (*this)[axis].at(positions[axis].start);
        kept[axis].step *= (*this)[axis].step;
    }
    return kept;
}

std::pair<Region, Region> Region::halves(int axis) const {
    const Range& whole = (*this)[axis];
    std::pair parts(*this, *this);
    parts.first[axis].count = whole.count / 2;
    parts.second[axis] = {whole.at(whole.count / 2), whole.count - whole.count / 2, whole.step};
    return parts;
}

void Region::check_inside(const Shape& shape) const {
    bool inside = ndim() == shape.ndim();
    for (int axis = 0; inside && axis < ndim(); ++axis) inside = (*this)[axis].fits(shape[axis]);
    if (!inside) throw_invalid("the region " + to_string() + " is out of bounds for the shape " + shape.to_string());
}

std::string Region::to_string() const {
    std::string text;
    for (const Range& range : ranges_) {
        if (!text.empty()) text += ", ";
        const Int128 stop = range.start + static_cast<Int128>(range.count) * range.step;
        text += std::to_string(range.start) + ":";
        if (stop >= 0 && stop <= std::numeric_limits<std::int64_t>::max()) {
            text += std::to_string(static_cast<std::int64_t>(stop));
        }
        if (range.step != 1) text += ":" + std::to_string(range.step);
    }
    return "[" + text + "]";
}

std::ostream& operator<<(std::ostream& out, const Region& region) {
    return out << region.to_string();
}

std::optional<Region> positions_in_common(const Region& region, const Region& other) {
    Region common = region;
    for (int axis = 0; axis < region.ndim(); ++axis) {
        common[axis] = positions_in_common(region[axis], other[axis]);
        if (common[axis].count == 0) return std::nullopt;
    }
    return common;
}

}  // namespace loupe
