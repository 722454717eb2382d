// Times the CPU kernels. A large case takes turns with memcpy or memset of as many bytes, on one thread, and reports
// the ratio of the two medians, which depends far less on the machine and its load than a time does.

#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>

#include "core/compute/parallel.h"
#include "core/tensor/tensor.h"
#include "tests/bench/race.h"

namespace loupe {
namespace {

using MakeView = ConstTensorView (*)(const ConstTensorView&);

/// With every page touched.
Tensor ones(const Shape& shape, DType dtype) {
    Tensor tensor = Tensor::uninitialized(shape, dtype);
    tensor.view().fill(1);
    return tensor;
}

ConstTensorView as_is(const ConstTensorView& view) {
    return view;
}
ConstTensorView transposed(const ConstTensorView& view) {
    return view.transposed();
}
ConstTensorView last_two_swapped(const ConstTensorView& view) {
    return view.transposed({0, 2, 1});
}
ConstTensorView first_two_swapped(const ConstTensorView& view) {
    return view.transposed({1, 0, 2});
}
ConstTensorView mirrored(const ConstTensorView& view) {
    return view.with_layout({view.shape(), {view.strides()[0], -1}, view.shape()[1] - 1});
}
ConstTensorView rotated(const ConstTensorView& view) {
    return mirrored(view).transposed();
}

void race_copy(benchmark::State& state, const Shape& shape, DType from_dtype, MakeView make_view, DType to_dtype) {
    const Tensor input = ones(shape, from_dtype);
    const ConstTensorView from = make_view(input.view());
    Tensor output = ones(from.shape(), to_dtype);
    const TensorView to = output.view();
    const Tensor other = from_dtype == to_dtype ? Tensor() : ones(shape, to_dtype);
    const std::byte* plain = (from_dtype == to_dtype ? input : other).view().data();
    race(
        state, [&] { from.copy_to(to); }, [&] { std::memcpy(to.data(), plain, to.byte_size()); });
}

/// memset can be faster for zeros than for other bytes, so each fill meets its own kind.
void race_fill(benchmark::State& state, float value) {
    Tensor output = ones({8192, 8192}, DType::Float32);
    const TensorView to = output.view();
    race(
        state, [&] { to.fill(value); }, [&] { std::memset(to.data(), value == 0 ? 0 : 1, to.byte_size()); });
}

/// What exporting the transpose of a mapped file does: strips of columns, in small pages, into one buffer.
void race_export(benchmark::State& state, std::int64_t strip_columns) {
    constexpr std::int64_t side = 16384;
    const Tensor row = ones({side}, DType::Float32);
    const std::size_t file_bytes = side * row.view().byte_size();
    std::FILE* file = std::tmpfile();
    if (file == nullptr) return state.SkipWithError("cannot create a temporary file");
    std::int64_t rows = 0;
    while (rows < side && std::fwrite(row.view().data(), sizeof(float), side, file) == side) ++rows;
    const bool written = rows == side && std::fflush(file) == 0;
    void* mapping = written ? mmap(nullptr, file_bytes, PROT_READ, MAP_SHARED, fileno(file), 0) : MAP_FAILED;
    std::fclose(file);
    if (mapping == MAP_FAILED) return state.SkipWithError("cannot write and map a temporary file of 1 GiB");

    const ConstTensorView whole(mapping, {side, side});
    Tensor buffer = ones({strip_columns, side}, DType::Float32);
    const TensorView to = buffer.view();
    const auto each_strip = [&](const std::function<void(std::int64_t)>& copy) {
        return [=] {
            for (std::int64_t first = 0; first + strip_columns <= side; first += strip_columns) copy(first);
        };
    };
    race(state, each_strip([&](std::int64_t first) {
             whole.with_layout({to.shape(), {1, side}, first}).copy_to(to);
         }),
         each_strip([&](std::int64_t first) { std::memcpy(to.data(), whole.slice({first}).data(), to.byte_size()); }));
    munmap(mapping, file_bytes);
}

/// A piece of a wider tensor that is already in the cache.
void time_small(benchmark::State& state, const Shape& shape, DType from_dtype, MakeView make_view) {
    const Tensor input = ones({shape[0], 1000}, from_dtype);
    const ConstTensorView from = make_view(input.view().slice(Region::all(shape)));
    Tensor output = ones(from.shape(), DType::Float32);
    const TensorView to = output.view();
    while (state.KeepRunning()) from.copy_to(to);
}

void add_copy(const std::string& name, const Shape& shape, DType dtype, MakeView make_view) {
    add_race(name + " " + join(shape.dims(), "x") + " " + dtype.short_name(),
             [=](benchmark::State& state) { race_copy(state, shape, dtype, make_view, dtype); });
}

void add_small(const std::string& name, const Shape& shape, DType dtype, MakeView make_view) {
    const std::string title = name + " " + join(shape.dims(), "x") + " " + dtype.short_name() + " to f32";
    benchmark::RegisterBenchmark(title.c_str(), time_small, shape, dtype, make_view)->MinTime(0.1);
}

void add_benchmarks() {
    add_copy("transpose (ratio at most 2)", {8192, 8192}, DType::Float32, transposed);
    add_copy("copy (ratio at most 1.15)", {8192, 8192}, DType::Float32, as_is);
    add_race("zero (ratio at most 1.15)", [](benchmark::State& state) { race_fill(state, 0); });
    add_race("fill (ratio at most 1.15)", [](benchmark::State& state) { race_fill(state, 1.5F); });
    add_race("transpose on one thread 8192x8192 f32", [](benchmark::State& state) {
        set_thread_count(1);
        race_copy(state, {8192, 8192}, DType::Float32, transposed, DType::Float32);
        set_thread_count(0);
    });
    add_race("transpose a mapped file by 256 columns", [](benchmark::State& state) { race_export(state, 256); });

    add_copy("transpose", {8191, 8193}, DType::Float32, transposed);
    add_copy("transpose", {1024, 1024}, DType::Float32, transposed);
    add_copy("transpose", {16384, 16384}, DType::UInt8, transposed);
    add_copy("transpose", {16384, 8192}, DType::Float16, transposed);
    add_copy("transpose", {4096, 8192}, DType::Float64, transposed);
    add_copy("transpose", {4096, 4096}, DType::Complex128, transposed);
    add_copy("transpose", {1 << 25, 2}, DType::Float32, transposed);
    add_copy("transpose", {3, 1 << 26}, DType::UInt8, transposed);
    add_copy("transpose", {512, 256, 512}, DType::Float32, transposed);
    add_copy("swap last axes", {16384, 64, 64}, DType::Float32, last_two_swapped);
    add_copy("swap last axes", {1 << 22, 3, 3}, DType::Float32, last_two_swapped);
    add_copy("swap first axes", {8192, 8192, 3}, DType::UInt8, first_two_swapped);
    add_copy("mirror", {8192, 8192}, DType::Float32, mirrored);
    add_copy("rotate", {8192, 8192}, DType::Float32, rotated);

    for (const DType dtype :
         {DType::UInt8, DType::Int64, DType::Float16, DType::BFloat16, DType::Float8E4M3Fn, DType::Float64}) {
        add_race("convert 8192x4096 " + dtype.short_name() + " to f32", [=](benchmark::State& state) {
            race_copy(state, {8192, 4096}, dtype, as_is, DType::Float32);
        });
    }

    add_small("small", {1, 64}, DType::Float32, as_is);
    for (const DType dtype : {DType::Float32, DType::Float16}) {
        add_small("tile", {128, 128}, dtype, as_is);
        add_small("tile transposed", {128, 128}, dtype, transposed);
    }
}

}  // namespace
}  // namespace loupe

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    loupe::add_benchmarks();
    loupe::add_scan_benchmarks();
    loupe::add_edit_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
