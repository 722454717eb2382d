#include "core/view/condition.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/int128.h"

namespace loupe {
namespace {

using scan::Key;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The whole number next to `number` towards zero. Magnitudes of 2^64 and more all give 2^64.
Int128 truncated(Decimal number) {
    if (number.exponent < 0) return 0;
    if (!number.is_whole()) number.digits.resize(static_cast<std::size_t>(number.exponent) + 1);
    const auto magnitude = number.whole_magnitude();
    const Int128 whole = magnitude ? Int128{*magnitude} : Int128{1} << 64;
    return number.negative ? -whole : whole;
}

}  // namespace

Condition::Sides Condition::integer_sides(DType dtype) const {
    Int128 floor = digits_ ? truncated(*digits_) : (number_ < 0 ? -1 : 1) * (Int128{1} << 64);
    Int128 ceiling = floor;
    if (digits_ && !digits_->is_whole()) digits_->negative ? --floor : ++ceiling;

    const scan::Carrier carrier = scan::carrier_of(dtype);
    if (carrier == scan::Carrier::Float || carrier == scan::Carrier::Double) {
        return {scan::key_of(static_cast<double>(ceiling)), scan::key_of(static_cast<double>(floor))};
    }
    const Int128 key_of_zero = carrier == scan::Carrier::Int64 && !is_absolute_ ? scan::top_bit : 0;
    const Int128 last_key = ~Key{0};
    Sides sides;
    if (ceiling + key_of_zero <= last_key)
        sides.lowest_above = static_cast<Key>(std::max<Int128>(ceiling + key_of_zero, 0));
    if (floor + key_of_zero >= 0) sides.highest_below = static_cast<Key>(std::min(floor + key_of_zero, last_key));
    return sides;
}

Condition::Sides Condition::float_sides(DType dtype) const {
    double rounded = dispatch(dtype.component(), [this]<class T>(std::type_identity<T>) {
        return convert_element<double>(convert_element<T>(number_));
    });
    // A dtype without Inf turns what it cannot hold into NaN or into its largest value.
    const auto format = dtype.small_float_format();
    if (format && format->specials != FloatFormat::Ieee &&
        (std::isnan(rounded) || std::abs(number_) >= 2 * format->decode(format->largest()))) {
        rounded = number_;
    }
    return {scan::key_of(rounded), scan::key_of(rounded)};
}

scan::Test Condition::test_for(DType dtype) const {
    const bool is_complex = dtype.kind() == DType::Kind::Complex;
    const bool is_float = is_complex || dtype.kind() == DType::Kind::Float;
    const bool keys_are_doubles = scan::carrier_of(dtype) <= scan::Carrier::Double;
    const Key first = keys_are_doubles ? scan::key_of(-infinity) : 0;
    const Key last = keys_are_doubles ? scan::key_of(infinity) : ~Key{0};
    const scan::Test nothing;
    if (kind_ == Kind::IsNan) return {.lowest = first, .highest = last, .wants_outside = true};
    if (kind_ == Kind::IsInf) return is_float ? scan::Test{last, last, true} : nothing;

    const bool is_equality = kind_ == Kind::Equal || kind_ == Kind::NotEqual;
    if (is_complex && !is_absolute_ && !(is_equality && number_ == 0)) {
        throw_invalid("complex values compare by their magnitude only; write abs(x) in place of x");
    }
    const auto between = [&](std::optional<Key> lowest, std::optional<Key> highest) {
        scan::Test test = lowest && highest ? scan::Test{*lowest, *highest, is_absolute_} : nothing;
        test.wants_outside = kind_ == Kind::NotEqual;
        return test;
    };
    const auto [above, below] = is_float ? float_sides(dtype) : integer_sides(dtype);
    switch (kind_) {
        case Kind::Less: return above == first ? nothing : between(first, above ? *above - 1 : last);
        case Kind::LessOrEqual: return between(first, below);
        case Kind::GreaterOrEqual: return between(above, last);
        case Kind::Greater: return below == last ? nothing : between(below ? *below + 1 : first, last);
        default: return between(above, below);
    }
}

}  // namespace loupe
