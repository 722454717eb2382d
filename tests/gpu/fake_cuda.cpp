#include "tests/gpu/fake_cuda.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "gpu/cuda/launch.h"
#include "tests/support/gpu/host_kernels.h"

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
struct CUstream_st {
    int device;
};
struct CUevent_st {
    int device;
    bool has_been_asked = false;
    bool sleeps = false;
};

using loupe::test::fake_cuda;

namespace {

std::atomic<bool> is_unloaded = false;
thread_local int current_device = 0;
thread_local bool has_context = false;
thread_local cudaError_t last_error = cudaSuccess;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

bool spoils_capture() {
    return fake_cuda().is_capturing && capture_mode != cudaStreamCaptureModeRelaxed;
}

cudaError_t result(cudaError_t status) {
    if (is_unloaded) std::abort();
    return status == cudaSuccess ? status : last_error = status;
}

cudaError_t use_context() {
    [[maybe_unused]] static const int unloads_at_exit = std::atexit([] { is_unloaded = true; });
    if (!fake_cuda().has_memory_for_a_context) return result(cudaErrorMemoryAllocation);
    fake_cuda().contexts |= 1 << current_device;
    has_context = true;
    return result(cudaSuccess);
}

template <class Handle>
cudaError_t use(Handle* handle) {
    use_context();
    return result(handle->device != current_device ? cudaErrorInvalidResourceHandle : fake_cuda().sticky_error.load());
}

template <class Handle>
cudaError_t create(Handle** handle) {
    *handle = new Handle{current_device};
    return use_context();
}

template <class Handle>
cudaError_t destroy(Handle* handle) {
    delete handle;
    return use_context();
}

int get_current_context(void** context) {
    *context = has_context ? &has_context : nullptr;
    return 0;
}

}  // namespace

cudaError_t cudaGetLastError() {
    return std::exchange(last_error, cudaSuccess);
}
const char* cudaGetErrorName(cudaError_t) {
    return "cudaErrorOfTheFake";
}
const char* cudaGetErrorString(cudaError_t) {
    return "it went wrong";
}

cudaError_t cudaDriverGetVersion(int* version) {
    *version = fake_cuda().driver_version;
    return cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char*, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
#else
cudaError_t cudaGetDriverEntryPoint(const char*, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
#endif
    *function = reinterpret_cast<void*>(&get_current_context);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
    if (fake_cuda().driver_version < CUDART_VERSION) return result(cudaErrorInsufficientDriver);
    *count = static_cast<int>(fake_cuda().compute_capabilities.size());
    return result(*count > 0 ? cudaSuccess : cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* facts, int device) {
    std::memcpy(facts->name, "Fake", 5);
    std::memset(facts->uuid.bytes, 'a' + device, sizeof facts->uuid.bytes);
    facts->major = fake_cuda().compute_capabilities.at(device) / 10;
    facts->minor = fake_cuda().compute_capabilities.at(device) % 10;
    facts->totalGlobalMem = std::size_t{8} << 30;
    return result(cudaSuccess);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    *value = fake_cuda().compute_mode;
    return result(attribute == cudaDevAttrComputeMode ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
    std::snprintf(text, size, "ffff:ff:%02x.0", device);
    return result(cudaSuccess);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    const cudaError_t status = use_context();
    if (status == cudaSuccess) std::swap(*mode, capture_mode);
    return status;
}

cudaError_t cudaGetDevice(int* device) {
    *device = current_device;
    return result(cudaSuccess);
}

cudaError_t cudaSetDevice(int device) {
    current_device = device;
    return use_context();
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    *free = *total = std::size_t{8} << 30;
    return use_context();
}

cudaError_t cudaMalloc(void** memory, std::size_t size) {
    if (spoils_capture()) std::abort();
    if (size > std::size_t{8} << 30) return result(cudaErrorMemoryAllocation);
    *memory = std::aligned_alloc(256, (size + 255) / 256 * 256);
    return use_context();
}

cudaError_t cudaFree(void* memory) {
    if (spoils_capture()) std::abort();
    std::free(memory);
    return use_context();
}

// A handle starts with the address that it names.
cudaError_t cudaIpcOpenMemHandle(void** memory, cudaIpcMemHandle_t handle, unsigned) {
    std::memcpy(memory, handle.reserved, sizeof *memory);
    if (*memory == nullptr || ++fake_cuda().open_handles > 1) return result(cudaErrorInvalidResourceHandle);
    return use_context();
}
cudaError_t cudaIpcCloseMemHandle(void*) {
    --fake_cuda().open_handles;
    return use_context();
}

cudaError_t cudaHostAlloc(void** memory, std::size_t size, unsigned) {
    return cudaMalloc(memory, size);
}
cudaError_t cudaFreeHost(void* memory) {
    return cudaFree(memory);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
    *lowest = 0;
    *highest = -5;
    return use_context();
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
    return flags == cudaStreamNonBlocking ? create(stream) : result(cudaErrorInvalidValue);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return destroy(stream);
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    ++fake_cuda().spinning_waits;
    return use(stream);
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    const cudaError_t status = create(event);
    (*event)->sleeps = (flags & cudaEventBlockingSync) != 0;
    return status;
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    ++(event->sleeps ? fake_cuda().sleeping_waits : fake_cuda().spinning_waits);
    return use(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return destroy(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    event->has_been_asked = false;
    return use(stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    if (spoils_capture()) std::abort();
    return std::exchange(event->has_been_asked, true) && !fake_cuda().is_slow ? use(event) : cudaErrorNotReady;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind, cudaStream_t stream) {
    std::memcpy(to, from, size);
    return use(stream);
}
// NOLINTEND(readability-identifier-naming)

namespace loupe {

cudaError_t gpu::launch_kernel(const Launch& launch, cudaStream_t stream) {
    test::run_on_host(launch);
    return use(stream);
}

cudaError_t gpu::load_kernels() {
    return use_context();
}

test::FakeCuda& test::fake_cuda() {
    static auto* const machine = new FakeCuda;
    return *machine;
}

}  // namespace loupe
