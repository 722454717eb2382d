#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "core/tensor/int128.h"
#include "core/tensor/tensor.h"
#include "core/tensor/update_kernels.h"
#include "tests/gpu/harness.h"

namespace loupe::test {
namespace {

using Whole = Int128;

template <class T>
T plain_result(Operator op, T a, T b) {
    if (op == Operator::Add) return a + b;
    if (op == Operator::Subtract) return a - b;
    return op == Operator::Multiply ? a * b : a / b;
}

Whole whole_of(const Scalar& value) {
    return value.dtype() == DType::UInt64 ? Whole{value.to<std::uint64_t>()} : Whole{value.to<std::int64_t>()};
}

template <class Number>
Scalar converted_to(DType dtype, Number number) {
    return dispatch(dtype, [number]<class T>(std::type_identity<T>) { return Scalar(convert_element<T>(number)); });
}

/// The rules of UpdateKernels the plain way. It shares no logic with the kernel.
Scalar updated(const Scalar& value, Operator op, const Scalar& operand) {
    const DType dtype = value.dtype();
    if (op == Operator::Assign) return operand;
    if (dtype.is_integer()) {
        const Whole a = whole_of(value);
        const Whole b = whole_of(operand);
        if (op == Operator::Divide && (b == 0 || a % b != 0)) return value;
        // Such a product fits no dtype, and might not fit a Whole.
        if (op == Operator::Multiply && std::abs(static_cast<double>(a) * static_cast<double>(b)) > 0x1p100)
            return value;
        const Whole exact = plain_result(op, a, b);
        const Scalar wrapped = converted_to(dtype, static_cast<std::uint64_t>(exact));
        return whole_of(wrapped) == exact ? wrapped : value;
    }
    if (std::isnan(value.to<double>())) return value;
    const double result = dtype == DType::Float64 ? plain_result(op, value.to<double>(), operand.to<double>())
                                                  : plain_result(op, value.to<float>(), operand.to<float>());
    return converted_to(dtype, std::isnan(result) ? std::abs(result) : result);
}

/// Any bits, or a small number, with which results are often in range.
Scalar random_number(DType dtype, std::mt19937_64& random) {
    const std::uint64_t bits = random() >> (64 - dtype.item_bits());
    if (random() % 2 == 0) return Scalar::from_bytes(dtype, reinterpret_cast<const std::byte*>(&bits));
    return converted_to(dtype, static_cast<double>(random() % 13) - 4);
}

TEST_CASE(updates_match_the_reference) {
    std::mt19937_64 random(1);
    for (const DType dtype : DType::numeric()) {
        const UpdateKernels* kernels = UpdateKernels::of(tested_device(), dtype);
        CHECK((kernels != nullptr) == (dtype.kind() != DType::Kind::Complex && dtype != DType::LongDouble));
        for (int round = 0; kernels != nullptr && round < rounds(30); ++round) {
            const auto op = static_cast<Operator>(dtype == DType::Bool ? 0 : round % 5);
            const bool widens = op != Operator::Assign && dtype.small_float_format() && round % 2 == 0;
            const Scalar operand = random_number(widens ? DType::Float32 : dtype, random);
            now_testing(dtype.name() + ", round " + std::to_string(round));

            // Magnitudes up to 3, or all others.
            const bool has_keys_of_its_own = dtype.is_integer() && dtype.item_bytes() == 8;
            const scan::Test test{0, has_keys_of_its_own ? 3 : scan::key_of(3.0), true, round % 3 == 1};
            const bool is_masked = round % 3 != 2;

            Tensor values = Tensor::uninitialized({7, 90}, dtype);
            Tensor wanted = Tensor::uninitialized({7, 90}, dtype);
            for (std::int64_t i = 0; i < values.view().size(); ++i) {
                const Scalar value = random_number(dtype, random);
                const bool passes = !is_masked || (std::abs(value.to<double>()) <= 3) != test.wants_outside;
                const Scalar result = i % 2 == 1 && passes ? updated(value, op, operand) : value;
                std::ranges::copy(value.bytes(), values.view().data() + i * dtype.item_bytes());
                std::ranges::copy(result.bytes(), wanted.view().data() + i * dtype.item_bytes());
            }
            Tensor there = values.to(tested_device());
            kernels->update(there.view().slice(Region{{6, 7, -1}, {1, 45, 2}}).transposed(), op, operand,
                            is_masked ? std::optional(test) : std::nullopt);
            const Tensor got = there.view().to_cpu();
            CHECK(std::memcmp(got.view().data(), wanted.view().data(), wanted.view().byte_size()) == 0);
        }
    }
}

}  // namespace
}  // namespace loupe::test
