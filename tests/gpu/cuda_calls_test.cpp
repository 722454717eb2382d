// gpu/cuda over a fake CUDA runtime: what it makes of each kind of machine, and how it treats the calling program.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "core/tensor/backend.h"
#include "core/tensor/tensor.h"
#include "gpu/cuda_dtype.h"
#include "gpu/devices.h"
#include "gpu/occupancy.h"
#include "gpu/shared_memory.h"
#include "tests/gpu/fake_cuda.h"
#include "tests/gpu/harness.h"

namespace loupe::test {
namespace {

/// A process looks at its machine only once. This also checks that it exits cleanly.
void in_new_process(const std::function<void()>& test) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        try {
            test();
        } catch (const std::exception& error) {
            std::printf("%s\n", error.what());
            std::exit(1);
        }
        std::exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void check_refusal(int driver_version, const std::vector<int>& compute_capabilities, const std::string& words) {
    now_testing(words);
    in_new_process([&] {
        fake_cuda().driver_version = driver_version;
        fake_cuda().compute_capabilities = compute_capabilities;
        CHECK(gpu::survey().devices.empty() && gpu::survey().reason.find(words) != std::string::npos);
        CHECK(throws(ErrorKind::Device, words, [] { gpu::device(); }));
    });
}

bool computes(Device device) {
    const Tensor tensor = Tensor::from_data_and_shape(std::vector{1, 2, 3, 4}, {2, 2}).to(device);
    return tensor.view().transposed().make_contiguous().view().to_vector<int>() == std::vector{1, 3, 2, 4};
}

TEST_CASE(a_machine_that_cannot_run_the_kernels_says_why) {
    check_refusal(0, {}, "no NVIDIA driver");
    check_refusal(11'040, {90}, "supports CUDA 11.4");
    check_refusal(CUDART_VERSION, {}, "no NVIDIA GPU");
    check_refusal(CUDART_VERSION, {70}, "compute capability 7.0");
}

TEST_CASE(a_survey_lists_the_usable_gpus_and_takes_no_memory) {
    in_new_process([] {
        fake_cuda().compute_capabilities = {61, 75, 120};
        const gpu::Survey found = gpu::survey();
        CHECK(found.reason.empty() && found.devices.size() == 2 && fake_cuda().contexts == 0);
        CHECK(found.devices[0].index == 1 && found.devices[0].name == "Fake");
        CHECK(found.devices[0].total_bytes == std::int64_t{8} << 30);
        CHECK(throws(ErrorKind::Device, "6.1", [] { gpu::device(0); }));
        CHECK(throws(ErrorKind::Device, "no cuda:3, only cuda:1, cuda:2", [] { gpu::device(3); }));
        CHECK(throws(ErrorKind::Device, "no cuda:-1", [] { gpu::device(-1); }));
    });
}

TEST_CASE(only_the_chosen_gpu_gets_a_context) {
    in_new_process([] {
        fake_cuda().compute_capabilities = {90, 90};
        CHECK(gpu::device(1).name() == "cuda:1" && gpu::device(1) == gpu::device(1));
        CHECK(computes(gpu::device(1)) && fake_cuda().contexts == 0b10);
    });
}

TEST_CASE(the_calling_program_keeps_its_current_gpu_and_sees_no_error_of_ours) {
    in_new_process([] {
        fake_cuda().compute_capabilities = {90, 90, 90};
        cudaSetDevice(2);
        CHECK(computes(gpu::device(0)) && computes(gpu::device(1)));
        CHECK(throws(ErrorKind::OutOfMemory, "cuda:1 could not allocate 1099511627776 bytes",
                     [] { gpu::device(1).backend().allocate(std::int64_t{1} << 40); }));
        int current = -1;
        CHECK(cudaGetDevice(&current) == cudaSuccess && current == 2 && cudaGetLastError() == cudaSuccess);
    });
}

TEST_CASE(the_occupancy_is_known_without_a_context) {
    in_new_process([] {
        // A library that is loaded answers to its name from then on.
        CHECK(dlopen(LOUPE_FAKE_NVML, RTLD_NOW) != nullptr);
        fake_cuda().compute_capabilities = {90, 90};
        const gpu::Occupancy found = gpu::occupancy(1);
        CHECK(found.is_shareable && found.free_bytes == std::int64_t{3} << 30 && found.opening_bytes > 0);
        CHECK(!gpu::occupancy(0).free_bytes && fake_cuda().contexts == 0);
        gpu::device(1);
        CHECK(gpu::occupancy(1).opening_bytes == 0 && gpu::occupancy(0).opening_bytes > 0);
    });
}

TEST_CASE(the_compute_mode_is_known_without_nvml) {
    in_new_process([] {
        fake_cuda().compute_mode = cudaComputeModeExclusiveProcess;
        const gpu::Occupancy found = gpu::occupancy(0);
        CHECK(!found.is_shareable && !found.free_bytes && fake_cuda().contexts == 0);
    });
}

TEST_CASE(the_calling_program_may_be_capturing_a_graph) {
    in_new_process([] {
        fake_cuda().compute_capabilities = {90, 90};
        fake_cuda().is_capturing = true;
        CHECK(computes(gpu::device(0)) && computes(gpu::device(1)));
        gpu::device(1).backend().allocate(std::int64_t{32} << 20);
        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
        CHECK(cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess && mode == cudaStreamCaptureModeGlobal);
    });
}

TEST_CASE(a_long_wait_sleeps) {
    in_new_process([] {
        fake_cuda().is_slow = true;
        Tensor::uninitialized({4}, DType::Int32, gpu::device()).view().fill(1);
        CHECK(fake_cuda().sleeping_waits == 1 && fake_cuda().spinning_waits == 0);
    });
}

TEST_CASE(a_full_gpu_can_be_tried_again) {
    in_new_process([] {
        fake_cuda().has_memory_for_a_context = false;
        CHECK(throws(ErrorKind::Device, "out of memory", [] { gpu::device(); }));
        fake_cuda().has_memory_for_a_context = true;
        CHECK(computes(gpu::device()));
    });
}

TEST_CASE(a_failure_names_the_gpu_and_the_error) {
    in_new_process([] {
        const Device device = gpu::device();
        fake_cuda().sticky_error = cudaErrorLaunchFailure;
        CHECK(throws(ErrorKind::Device, "cuda:0 could not start a transfer: it went wrong", [&] { computes(device); }));
    });
}

TEST_CASE(nothing_calls_cuda_once_it_has_unloaded) {
    in_new_process([] {
        // Both this tensor and the threads of the async twins are older than CUDA, and so end after it.
        static Tensor survivor;
        Tensor::zeros({1}).view().to_cpu_async().get();
        survivor = Tensor::zeros({2100, 2100}, DType::Float32, gpu::device());
        for (int copy = 0; copy < 10; ++copy) survivor.view().transposed().to_cpu_async();
        survivor.view().make_contiguous_async();
    });
}

TEST_CASE(shared_memory_is_mapped_once_on_its_own_gpu) {
    in_new_process([] {
        fake_cuda().compute_capabilities = {90, 90};
        const float values[] = {1, 2, 3, 4};
        const void* const address = values;
        const std::string second(16, 'b');
        std::string handle(64, '\0');
        CHECK(throws(ErrorKind::Device, "could not map", [&] { gpu::open_shared_memory(second, handle); }));
        handle.replace(0, sizeof address, reinterpret_cast<const char*>(&address), sizeof address);
        CHECK(throws(ErrorKind::Device, "hidden", [&] { gpu::open_shared_memory(std::string(16, 'c'), handle); }));

        gpu::SharedMemory memory = gpu::open_shared_memory(second, handle);
        CHECK(gpu::open_shared_memory(second, handle).data == memory.data && fake_cuda().open_handles == 1);
        const ConstTensorView matrix(memory.data.get(), {2, 2}, DType::Float32, memory.device);
        CHECK(memory.device.name() == "cuda:1" &&
              matrix.transposed().to_vector<float>() == std::vector<float>{1, 3, 2, 4});
        memory = {};
        CHECK(fake_cuda().open_handles == 0);
    });
}

TEST_CASE(dtypes_have_their_names_in_cuda) {
    CHECK(gpu::cuda_dtype(TensorView()) == CUDA_R_32F && gpu::cuda_dtype(DType::BFloat16) == CUDA_R_16BF);
    CHECK(gpu::cuda_dtype(DType::Float8E4M3Fn) == CUDA_R_8F_E4M3 && gpu::cuda_dtype(DType::Complex64) == CUDA_C_32F);
    // CUDA's e4m3 has no infinity, so it is not this one.
    CHECK(throws(ErrorKind::NotImplemented, "float8_e4m3", [] { gpu::cuda_dtype(DType::Float8E4M3); }));
    CHECK(throws(ErrorKind::NotImplemented, "bool", [] { gpu::cuda_dtype(DType::Bool); }));
}

}  // namespace
}  // namespace loupe::test
