#include "core/compare/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/compare/figures.h"
#include "core/compute/compare/cpu_kernels.h"
#include "core/tensor/items.h"
#include "core/view/pieces.h"

namespace loupe::compare {
namespace {

using Kind = DType::Kind;

/// The CPU takes a larger block in parts, so that its copies stay small and a cancel is seen soon.
constexpr std::int64_t most_elements_at_once = 1 << 20;

bool is_number_or_enum(DType dtype) {
    return dtype.is_numeric() || dtype.kind() == Kind::Enum;
}

bool is_string(DType dtype) {
    return dtype.kind() == Kind::Text || dtype.kind() == Kind::Bytes || dtype.kind() == Kind::Raw;
}

bool is_list(DType dtype) {
    return dtype.kind() == Kind::SubArray || dtype.kind() == Kind::Ragged;
}

bool are_comparable(DType a, DType b) {
    if (a == b || (is_number_or_enum(a) && is_number_or_enum(b)) || (is_string(a) && is_string(b))) return true;
    if (is_list(a) && is_list(b)) {
        const bool are_fixed = a.kind() == Kind::SubArray && b.kind() == Kind::SubArray;
        return (!are_fixed || a.subarray_shape() == b.subarray_shape()) && are_comparable(a.element(), b.element());
    }
    if (a.kind() != b.kind()) return false;
    if (a.kind() != Kind::Record) return true;
    return a.fields().size() == b.fields().size() && std::ranges::all_of(a.fields(), [&](const DType::Field& field) {
               const auto other = std::ranges::find(b.fields(), field.name, &DType::Field::name);
               return other != b.fields().end() && are_comparable(field.dtype, other->dtype);
           });
}

ConstTensorView view_of_one(const Scalar& value) {
    return {value.bytes().data(), Shape(), value.dtype()};
}

/// For times of different units. A time that the other unit cannot hold is none of its times.
bool is_same_time(const Scalar& a, const Scalar& b) {
    try {
        return a.cast(b.dtype()) == b;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument) throw;
        return false;
    }
}

bool is_same_scalar(const Scalar& a, const Scalar& b) {
    const DType dtype = a.dtype();
    if (dtype == b.dtype()) return same_item(dtype, a.bytes().data(), b.bytes().data(), Sameness::Values);
    if (are_numbers(dtype, b.dtype())) return discrepancy_of(a, b, Layout(), {}).mismatches == 0;
    if (dtype.kind() == Kind::Enum) return a.to_string() == b.to_string();
    if (is_string(dtype)) return a.text() == b.text();
    if (dtype.kind() == Kind::Record) {
        return std::ranges::all_of(dtype.fields(), [&](const DType::Field& field) {
            return is_same_scalar(a.field(field.name), b.field(field.name));
        });
    }
    if (!is_list(dtype)) return is_same_time(a, b);
    if (a.item_count() != b.item_count()) return false;
    for (std::int64_t i = 0; i < a.item_count(); ++i) {
        if (!is_same_scalar(a.item(i), b.item(i))) return false;
    }
    return true;
}

/// `values` itself if that is row-major in host memory, or else such a copy in `room`.
ConstTensorView packed_on_host(const ConstTensorView& values, Tensor& room, const std::stop_token& stop) {
    if (values.device().is_cpu() && values.is_contiguous()) return values;
    room = values.to(Device::cpu(), stop);
    return room.view();
}

}  // namespace

std::string obstacle(DType a, DType b) {
    return are_comparable(a, b) ? "" : fmt::format("{} cannot be compared with {}", a.name(), b.name());
}

bool are_numbers(DType a, DType b) {
    if (!is_number_or_enum(a) || !is_number_or_enum(b)) return false;
    // Enums that number their members differently compare by name.
    return a.is_numeric() || b.is_numeric() ||
           std::ranges::is_permutation(a.members(), b.members(), [](const auto& x, const auto& y) {
               return x.name == y.name && x.value == y.value;
           });
}

void require_valid(Tolerance tolerance) {
    for (const double part : {tolerance.absolute, tolerance.relative}) {
        if (!std::isfinite(part) || part < 0)
            throw_invalid(fmt::format("a tolerance must be finite and not negative, unlike {}", part));
    }
}

void require_comparable(const Source& a, const Source& b, Tolerance tolerance) {
    require_valid(tolerance);
    if (a.shape() != b.shape())
        throw_invalid(fmt::format("the shapes differ: {} and {}", a.shape().to_string(), b.shape().to_string()));
    if (const std::string why = obstacle(a.dtype(), b.dtype()); !why.empty()) throw_invalid(why);
}

ConstTensorView as_numbers(const ConstTensorView& values) {
    return {values.data(), values.layout(), values.dtype().underlying(), values.device()};
}

Discrepancy discrepancy_of(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                           Tolerance tolerance, const std::stop_token& stop) {
    throw_if_stopped(stop);
    if (const Kernels* kernels = kernels_of(a, b)) return kernels->compare(a, b, places, tolerance);
    if (a.size() > most_elements_at_once) {
        const auto [first, second] = halves(a.layout());
        Discrepancy found = discrepancy_of(a.slice(first), b.slice(first), places.slice(first), tolerance, stop);
        found.merge(discrepancy_of(a.slice(second), b.slice(second), places.slice(second), tolerance, stop));
        return found;
    }
    const bool has_numbers = are_numbers(a.dtype(), b.dtype());
    if (has_numbers && a.device().is_cpu() && b.device().is_cpu())
        return CpuKernels().compare(as_numbers(a), as_numbers(b), places, tolerance);
    Tensor room_a;
    Tensor room_b;
    const ConstTensorView host_a = packed_on_host(a, room_a, stop);
    const ConstTensorView host_b = packed_on_host(b, room_b, stop);
    if (has_numbers) return discrepancy_of(host_a, host_b, places, tolerance, stop);

    const Tensor mask = mismatches_of(host_a, host_b, tolerance);
    const bool* const flags = mask.view().as<bool>();
    Discrepancy found;
    for (std::int64_t i = 0; i < a.size(); ++i) {
        if (flags[i]) found.add_mismatch(0, false, places.position_of(places.shape().unravel(i)));
    }
    return found;
}

Discrepancy discrepancy_of(const Scalar& a, const Scalar& b, const Layout& places, Tolerance tolerance) {
    Discrepancy found =
        discrepancy_of(view_of_one(a), view_of_one(b), Layout({}, {}, places.lowest_position()), tolerance, {});
    const std::int64_t times = places.num_elements();
    for (std::int64_t* count : {&found.mismatches, &found.nan_mismatches, &found.finite}) *count *= times;
    for (WideSum* sum : {&found.squared_errors, &found.squares_of_a, &found.squares_of_b, &found.products})
        sum->value *= static_cast<double>(times);
    return found;
}

Tensor mismatches_of(const ConstTensorView& a, const ConstTensorView& b, Tolerance tolerance) {
    if (are_numbers(a.dtype(), b.dtype())) return CpuKernels().mismatches(as_numbers(a), as_numbers(b), tolerance);
    Tensor mask = Tensor::uninitialized(a.shape(), DType::Bool);
    bool* const flags = mask.view().as<bool>();
    const std::int64_t a_bytes = a.dtype().item_bytes();
    const std::int64_t b_bytes = b.dtype().item_bytes();
    for (std::int64_t i = 0; i < a.size(); ++i) {
        const std::byte* const one = a.data() + i * a_bytes;
        const std::byte* const other = b.data() + i * b_bytes;
        flags[i] = a.dtype() == b.dtype()
                       ? !same_item(a.dtype(), one, other, Sameness::Values)
                       : !is_same_scalar(Scalar::from_bytes(a.dtype(), one), Scalar::from_bytes(b.dtype(), other));
    }
    return mask;
}

}  // namespace loupe::compare
