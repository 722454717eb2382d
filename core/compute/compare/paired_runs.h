#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/compute/convert_run.h"
#include "core/compute/vector/compare_loops.h"
#include "core/tensor/tensor.h"

namespace loupe::compare {

/// Two blocks of numbers in host memory, of one shape and not empty, as matching runs in row-major order.
/// It copies a block whose rows are too short.
class PairedRuns {
public:
    struct Run {
        /// The number of its first element in the blocks.
        std::int64_t first;
        std::int64_t count;
        std::array<const std::byte*, 2> data;
    };

    PairedRuns(const ConstTensorView& a, const ConstTensorView& b);

    std::int64_t size() const { return sides_[0].row_starts.num_elements() * runs_per_row_; }
    Run operator[](std::int64_t number) const;

    /// Whether a side is a long double, so that `values` needs that type.
    bool has_long_doubles() const;
    /// Float32 or Float64, if that holds every value of both sides, or at least each integer below 2^53.
    std::optional<DType> carrier() const { return carrier_; }
    /// Whether the carrier rounds larger integers.
    bool has_wide_integers() const;

    // What these return is valid until their next call.

    /// A run in the carrier, with the one to fetch meanwhile.
    RealRuns reals(const Run& run, const Run& next);
    /// The exact values of side 0 or 1, in `room`.
    template <class Real>
    std::span<const Value<Real>> values(const Run& run, std::size_t side, std::vector<Value<Real>>& room);

private:
    struct Side {
        Tensor packed;
        const std::byte* data = nullptr;
        DType dtype;
        std::int64_t item_bytes = 0;
        Layout row_starts;
        std::optional<RunConverter> to_carrier;
        alignas(64) std::array<double, longest_run> room;
    };

    std::array<Side, 2> sides_;
    std::optional<DType> carrier_;
    std::int64_t row_length_ = 0;
    std::int64_t runs_per_row_ = 0;
};

}  // namespace loupe::compare
