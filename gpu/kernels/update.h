#pragma once

#include "core/tensor/update_kernels.h"
#include "gpu/kernels/scan_number.h"

namespace loupe::gpu {

/// Arithmetic and masks on real numbers, in place, by the rules of UpdateKernels. It takes one item a thread.
struct UpdateValues {
    static constexpr std::size_t items_per_thread = 1;

    std::uint32_t blocks;
    std::byte* values;
    NumberFormat format;
    Operator op;
    scan::Test test;
    /// To assign: the bits of an element. Otherwise an integer in two's complement, or the bits of a double.
    std::uint64_t operand;
    /// Of integers.
    IntegerRange range;
    /// Of floats: the bits of a new NaN.
    std::uint64_t nan;
    Indexer items;

    template <class Memory>
    LOUPE_ON_GPU void run(const Memory& memory, Thread thread) const {
        const std::uint32_t item = items_of<1>(thread)[0];
        if (item >= items.count) return;
        std::byte* at = values + items.locate(item).to;
        const Number number = load_number(memory, format, at);
        const scan::Key key = test.is_absolute ? number.absolute_key : number.key;
        if ((key >= test.lowest && key <= test.highest) == test.wants_outside) return;

        std::uint64_t bits = operand;
        if (op != Operator::Assign && format.is_float()) {
            if (number.real != number.real) return;
            bits = float_bits(result_of(number.real, std::bit_cast<double>(operand)));
        } else if (op != Operator::Assign) {
            bits = format.integer_of(load_bits(memory, at, format.part_bytes));
            if (!range.update(op, bits, operand)) return;
            bits &= ~std::uint64_t{0} >> (64 - format.integer_bits);
        }
        store_bits(memory, at, format.part_bytes, bits);
    }

private:
    LOUPE_ON_GPU double result_of(double a, double b) const {
        if (op == Operator::Add) return a + b;
        if (op == Operator::Subtract) return a - b;
        return op == Operator::Multiply ? a * b : a / b;
    }

    /// A double has over twice the digits of a float32, so rounding it gives what float32 arithmetic does.
    LOUPE_ON_GPU std::uint64_t float_bits(double result) const {
        if (result != result) return nan;
        if (format.kind == NumberFormat::Double) return std::bit_cast<std::uint64_t>(result);
        const auto single = static_cast<float>(result);
        if (format.kind == NumberFormat::Single) return std::bit_cast<std::uint32_t>(single);
        return format.small_float.encode(single);
    }
};

}  // namespace loupe::gpu
