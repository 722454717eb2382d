#include "core/source/sparse/dense_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/source/blocks.h"

namespace loupe::sparse {
namespace {

constexpr std::int64_t most_value_bytes = 1 << 20;
constexpr std::int64_t most_sum_bytes = 16 << 20;

/// As NumPy adds: integers wrap, and bools give their "or".
template <class T>
T sum_of_duplicates(T a, T b) {
    if constexpr (std::is_floating_point_v<T> || ComplexType<T>) {
        return a + b;
    } else if constexpr (SmallFloatType<T>) {
        return convert_element<T>(static_cast<double>(a) + static_cast<double>(b));
    } else {
        return convert_element<T>(convert_element<std::uint64_t>(a) + convert_element<std::uint64_t>(b));
    }
}

void add_run(DType dtype, const std::byte* from, std::byte* to, std::int64_t size_bytes) {
    // A lone value keeps its bits, also as a NaN. Only -0 becomes 0, as in the sums that SciPy and PyTorch make.
    if (std::all_of(to, to + size_bytes, [](std::byte byte) { return byte == std::byte{0}; })) {
        std::copy_n(from, size_bytes, to);
        dispatch(dtype.component(), [&]<class T>(std::type_identity<T>) {
            if constexpr (std::is_floating_point_v<T> || SmallFloatType<T>) {
                for (std::byte* part = to; part < to + size_bytes; part += sizeof(T)) {
                    if (convert_element<long double>(load_element<T>(part)) == 0)
                        std::fill_n(part, sizeof(T), std::byte{0});
                }
            }
        });
        return;
    }
    dispatch(dtype, [&]<class T>(std::type_identity<T>) {
        for (std::int64_t at = 0; at < size_bytes; at += std::int64_t{sizeof(T)}) {
            store_element(to + at, sum_of_duplicates(load_element<T>(to + at), load_element<T>(from + at)));
        }
    });
}

}  // namespace

std::vector<std::int64_t> read_indices(const Source& indices, const Region& region, const std::stop_token& stop) {
    if (indices.dtype() != DType::Int64) return indices.read(region, stop).view().to_vector<std::int64_t>();
    std::vector<std::int64_t> numbers(static_cast<std::size_t>(region.num_elements()));
    indices.read(region, TensorView(numbers.data(), region.shape(), DType::Int64), stop);
    return numbers;
}

DenseSource::DenseSource(std::string subject, Shape shape, SourcePtr values, int inner_rank)
    : subject_(std::move(subject)), shape_(std::move(shape)), values_(std::move(values)), inner_rank_(inner_rank) {
    require(values_->dtype().is_numeric(), "its values are not numbers");
    require(inner_rank >= 0 && inner_rank <= shape_.ndim() && inner_rank < values_->ndim() &&
                std::equal(shape_.end() - inner_rank, shape_.end(), values_->shape().end() - inner_rank),
            "its values do not fit its shape");
}

void DenseSource::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    if (destination.is_contiguous()) {
        destination.set_zero();
        return add_entries(region, destination, stop);
    }
    if (destination.byte_size() > most_sum_bytes) {
        for (const Region& half : halves(region.shape())) do_read(region.part(half), destination.slice(half), stop);
        return;
    }
    read(region, stop).view().copy_to(destination);
}

void DenseSource::add_hits(const std::vector<Hit>& hits, std::vector<Range> piece, int entry_axis, const Region& region,
                           const TensorView& sums, const std::stop_token& stop) const {
    if (hits.empty()) return;
    const std::int64_t runs_per_entry = Region(std::vector(piece.begin() + entry_axis + 1, piece.end())).num_elements();
    const std::vector<Range> inner(region.end() - inner_rank_, region.end());
    const std::int64_t run_bytes = Region(inner).num_elements() * dtype().item_bytes();
    const std::int64_t entries_at_once = std::max<std::int64_t>(1, most_value_bytes / run_bytes / runs_per_entry);
    piece.insert(piece.end(), inner.begin(), inner.end());
    Region part(std::move(piece));
    const Range entries = part[entry_axis];
    for (auto hit = hits.begin(); hit != hits.end();) {
        const std::int64_t first = hit->from / runs_per_entry;
        const auto end =
            std::ranges::lower_bound(hit, hits.end(), (first + entries_at_once) * runs_per_entry, {}, &Hit::from);
        part[entry_axis] = {entries.at(first), std::prev(end)->from / runs_per_entry - first + 1, entries.step};
        const Tensor taken = values_->read(part, stop);
        const std::byte* const from = taken.view().data();
        for (; hit != end; ++hit) {
            add_run(taken.dtype(), from + (hit->from - first * runs_per_entry) * run_bytes,
                    sums.data() + hit->to * run_bytes, run_bytes);
        }
    }
}

void DenseSource::require(bool holds, std::string_view complaint) const {
    if (!holds) throw Error(ErrorKind::BadFile, fmt::format("{}: a sparse tensor is damaged: {}", subject_, complaint));
}

void DenseSource::refuse_index(std::int64_t index, std::int64_t size) const {
    require(false, fmt::format("it has the index {} for an axis of size {}", index, size));
}

}  // namespace loupe::sparse
