#include "core/source/file_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/compute/parallel.h"
#include "core/io/decoded_bytes.h"
#include "core/jobs/current_stop.h"
#include "core/source/blocks.h"

namespace loupe {
namespace {

constexpr std::int64_t page_bytes = 4096;
/// From this length on, a system call per row costs little beside the copy.
constexpr std::int64_t long_row_bytes = 16 << 10;
/// What one system call reads of a long row; it stays in the processor's cache for the byte swap.
constexpr std::int64_t piece_bytes = 512 << 10;
/// Up to here a read counts as a screenful. A page fault would read far ahead, so system calls fetch these.
constexpr std::int64_t most_patches = 1024;
constexpr std::int64_t most_patch_bytes = 1 << 20;
/// How much of the mapping is touched between two checks for a stop.
constexpr std::int64_t most_mapped_bytes = 64 << 20;
/// A fault also fetches the pages around it, so from a cold cache a bulk read may cost all that it spans.
constexpr std::int64_t bulk_read_bytes = 4 << 20;
constexpr std::int64_t most_bulk_span_bytes = 256 << 20;
constexpr std::int64_t stream_run_bytes = 1 << 20;
constexpr int loans_per_look = 256;
constexpr std::int64_t most_prefetched_bytes = 16 << 20;
constexpr std::int64_t most_prefetched_patches = 1 << 15;

/// The inner axes of a read that leave no page untouched form a patch; the outer axes repeat it.
struct Patches {
    int first_inner_axis = 0;
    std::int64_t length = 1;
    std::int64_t count = 1;
};

Patches patches_of(const Layout& positions, std::int64_t item_bytes) {
    Patches patches{positions.ndim(), 1, positions.num_elements()};
    for (int axis = positions.ndim(); axis-- > 0;) {
        const std::int64_t size = positions.shape()[axis];
        const std::int64_t stride = positions.strides()[axis];
        if (size > 1 && (stride - patches.length) * item_bytes > page_bytes) break;
        patches = {axis, patches.length + (size - 1) * stride, patches.count / size};
    }
    return patches;
}

Layout leading_axes(const Layout& layout, int count) {
    return {Dims(layout.dims().begin(), layout.dims().begin() + count),
            Dims(layout.strides().begin(), layout.strides().begin() + count), layout.offset()};
}

/// The first half lies wholly before the second in the file.
std::array<Region, 2> halves_in_file_order(const Shape& shape) {
    const auto axis = std::ranges::find_if(shape, [](std::int64_t size) { return size > 1; });
    const auto [first, second] = Region::all(shape).halves(static_cast<int>(axis - shape.begin()));
    return {first, second};
}

/// Flips, sorts and merges the axes of both layouts alike, so that `from` walks forwards through the file.
void put_in_file_order(Layout& from, Layout& to) {
    std::vector<int> axes(static_cast<std::size_t>(from.ndim()));
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::sort(axes, std::greater{}, [&](int axis) { return std::abs(from.strides()[axis]); });
    Dims dims;
    Dims from_strides;
    Dims to_strides;
    std::int64_t to_offset = to.offset();
    for (const int axis : axes) {
        const std::int64_t size = from.shape()[axis];
        if (size == 1) continue;
        const bool flipped = from.strides()[axis] < 0;
        const std::int64_t from_stride = std::abs(from.strides()[axis]);
        const std::int64_t to_stride = flipped ? -to.strides()[axis] : to.strides()[axis];
        if (flipped) to_offset -= (size - 1) * to_stride;
        if (!dims.empty() && from_strides.back() == size * from_stride && to_strides.back() == size * to_stride) {
            dims.back() *= size;
            from_strides.back() = from_stride;
            to_strides.back() = to_stride;
        } else {
            dims.push_back(size);
            from_strides.push_back(from_stride);
            to_strides.push_back(to_stride);
        }
    }
    from = Layout(dims, from_strides, from.lowest_position());
    to = Layout(dims, to_strides, to_offset);
}

}  // namespace

FileSource::FileSource(BytesPtr file, const FilePlacement& placement, const Shape& shape, DType dtype)
    : file_(std::move(file)),
      is_stream_(dynamic_cast<const DecodedBytes*>(file_.get()) != nullptr),
      offset_bytes_(placement.offset_bytes),
      swap_(placement.swap_for(dtype)),
      layout_(Layout::row_major(shape)),
      dtype_(dtype) {
    if (shape.num_elements() == 0) return;
    if (placement.offset_bytes < 0 ||
        shape.num_elements() > (file_->size_bytes() - placement.offset_bytes) / dtype.item_bytes()) {
        throw Error(ErrorKind::BadFile,
                    fmt::format("{}: the file is truncated: its {} bytes cannot hold {} at offset {}", file_->name(),
                                file_->size_bytes(), to_string(), placement.offset_bytes));
    }
}

Shape FileSource::chunk_shape() const {
    if (!is_stream_ || shape().num_elements() == 0) return Source::chunk_shape();
    const std::int64_t run_length = std::max<std::int64_t>(stream_run_bytes / dtype_.item_bytes(), 1);
    return BlockGrid::contiguous(shape(), run_length).block_shape();
}

void FileSource::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    read_strided(layout_.slice(region), destination, stop);
}

void FileSource::read_strided(const Layout& positions, const TensorView& destination,
                              const std::stop_token& stop) const {
    Layout from = positions;
    Layout to = destination.layout();
    put_in_file_order(from, to);
    if (file_->is_remote()) return read_remote(from, destination.with_layout(to), stop);
    prefetch(from);
    read_ordered(from, destination.with_layout(to), stop);
}

void FileSource::read_remote(const Layout& positions, const TensorView& destination,
                             const std::stop_token& stop) const {
    const StopScope scope(stop);
    const Patches patches = patches_of(positions, dtype_.item_bytes());
    const std::int64_t patch_bytes = std::max(patches.length * dtype_.item_bytes(), long_row_bytes);
    if (patches.count == 1 || patches.count <= most_prefetched_bytes / patch_bytes) {
        prefetch(positions);
        return read_ordered(positions, destination, stop);
    }
    for (const Region& half : halves_in_file_order(positions.shape()))
        read_remote(positions.slice(half), destination.slice(half), stop);
}

void FileSource::prefetch(const Layout& positions) const {
    const Patches patches = patches_of(positions, dtype_.item_bytes());
    // One patch is left to those who notice a reader that walks on.
    if (patches.count == 1 || patches.count > most_prefetched_patches) return;
    std::vector<platform::Extent> extents{{offset_bytes_of(positions.offset()), patches.length * dtype_.item_bytes()}};
    extents.reserve(static_cast<std::size_t>(patches.count));
    for (int axis = patches.first_inner_axis; axis-- > 0;) {
        const std::size_t inner_count = extents.size();
        const std::int64_t stride_bytes = positions.strides()[axis] * dtype_.item_bytes();
        for (std::size_t i = inner_count; i < inner_count * static_cast<std::size_t>(positions.shape()[axis]); ++i)
            extents.push_back({extents[i - inner_count].offset_bytes + stride_bytes, extents.front().size_bytes});
    }
    file_->prefetch(extents);
}

bool FileSource::lend(const scan::Loan& loan) const {
    const Layout positions = layout_.slice(loan.region);
    const Patches patches = patches_of(positions, dtype_.item_bytes());
    const std::int64_t patch_bytes = patches.length * dtype_.item_bytes();
    // A page fault costs more than the system call for a short patch.
    if (!swap_.is_empty() || patch_bytes < long_row_bytes || patch_bytes > most_mapped_bytes / patches.count) {
        return false;
    }
    if (lend_from_disk(positions, loan)) return true;
    if (!file_->is_remote()) prefetch(positions);
    return file_->try_read_mapped(extent_of(positions), [&](const std::byte* data) {
        loan.use(ConstTensorView(data, Layout(positions.shape(), positions.strides()), dtype_));
    });
}

/// Threads that read a cold file at once spoil the system's read-ahead, and take twice as long as one alone.
bool FileSource::lend_from_disk(const Layout& positions, const scan::Loan& loan) const {
    const platform::Extent extent = extent_of(positions);
    // What has gaps is not read in one go.
    if (extent.size_bytes != positions.num_elements() * dtype_.item_bytes()) return false;
    if (cold_loans_ <= 0) {
        if (!file_->is_cold(extent)) return false;
        cold_loans_ = loans_per_look;
    }
    --cold_loans_;
    std::unique_lock lock(disk_mutex_);
    Tensor values = Tensor::uninitialized({positions.num_elements()}, dtype_);
    read_unless_stopped(*file_, extent.offset_bytes,
                        {values.view().data(), static_cast<std::size_t>(extent.size_bytes)}, loan.stop);
    lock.unlock();
    loan.use(ConstTensorView(values.view().data(), Layout(positions.shape(), positions.strides()), dtype_));
    return true;
}

void FileSource::read_ordered(const Layout& positions, const TensorView& destination,
                              const std::stop_token& stop) const {
    throw_if_stopped(stop);
    const std::int64_t item_bytes = dtype_.item_bytes();
    if (positions.ndim() > 0 && positions.strides().back() == 1 && destination.strides().back() == 1 &&
        positions.dims().back() * item_bytes >= long_row_bytes && destination.device().is_cpu()) {
        return read_long_rows(positions, destination, stop);
    }
    const Patches patches = patches_of(positions, item_bytes);
    const std::int64_t patch_bytes = patches.length * item_bytes;
    if (positions.num_elements() == 1 ||
        (patches.count <= most_patches && patch_bytes <= most_patch_bytes / patches.count)) {
        return read_few_patches(positions, patches.first_inner_axis, patches.length, destination, stop);
    }
    const std::int64_t span_bytes = (positions.highest_position() - positions.offset()) * item_bytes;
    const bool is_wide_bulk = destination.byte_size() > bulk_read_bytes && span_bytes > most_bulk_span_bytes;
    if (!is_wide_bulk && std::max(patch_bytes, page_bytes) <= most_mapped_bytes / patches.count &&
        try_read_mapped(positions, destination)) {
        return;
    }
    // Without a mapping, this goes on until the parts are a few patches each.
    for (const Region& half : (is_stream_ || file_->is_remote() ? halves_in_file_order : halves)(positions.shape())) {
        read_ordered(positions.slice(half), destination.slice(half), stop);
    }
}

void FileSource::read_long_rows(const Layout& positions, const TensorView& destination,
                                const std::stop_token& stop) const {
    const std::int64_t item_bytes = dtype_.item_bytes();
    const std::int64_t row_length = positions.dims().back();
    const std::int64_t piece_length = std::clamp<std::int64_t>(piece_bytes / item_bytes, 1, row_length);
    const std::int64_t pieces_per_row = divide_up(row_length, piece_length);
    const Layout from = positions.select(-1, 0);
    const Layout to = destination.layout().select(-1, 0);
    const auto read_pieces = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t piece = begin; piece < end; ++piece) {
            throw_if_stopped(stop);
            const Dims row = from.shape().unravel(piece / pieces_per_row);
            const std::int64_t start = piece % pieces_per_row * piece_length;
            const std::int64_t length = std::min(piece_length, row_length - start);
            std::byte* const data = destination.data() + (to.position_of(row) + start) * item_bytes;
            read_unless_stopped(*file_, offset_bytes_of(from.position_of(row) + start),
                                {data, static_cast<std::size_t>(length * item_bytes)}, stop);
            swap_.apply(TensorView(data, {length}, dtype_));
        }
    };
    const std::int64_t piece_count = from.num_elements() * pieces_per_row;
    // Threads that start far apart in a stream would decode the part between them twice, and spoil a server's
    // read-ahead.
    if (is_stream_ || file_->is_remote()) return read_pieces(0, piece_count);
    parallel_for(piece_count, divide_up(4 * piece_bytes, piece_length * item_bytes), read_pieces);
}

void FileSource::read_few_patches(const Layout& positions, int first_inner_axis, std::int64_t patch_length,
                                  const TensorView& destination, const std::stop_token& stop) const {
    const Layout starts = leading_axes(positions, first_inner_axis);
    Tensor packed = Tensor::uninitialized({starts.num_elements() * patch_length}, dtype_);
    const TensorView patches = packed.view();
    const std::int64_t patch_bytes = patch_length * dtype_.item_bytes();
    for (std::int64_t patch = 0; patch < starts.num_elements(); ++patch) {
        const std::int64_t start = starts.ndim() == 1 ? starts.offset() + patch * starts.strides()[0]
                                                      : starts.position_of(starts.shape().unravel(patch));
        read_unless_stopped(*file_, offset_bytes_of(start),
                            {patches.data() + patch * patch_bytes, static_cast<std::size_t>(patch_bytes)}, stop);
    }
    Dims strides = positions.strides();
    std::int64_t stride = patch_length;
    for (int axis = first_inner_axis; axis-- > 0; stride *= positions.shape()[axis]) strides[axis] = stride;
    patches.with_layout(Layout(positions.shape(), strides)).copy_to(destination);
    swap_.apply(destination);
}

bool FileSource::try_read_mapped(const Layout& positions, const TensorView& destination) const {
    return file_->try_read_mapped(extent_of(positions), [&](const std::byte* data) {
        ConstTensorView(data, Layout(positions.shape(), positions.strides()), dtype_).copy_to(destination);
        swap_.apply(destination);
    });
}

platform::Extent FileSource::extent_of(const Layout& positions) const {
    return {offset_bytes_of(positions.offset()),
            (positions.highest_position() - positions.offset() + 1) * dtype_.item_bytes()};
}

std::int64_t FileSource::offset_bytes_of(std::int64_t position) const {
    return offset_bytes_ + position * dtype_.item_bytes();
}

}  // namespace loupe
