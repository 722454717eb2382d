#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <vector>

namespace loupe::test {

/// The machine behind fake_cuda.cpp, which takes the place of the CUDA runtime at link time. Work runs at once, on the
/// host. It refuses a stream or an event while another GPU is current, and aborts on any call after it has unloaded.
struct FakeCuda {
    /// 0 for no driver.
    int driver_version = CUDART_VERSION;
    std::vector<int> compute_capabilities{90};
    bool has_memory_for_a_context = true;
    cudaComputeMode compute_mode = cudaComputeModeDefault;
    /// Whether the program captures a graph in the global mode. Only a relaxed thread may then allocate, free or wait.
    std::atomic<bool> is_capturing = false;
    /// Whether events are reached only by waiting for them.
    std::atomic<bool> is_slow = false;
    std::atomic<int> spinning_waits = 0;
    std::atomic<int> sleeping_waits = 0;
    /// What every call on a stream returns.
    std::atomic<cudaError_t> sticky_error = cudaSuccess;
    /// Of CUDA IPC. It has room for one.
    std::atomic<int> open_handles = 0;
    /// Bit N is set once GPU N has a context.
    std::atomic<int> contexts = 0;
};

FakeCuda& fake_cuda();

}  // namespace loupe::test
