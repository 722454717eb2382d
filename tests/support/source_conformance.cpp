#include "tests/support/source_conformance.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <numeric>
#include <random>
#include <stdexcept>

#include "core/source/extensions.h"
#include "tests/support/failure.h"
#include "tests/support/reference_backend.h"

namespace loupe::test {
namespace {

using Random = std::mt19937_64;
using Read = std::function<void(const TensorView&)>;

void require(bool holds, const std::string& promise) {
    if (!holds) throw std::logic_error("the source breaks its contract: " + promise);
}

void require_failure(ErrorKind kind, const std::string& promise, const std::function<void()>& action) {
    const auto error = failure_of(action);
    require(error && error->kind() == kind, promise);
}

std::int64_t between(Random& random, std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(high - low + 1));
}

std::vector<int> random_axes(Random& random, int ndim) {
    std::vector<int> axes(static_cast<std::size_t>(ndim));
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random);
    return axes;
}

Region random_region(Random& random, const Shape& shape) {
    Region region = Region::all(shape);
    for (int axis = 0; axis < shape.ndim(); ++axis) {
        const std::int64_t size = shape[axis];
        if (size == 0 || between(random, 0, 3) == 0) continue;
        const std::int64_t step = between(random, 0, 1) == 0 ? 1 : between(random, 1, random() % 4 == 0 ? size : 3);
        const std::int64_t start = between(random, 0, size - 1);
        const Range range{start, between(random, 1, divide_up(size - start, step)), step};
        region[axis] = between(random, 0, 2) == 0 ? Range{range.last(), range.count, -step} : range;
    }
    return region;
}

/// Row-major, or with the axes in any order, flipped and spaced out. The lowest position is 0.
Layout random_layout(Random& random, const Shape& shape) {
    if (between(random, 0, 2) == 0) return Layout::row_major(shape);
    Dims strides(shape.dims().size());
    std::int64_t stride = between(random, 0, 3) == 0 ? 2 : 1;
    std::int64_t offset = 0;
    for (const int axis : random_axes(random, shape.ndim())) {
        const bool flipped = shape[axis] > 0 && between(random, 0, 3) == 0;
        strides[axis] = flipped ? -stride : stride;
        if (flipped) offset += (shape[axis] - 1) * stride;
        stride = stride * shape[axis] + between(random, 0, 1);
    }
    return {shape, strides, offset};
}

/// A plain loop, so that the check does not rest on the kernels.
void copy_elements(const ConstTensorView& from, const TensorView& to) {
    const std::int64_t item_bytes = from.dtype().item_bytes();
    Dims index(from.shape().dims().size());
    for (std::int64_t left = from.size(); left > 0; --left) {
        std::memcpy(to.data() + to.layout().position_of(index) * item_bytes,
                    from.data() + from.layout().position_of(index) * item_bytes, static_cast<std::size_t>(item_bytes));
        for (int axis = from.rank(); axis-- > 0 && ++index[axis] == from.shape()[axis];) index[axis] = 0;
    }
}

/// Reads into a buffer of guard bytes, which must change exactly where the destination has elements.
void check_read(Random& random, const ConstTensorView& expected, const std::string& what, const Read& read) {
    constexpr std::int64_t margin = 64;
    const DType dtype = expected.dtype();
    const Layout layout = random_layout(random, expected.shape());
    const std::int64_t span = expected.empty() ? 0 : layout.highest_position() + 1;
    if (dtype.has_handles()) {
        // Only a Tensor can own such values, and where it keeps them does not count.
        Tensor got = Tensor::zeros({span}, dtype);
        Tensor wanted = Tensor::zeros({span}, dtype);
        read(got.view().with_layout(layout));
        expected.copy_to(wanted.view().with_layout(layout));
        return require(got.view().compare(wanted.view()), "reading " + what + " gives those values and no others");
    }
    std::vector<std::byte> got(static_cast<std::size_t>((span + 2 * margin) * dtype.item_bytes()), std::byte{0xa5});
    std::vector<std::byte> wanted = got;
    read(TensorView(got.data() + margin * dtype.item_bytes(), layout, dtype));
    copy_elements(expected, TensorView(wanted.data() + margin * dtype.item_bytes(), layout, dtype));
    require(std::memcmp(got.data(), wanted.data(), got.size()) == 0,
            "reading " + what + " into " + layout.to_string() + " gives those values and writes nothing else");
}

void check_region(Random& random, const Source& source, const ConstTensorView& expected, const Region& region) {
    check_read(random, expected.slice(region), region.to_string() + " of " + source.to_string(),
               [&](const TensorView& to) { source.read(region, to); });
}

void check_random_regions(std::uint64_t seed, int count, const Source& source, const ConstTensorView& expected) {
    Random random(seed);
    for (int i = 0; i < count; ++i) check_region(random, source, expected, random_region(random, source.shape()));
}

void check_description(const Source& source, const ConstTensorView& expected) {
    require(source.shape() == expected.shape(), source.to_string() + " has the shape " + expected.shape().to_string());
    require(source.dtype() == expected.dtype(), source.to_string() + " has the dtype " + expected.dtype().name());
    require(source.supports(Capability::Read), "it can be read");
    const Shape chunk = source.chunk_shape();
    require(chunk.ndim() == source.ndim() && chunk.num_elements() > 0, "its chunk shape has its rank, and no zero");
}

void check_refusals(const Source& source) {
    const auto refuses = [&](const std::string& what, const Region& region, const Shape& shape, DType dtype) {
        Tensor buffer = Tensor::uninitialized(shape, dtype);
        require_failure(ErrorKind::InvalidArgument, "it refuses " + what, [&] { source.read(region, buffer.view()); });
    };
    const Region all = Region::all(source.shape());
    for (int axis = 0; axis < source.ndim(); ++axis) {
        const std::int64_t size = source.shape()[axis];
        for (const Range range : {Range{size, 1, 1}, Range{-1, 1, 1}, Range{0, size + 1, 1}, Range{0, 2, -1}}) {
            Region outside = all;
            outside[axis] = range;
            refuses("the region " + outside.to_string(), outside, outside.shape(), source.dtype());
        }
    }
    const Shape other_rank = source.ndim() == 1 ? Shape{1, 1} : Shape{1};
    refuses("a region of another rank", Region::all(other_rank), other_rank, source.dtype());
    refuses("a buffer of another shape", all, other_rank, source.dtype());
    refuses("a buffer of another dtype", all, source.shape(),
            source.dtype() == DType::Int8 ? DType::UInt8 : DType::Int8);

    // These calls fail before they could change anything.
    auto& mutable_source = const_cast<Source&>(source);
    const auto kind_for = [&](Capability capability) {
        return source.supports(capability) ? ErrorKind::InvalidArgument : ErrorKind::NotImplemented;
    };
    const Tensor misfit = Tensor::uninitialized(other_rank, source.dtype());
    require_failure(kind_for(Capability::Write), "it refuses a write that it cannot do",
                    [&] { mutable_source.write(all, misfit.view()); });
    require_failure(kind_for(Capability::Reshape), "it refuses a reshape that it cannot do",
                    [&] { mutable_source.reshape(source.shape(), DType::ragged(source.dtype())); });
}

void check_strided_access(Random& random, const Source& source, const ConstTensorView& expected) {
    const auto* access = source.extension<StridedAccess>();
    if (access == nullptr || expected.empty()) return;
    Tensor flat = Tensor::uninitialized(expected.shape(), expected.dtype());
    copy_elements(expected, flat.view());
    for (int i = 0; i < 16; ++i) {
        const Layout all = Layout::row_major(i % 4 == 3 ? Shape{expected.size()} : expected.shape());
        Layout positions = all.slice(random_region(random, all.shape())).transposed(random_axes(random, all.ndim()));
        if (i % 8 == 7) positions = Layout({2, positions.dims()[0]}, {0, positions.strides()[0]}, positions.offset());
        check_read(random, flat.view().with_layout(positions), "the positions " + positions.to_string(),
                   [&](const TensorView& to) { access->read_strided(positions, to, {}); });
    }
}

}  // namespace

void check_source_conformance(const Source& source, const ConstTensorView& expected) {
    Random random(1);
    const Region all = Region::all(source.shape());
    check_description(source, expected);
    check_refusals(source);

    std::stop_source stop;
    stop.request_stop();
    require_failure(ErrorKind::Cancelled, "a stopped read throws Cancelled",
                    [&] { source.read(all, stop.get_token()); });

    // These come before any other read, so that the threads meet whatever the source sets up lazily.
    std::vector<std::future<void>> readers;
    for (std::uint64_t seed = 10; seed < 13; ++seed) {
        readers.push_back(
            std::async(std::launch::async, [&, seed] { check_random_regions(seed, 4, source, expected); }));
    }
    for (auto& reader : readers) reader.get();

    check_region(random, source, expected, all);
    for (int axis = 0; axis < source.ndim(); ++axis) {
        Region empty = all;
        empty[axis].count = 0;
        check_region(random, source, expected, empty);
    }
    check_random_regions(2, 32, source, expected);
    check_read(random, expected, "all of it on another device", [&](const TensorView& to) {
        const Device other(reference_backend());
        if (!to.dtype().has_handles()) return source.read(all, TensorView(to.data(), to.layout(), to.dtype(), other));
        Tensor there = Tensor::zeros(to.shape(), to.dtype(), other);
        source.read(all, there.view());
        there.view().copy_to(to);
    });
    check_strided_access(random, source, expected);
}

}  // namespace loupe::test
