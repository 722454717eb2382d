#include "core/compute/update.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <functional>
#include <vector>

#include "core/compute/fit.h"
#include "core/tensor/scan_key.h"
#include "core/tensor/tensor.h"
#include "core/tensor/time_text.h"

namespace loupe {
namespace {

using UpdateFlags = std::vector<std::uint8_t>;

template <class Carried, class KeyOf>
UpdateFlags passing_as(const ConstTensorView& values, const scan::Test& test, KeyOf key_of) {
    const std::vector<Carried> carried = values.to_vector<Carried>();
    UpdateFlags passes(carried.size());
    std::ranges::transform(carried, passes.begin(), [test, key_of](Carried value) {
        const scan::Key key = key_of(value);
        return ((key >= test.lowest) & (key <= test.highest)) != test.wants_outside;
    });
    return passes;
}

/// For each value, whether it passes.
UpdateFlags passing(const ConstTensorView& values, const std::optional<scan::Test>& test) {
    if (!test) return UpdateFlags(static_cast<std::size_t>(values.size()), 1);  // NOLINT(*-braced-init-list)
    const DType dtype = values.dtype().underlying();
    const bool is_absolute = test->is_absolute;
    const auto magnitude_key = [](auto value) { return scan::key_of(double{scan::magnitude_of(value)}); };
    if (dtype == DType::Complex64) return passing_as<std::complex<float>>(values, *test, magnitude_key);
    if (dtype.kind() == DType::Kind::Complex) return passing_as<std::complex<double>>(values, *test, magnitude_key);
    if (dtype == DType::UInt64) return passing_as<std::uint64_t>(values, *test, std::identity());
    if (dtype == DType::Int64) {
        return passing_as<std::int64_t>(values, *test, [is_absolute](std::int64_t value) {
            const auto bits = static_cast<scan::Key>(value);
            return is_absolute ? (value < 0 ? 0 - bits : bits) : scan::key_of(value);
        });
    }
    return passing_as<double>(
        values, *test, [is_absolute](double value) { return scan::key_of(is_absolute ? std::abs(value) : value); });
}

template <class Bits>
void blend_as(const UpdateFlags& chosen, const std::byte* from, std::size_t from_step, std::byte* to) {
    const std::uint8_t* const flags = chosen.data();
    for (std::size_t i = 0, count = chosen.size(); i < count; ++i) {
        // Without a branch, which a mask would make unpredictable.
        const auto mask = static_cast<Bits>(0 - static_cast<Bits>(flags[i]));
        const Bits wanted = load_element<Bits>(from + i * from_step * sizeof(Bits));
        const Bits old = load_element<Bits>(to + i * sizeof(Bits));
        store_element(to + i * sizeof(Bits), static_cast<Bits>((wanted & mask) | (old & ~mask)));
    }
}

/// Copies the chosen ones of `from`, or its only one, to `to`. Both are contiguous.
void blend(const UpdateFlags& chosen, const ConstTensorView& from, const TensorView& to) {
    const std::size_t step = from.size() == 1 ? 0 : 1;
    const auto item_bytes = static_cast<std::size_t>(to.dtype().item_bytes());
    switch (item_bytes) {
        case 1: return blend_as<std::uint8_t>(chosen, from.data(), step, to.data());
        case 2: return blend_as<std::uint16_t>(chosen, from.data(), step, to.data());
        case 4: return blend_as<std::uint32_t>(chosen, from.data(), step, to.data());
        case 8: return blend_as<std::uint64_t>(chosen, from.data(), step, to.data());
        default: break;
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        if (chosen[i] != 0) std::memcpy(to.data() + i * item_bytes, from.data() + i * step * item_bytes, item_bytes);
    }
}

// NumPy's formulas. Those of std::complex mend infinities, and round otherwise.

template <class T>
T product_of(T a, T b) {
    if constexpr (ComplexType<T>) {
        return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    } else {
        return a * b;
    }
}

template <class T>
T quotient_of(T a, T b) {
    if constexpr (ComplexType<T>) {
        if (b == T{}) return {a.real() / std::abs(b.real()), a.imag() / std::abs(b.real())};
        if (std::abs(b.real()) >= std::abs(b.imag())) {
            const auto ratio = b.imag() / b.real();
            const auto scale = 1 / (b.real() + b.imag() * ratio);
            return {(a.real() + a.imag() * ratio) * scale, (a.imag() - a.real() * ratio) * scale};
        }
        const auto ratio = b.real() / b.imag();
        const auto scale = 1 / (b.imag() + b.real() * ratio);
        return {(a.real() * ratio + a.imag()) * scale, (a.imag() * ratio - a.real()) * scale};
    } else {
        return a / b;
    }
}

template <class Work>
std::vector<Work> results_of(Operator op, const std::vector<Work>& values, const std::vector<Work>& operands) {
    std::vector<Work> results(values.size());
    const auto combine = [&](auto function) {
        const std::size_t step = operands.size() == 1 ? 0 : 1;
        // Stored as elements, so that the padding of a long double brings no stray bytes into a file.
        for (std::size_t i = 0; i < values.size(); ++i)
            store_element(reinterpret_cast<std::byte*>(&results[i]), function(values[i], operands[i * step]));
    };
    if (op == Operator::Add) combine(std::plus());
    if (op == Operator::Subtract) combine(std::minus());
    if (op == Operator::Multiply) combine([](Work a, Work b) { return product_of(a, b); });
    if (op == Operator::Divide) combine([](Work a, Work b) { return quotient_of(a, b); });
    return results;
}

/// The new values of a block, in its dtype.
struct UpdateOutcome {
    Tensor results;
    /// Which of them are to be stored.
    UpdateFlags changed;
    std::optional<std::int64_t> fault;
};

template <class Work>
UpdateOutcome update_floats(const Update& update, const ConstTensorView& values, bool seeks_fault) {
    const DType dtype = values.dtype();
    UpdateOutcome outcome{Tensor::uninitialized({values.size()}, dtype), passing(values, update.test)};
    const std::vector<Work> before = values.to_vector<Work>();
    const std::vector<Work> operands = update.operands.to_vector<Work>();
    const std::vector<Work> exact = results_of(update.op, before, operands);
    ConstTensorView(exact.data(), outcome.results.shape(), DType::of<Work>()).copy_to(outcome.results.view());
    if constexpr (!ComplexType<Work>) {
        const Scalar nan = usual_nan(dtype);
        std::byte* const results = outcome.results.view().data();
        for (std::size_t i = 0; i < exact.size(); ++i) {
            if (!std::isnan(exact[i])) continue;
            if (std::isnan(before[i])) outcome.changed[i] = 0;
            std::ranges::copy(nan.bytes(), results + i * nan.bytes().size());
        }
    }
    if (!seeks_fault) return outcome;

    const std::vector<Work> rounded = outcome.results.view().template to_vector<Work>();
    const FloatRange range(dtype.component());
    const auto is_finite = [](Work value) {
        return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
    };
    for (std::size_t i = 0; i < exact.size() && !outcome.fault; ++i) {
        const bool is_kept = range.keeps(std::real(exact[i]), std::real(rounded[i])) &&
                             range.keeps(std::imag(exact[i]), std::imag(rounded[i]));
        if (outcome.changed[i] == 0 || (is_kept && is_finite(exact[i]))) continue;
        if (!is_kept || (is_finite(before[i]) && is_finite(operands[operands.size() == 1 ? 0 : i])))
            outcome.fault = static_cast<std::int64_t>(i);
    }
    return outcome;
}

UpdateOutcome update_integers(const Update& update, const ConstTensorView& values) {
    const DType dtype = values.dtype().underlying();
    UpdateOutcome outcome{Tensor::uninitialized({values.size()}, dtype), passing(values, update.test)};
    std::vector<std::uint64_t> numbers = values.to_vector<std::uint64_t>();
    const std::vector<std::uint64_t> operands = update.operands.to_vector<std::uint64_t>();
    IntegerRange range = IntegerRange::of(dtype.kind() == DType::Kind::Signed, static_cast<int>(dtype.item_bits()));
    const bool is_time = dtype != values.dtype();
    const bool operand_is_time = !update.operands.dtype().is_numeric();
    constexpr auto no_time = static_cast<std::uint64_t>(not_a_time);
    if (is_time) ++range.lowest;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::uint64_t operand = operands[operands.size() == 1 ? 0 : i];
        if (is_time && (numbers[i] == no_time || (operand_is_time && operand == no_time))) {
            numbers[i] = no_time;
        } else if (!range.update(update.op, numbers[i], operand)) {
            if (outcome.changed[i] != 0 && !outcome.fault) outcome.fault = static_cast<std::int64_t>(i);
            outcome.changed[i] = 0;
        }
    }
    ConstTensorView(numbers.data(), outcome.results.shape(), DType::UInt64).copy_to(outcome.results.view());
    return outcome;
}

UpdateOutcome outcome_of(const Update& update, const ConstTensorView& values, bool seeks_fault) {
    const DType dtype = values.dtype();
    if (dtype.underlying().is_integer()) return update_integers(update, values);
    const std::int64_t work_bytes =
        std::max(dtype.component().item_bytes(), update.operands.dtype().component().item_bytes());
    if (dtype.kind() == DType::Kind::Complex) {
        if (work_bytes == 4) return update_floats<std::complex<float>>(update, values, seeks_fault);
        if (work_bytes == 8) return update_floats<std::complex<double>>(update, values, seeks_fault);
        return update_floats<std::complex<long double>>(update, values, seeks_fault);
    }
    if (work_bytes <= 4) return update_floats<float>(update, values, seeks_fault);
    if (work_bytes == 8) return update_floats<double>(update, values, seeks_fault);
    return update_floats<long double>(update, values, seeks_fault);
}

}  // namespace

void Update::apply(const TensorView& values) const {
    if (!values.is_contiguous()) {
        Tensor packed = values.make_contiguous();
        apply(packed.view());
        return packed.view().copy_to(values);
    }
    if (op == Operator::Assign) return blend(passing(values, test), operands.make_contiguous().view(), values);
    const UpdateOutcome outcome = outcome_of(*this, values, false);
    blend(outcome.changed, outcome.results.view(), values);
}

std::optional<std::int64_t> Update::first_fault(const ConstTensorView& values) const {
    return op == Operator::Assign ? std::nullopt : outcome_of(*this, values, true).fault;
}

}  // namespace loupe
