// Times the backend beside CUDA's own copies and PyTorch, and prints each ratio with its target.
// usage: gpu_bench [--quick] [--torch COMMAND], where COMMAND runs torch_times.py.
// Exits with 77 if there is no GPU, or if COMMAND gave no times.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>
#include <thread>

#include "core/jobs/priority.h"
#include "core/tensor/backend.h"
#include "core/tensor/compare_kernels.h"
#include "core/tensor/scan_kernels.h"
#include "core/tensor/tensor.h"
#include "gpu/devices.h"

namespace loupe {
namespace {

constexpr int skipped_status = 77;

struct Permutation {
    DType dtype;
    Dims dims;
    std::vector<int> axes;

    std::int64_t size_bytes() const { return Shape(dims).num_elements() * dtype.item_bytes(); }
    /// As torch_times.py takes it.
    std::string text() const {
        return dtype.name() + ":" + join(dims, "x") + ":" + join({axes.begin(), axes.end()}, ",");
    }
    ConstTensorView of(const Tensor& memory) const {
        return ConstTensorView(memory.view().data(), Shape(dims), dtype, memory.device()).transposed(axes);
    }
};

/// About 1 GiB each, and the first exactly. Quick ones only show that the benchmark runs.
std::vector<Permutation> permutations(bool is_quick) {
    std::vector<Permutation> all{
        {DType::Float32, {16'384, 16'384}, {1, 0}},
        {DType::Float16, {16'384, 32'768}, {1, 0}},
        {DType::UInt8, {32'768, 32'768}, {1, 0}},
        {DType::Float64, {8192, 16'384}, {1, 0}},
        {DType::Float32, {16'383, 16'385}, {1, 0}},
        {DType::UInt8, {32'767, 32'769}, {1, 0}},
        {DType::Float32, {512, 512, 1024}, {2, 1, 0}},
        {DType::Float32, {256, 64, 128, 128}, {0, 2, 3, 1}},
        {DType::Float32, {256, 128, 128, 64}, {0, 3, 1, 2}},
        {DType::Float32, {320, 512, 512, 3}, {0, 3, 1, 2}},
        {DType::UInt8, {1280, 512, 512, 3}, {0, 3, 1, 2}},
        {DType::BFloat16, {32, 4096, 32, 128}, {0, 2, 1, 3}},
        {DType::Float32, {16, 16, 32, 32, 32, 32}, {5, 4, 3, 2, 1, 0}},
    };
    for (Permutation& permutation : all) {
        while (is_quick && permutation.size_bytes() > 1 << 20) *std::ranges::max_element(permutation.dims) /= 2;
    }
    return all;
}

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Sorted. Each run is timed on the host until its work is done, so launching and waiting count for both sides.
std::vector<double> seconds_of(int runs, const std::function<void()>& work) {
    work();
    std::vector<double> seconds(runs);
    for (double& taken : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(seconds);
    return seconds;
}

double median_seconds(const std::function<void()>& work) {
    return seconds_of(21, work)[10];
}

double memcpy_seconds(void* to, const void* from, std::int64_t size_bytes) {
    return median_seconds([&] {
        require(cudaMemcpy(to, from, size_bytes, cudaMemcpyDefault));
        require(cudaStreamSynchronize(nullptr));
    });
}

/// One time for each permutation, or none at all.
std::vector<double> torch_seconds(std::string command, const std::vector<Permutation>& all) {
    if (command.empty()) return {};
    for (const Permutation& permutation : all) command += " " + permutation.text();
    FILE* output = popen(command.c_str(), "r");
    if (output == nullptr) return {};
    std::vector<double> seconds;
    for (double value = 0; std::fscanf(output, "%lf", &value) == 1;) seconds.push_back(value);
    return pclose(output) == 0 && seconds.size() == all.size() ? seconds : std::vector<double>{};
}

class Report {
public:
    Report() { std::printf("%-48s %9s  %-12s %9s %6s %7s\n", "work", "ms", "peer", "ms", "ratio", "target"); }
    ~Report() { std::printf("%d of %d targets met\n", met_, targets_); }

    /// The ratio is of speeds, so higher is better.
    void add(const std::string& work, double seconds, const char* peer, double peer_seconds,
             std::optional<double> target) {
        const double ratio = peer_seconds / seconds;
        std::printf("%-48s %9.3f  %-12s %9.3f %6.2f", work.c_str(), seconds * 1e3, peer, peer_seconds * 1e3, ratio);
        if (target) {
            std::printf(" %7.2f %s", *target, ratio >= *target ? "met" : "MISSED");
            ++targets_;
            met_ += ratio >= *target ? 1 : 0;
        }
        std::printf("\n");
        std::fflush(stdout);
    }

private:
    int targets_ = 0;
    int met_ = 0;
};

void time_kernels(Report& report, const Tensor& input, const std::vector<Permutation>& all,
                  const std::vector<double>& torch) {
    Tensor output = Tensor::uninitialized(input.shape(), input.dtype(), input.device());
    const TensorView out = output.view();
    const double copy_seconds = memcpy_seconds(out.data(), input.view().data(), out.byte_size());
    report.add("contiguous copy", median_seconds([&] { input.view().copy_to(out); }), "cudaMemcpy", copy_seconds, 0.9);
    const double memset_seconds = median_seconds([&] {
        require(cudaMemset(out.data(), 1, out.byte_size()));
        require(cudaStreamSynchronize(nullptr));
    });
    report.add("contiguous fill", median_seconds([&] { out.fill(1.5); }), "cudaMemset", memset_seconds, 0.9);

    for (std::size_t k = 0; k < all.size(); ++k) {
        const ConstTensorView from = all[k].of(input);
        const TensorView to(out.data(), from.shape(), from.dtype(), out.device());
        const double seconds = median_seconds([&] { from.copy_to(to); });
        report.add(all[k].text(), seconds, "cudaMemcpy", memcpy_seconds(to.data(), from.data(), to.byte_size()), 0.8);
        if (!torch.empty()) report.add("", seconds, "PyTorch", torch[k], 1.0);
    }
}

/// Fills the matrix with normal noise, since the tally is quicker for a constant.
void time_scans(Report& report, const TensorView& matrix) {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> noise(static_cast<std::size_t>(matrix.shape()[1]));
    std::ranges::generate(noise, [&] { return normal(random); });
    const Tensor row = Tensor::from_data_and_shape(noise, {noise.size()}).to(matrix.device());
    row.view().with_layout(Layout(matrix.shape(), {0, 1})).copy_to(matrix);

    Tensor copy = Tensor::uninitialized(matrix.shape(), matrix.dtype(), matrix.device());
    const double copy_seconds = memcpy_seconds(copy.view().data(), matrix.data(), matrix.byte_size());
    const auto add = [&](const char* work, const std::function<void()>& scan) {
        report.add(work, median_seconds(scan), "cudaMemcpy", copy_seconds, std::nullopt);
    };
    const scan::Kernels& kernels = *scan::kernels_of(matrix.device().backend(), matrix.dtype());
    const scan::Test above_three{scan::key_of(3.0), scan::key_of(1e9)};
    scan::Tally tally;
    add("statistics", [&] { kernels.summarize(matrix, matrix.layout(), nullptr); });
    add("statistics with a histogram", [&] { kernels.summarize(matrix, matrix.layout(), &tally); });
    add("find x >= 3", [&] { kernels.find(matrix, matrix.layout(), above_three, 100, scan::nowhere); });
    add("pool by 128x128", [&] { kernels.pool(matrix, {0, 1, 128}, {0, 1, 128}); });

    const auto& comparing = dynamic_cast<const compare::Kernels&>(matrix.device().backend());
    add("compare with an equal copy", [&] { comparing.compare(matrix, copy.view(), matrix.layout(), {}); });

    const Shape flags_shape{matrix.shape()[0], matrix.shape()[1] * matrix.dtype().item_bytes()};
    const TensorView flags(matrix.data(), flags_shape, DType::Bool, matrix.device());
    std::vector<std::uint8_t> coins(static_cast<std::size_t>(flags_shape[1]));
    std::ranges::generate(coins, [&] { return random() % 2; });
    ConstTensorView(coins.data(), {flags_shape[1]}, DType::Bool)
        .with_layout(Layout(flags_shape, {0, 1}))
        .copy_to(flags);
    scan::Tally flags_tally;
    add("statistics of bools with a histogram", [&] { kernels.summarize(flags, flags.layout(), &flags_tally); });
}

void time_transfers(Report& report, const ConstTensorView& matrix) {
    const auto staging = matrix.device().backend().allocate_staging(matrix.byte_size());
    const ConstTensorView strided = matrix.transposed();
    const TensorView pinned(staging.get(), strided.shape(), strided.dtype());
    Tensor pageable = Tensor::uninitialized(strided.shape(), strided.dtype());
    const double bus_seconds = memcpy_seconds(pinned.data(), matrix.data(), matrix.byte_size());
    report.add("transposed export", median_seconds([&] { strided.copy_to(pinned); }), "pinned copy", bus_seconds, 0.9);
    report.add("transposed copy to ordinary memory", median_seconds([&] { strided.copy_to(pageable.view()); }),
               "cudaMemcpy", memcpy_seconds(pageable.view().data(), matrix.data(), matrix.byte_size()), std::nullopt);

    Tensor tile = Tensor::uninitialized({256, 256}, matrix.dtype());
    const auto tile_seconds = [&] {
        const PriorityScope visible(Priority::Visible);
        const Region corner{{0, 256, 1}, {0, 256, 1}};
        return seconds_of(1001, [&] { strided.slice(corner).copy_to(tile.view()); });
    };
    report.add("256x256 tile alone, median", tile_seconds()[500], "the limit", 1e-3, std::nullopt);
    std::vector<double> seconds;
    {
        const std::jthread exporter([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) strided.copy_to(pinned);
        });
        seconds = tile_seconds();
    }
    report.add("256x256 tile during an export, median", seconds[500], "the limit", 1e-3, 1.0);
    report.add("256x256 tile during an export, 99th percentile", seconds[990], "the limit", 1e-3, 1.0);
}

int run(std::vector<std::string> arguments) {
    const gpu::Survey found = gpu::survey();
    if (found.devices.empty()) {
        std::printf("SKIPPED: %s\n", found.reason.c_str());
        return skipped_status;
    }
    const std::vector<Permutation> all = permutations(std::erase(arguments, "--quick") > 0);
    const bool has_command = arguments.size() == 2 && arguments[0] == "--torch";
    if (!has_command && !arguments.empty()) throw_invalid("usage: gpu_bench [--quick] [--torch COMMAND]");
    const std::vector<double> torch = torch_seconds(has_command ? arguments[1] : "", all);
    std::printf("%s%s\n", found.devices[0].name.c_str(), torch.empty() ? "; PyTorch's times are SKIPPED" : "");

    require(cudaSetDevice(found.devices[0].index));
    Tensor input = Tensor::uninitialized(all[0].dims, all[0].dtype, gpu::device(found.devices[0].index));
    input.view().fill(0.3);
    Report report;
    time_kernels(report, input, all, torch);
    time_transfers(report, input.view());
    time_scans(report, input.view());
    return has_command && torch.empty() ? skipped_status : 0;
}

}  // namespace
}  // namespace loupe

int main(int argc, char** argv) {
    try {
        return loupe::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpu_bench: %s\n", error.what());
        return 1;
    }
}
