#include "core/compute/compare/paired_runs.h"

#include <algorithm>
#include <complex>
#include <cstring>

#include "core/compute/vector/kernels.h"

namespace loupe::compare {
namespace {

/// Below this, the work for each run costs more than packing the rows.
constexpr std::int64_t shortest_paired_row = 256;

/// How many elements follow each other without a gap: the product of some last axes.
std::int64_t packed_length(const Layout& layout) {
    const Layout collapsed = layout.collapsed();
    return collapsed.ndim() > 0 && collapsed.strides().back() == 1 ? collapsed.dims().back() : 1;
}

/// Where the rows of that length start.
Layout starts_of_rows(const Layout& layout, std::int64_t row_length) {
    Dims dims = layout.dims();
    Dims strides = layout.strides();
    for (std::int64_t length = 1; length < row_length; dims.pop_back(), strides.pop_back()) length *= dims.back();
    return Layout(dims, strides).collapsed();
}

bool is_wide_integer(DType dtype) {
    return dtype == DType::Int64 || dtype == DType::UInt64;
}

bool fits_float(DType dtype) {
    return dtype == DType::Float32 || dtype.item_bytes() <= 2;
}

}  // namespace

PairedRuns::PairedRuns(const ConstTensorView& a, const ConstTensorView& b) {
    std::array<ConstTensorView, 2> views{a, b};
    for (std::size_t k = 0; k < 2; ++k) {
        Side& side = sides_[k];
        if (packed_length(views[k].layout()) < std::min(shortest_paired_row, a.size())) {
            side.packed = views[k].make_contiguous();
            views[k] = side.packed.view();
        }
        side.data = views[k].data();
        side.dtype = views[k].dtype();
        side.item_bytes = side.dtype.item_bytes();
    }
    row_length_ = std::min(packed_length(views[0].layout()), packed_length(views[1].layout()));
    runs_per_row_ = divide_up(row_length_, longest_run);
    for (std::size_t k = 0; k < 2; ++k) sides_[k].row_starts = starts_of_rows(views[k].layout(), row_length_);

    if (has_long_doubles() || a.dtype().kind() == DType::Kind::Complex || b.dtype().kind() == DType::Kind::Complex)
        return;
    const DType carrier = fits_float(a.dtype()) && fits_float(b.dtype()) ? DType::Float32 : DType::Float64;
    carrier_ = carrier;
    for (Side& side : sides_) {
        if (side.dtype != carrier) side.to_carrier.emplace(supported_vector_kernels().front(), side.dtype, carrier);
    }
}

PairedRuns::Run PairedRuns::operator[](std::int64_t number) const {
    const std::int64_t row = number / runs_per_row_;
    const std::int64_t start = number % runs_per_row_ * longest_run;
    Run run{row * row_length_ + start, std::min(longest_run, row_length_ - start), {}};
    for (std::size_t k = 0; k < 2; ++k) {
        const Layout& starts = sides_[k].row_starts;
        std::int64_t position = start;
        std::int64_t left = row;
        for (int axis = starts.ndim(); left > 0 && axis-- > 0; left /= starts.shape()[axis]) {
            position += left % starts.shape()[axis] * starts.strides()[axis];
        }
        run.data[k] = sides_[k].data + position * sides_[k].item_bytes;
    }
    return run;
}

bool PairedRuns::has_long_doubles() const {
    return sides_[0].dtype.component() == DType::LongDouble || sides_[1].dtype.component() == DType::LongDouble;
}

bool PairedRuns::has_wide_integers() const {
    return is_wide_integer(sides_[0].dtype) || is_wide_integer(sides_[1].dtype);
}

RealRuns PairedRuns::reals(const Run& run, const Run& next) {
    const auto carried = [&](std::size_t k) -> const std::byte* {
        Side& side = sides_[k];
        auto* const room = reinterpret_cast<std::byte*>(side.room.data());
        if (side.to_carrier) {
            (*side.to_carrier)(run.data[k], room, run.count);
        } else if ((reinterpret_cast<std::uintptr_t>(run.data[k]) & static_cast<std::uintptr_t>(side.item_bytes - 1)) ==
                   0) {
            return run.data[k];
        } else {
            std::memcpy(room, run.data[k], static_cast<std::size_t>(run.count * side.item_bytes));
        }
        return room;
    };
    const auto upcoming = [&](std::size_t k) {
        return scan::Upcoming{reinterpret_cast<std::uintptr_t>(next.data[k]),
                              static_cast<std::size_t>(sides_[k].item_bytes)};
    };
    return {carried(0), carried(1), static_cast<std::size_t>(run.count), upcoming(0), upcoming(1)};
}

template <class Real>
std::span<const Value<Real>> PairedRuns::values(const Run& run, std::size_t side, std::vector<Value<Real>>& room) {
    const DType dtype = sides_[side].dtype;
    const std::byte* const data = run.data[side];
    room.resize(static_cast<std::size_t>(run.count));
    if (is_wide_integer(dtype)) {
        for (std::size_t i = 0; i < room.size(); ++i) {
            room[i] = Value<Real>::of_integer(load_element<std::uint64_t>(data + 8 * i), dtype == DType::Int64);
        }
        return room;
    }
    using Complex = std::complex<Real>;
    const std::byte* pairs = data;
    std::vector<Complex> converted;
    if (dtype != DType::of<Complex>()) {
        converted.resize(room.size());
        auto* const to = reinterpret_cast<std::byte*>(converted.data());
        RunConverter(supported_vector_kernels().front(), dtype, DType::of<Complex>())(data, to, run.count);
        pairs = to;
    }
    for (std::size_t i = 0; i < room.size(); ++i) {
        const auto value = load_element<Complex>(pairs + i * sizeof(Complex));
        room[i] = {value.real(), value.imag()};
    }
    return room;
}

template std::span<const Value<double>> PairedRuns::values(const Run&, std::size_t, std::vector<Value<double>>&);
template std::span<const Value<long double>> PairedRuns::values(const Run&, std::size_t,
                                                                std::vector<Value<long double>>&);

}  // namespace loupe::compare
