#include "gpu/shared_memory.h"

#include <cstring>
#include <map>
#include <mutex>

#include "core/tensor/error.h"
#include "gpu/cuda/calls.h"
#include "gpu/devices.h"

namespace loupe::gpu {
namespace {

/// A handle may be open only once in a process, and many tensors lie in one block.
struct Mappings {
    struct Mapping {
        void* data = nullptr;
        int users = 0;
    };

    std::mutex mutex;
    std::map<std::string, Mapping> by_handle;
};

Mappings& mappings() {
    static auto* const all = new Mappings;
    return *all;
}

int index_of_gpu(const std::string& uuid) {
    const Survey found = survey();
    for (const DeviceInfo& info : found.devices) {
        cudaDeviceProp facts{};
        if (cudaGetDeviceProperties(&facts, info.index) != cudaSuccess) {
            cudaGetLastError();
        } else if (uuid == std::string_view(facts.uuid.bytes, sizeof facts.uuid.bytes)) {
            return info.index;
        }
    }
    throw Error(ErrorKind::Device, found.devices.empty() ? found.reason : "its GPU is hidden from this program");
}

}  // namespace

SharedMemory open_shared_memory(const std::string& gpu_uuid, const std::string& handle) {
    cudaIpcMemHandle_t name{};
    if (handle.size() != sizeof name) throw Error(ErrorKind::Device, "that is no handle of GPU memory");
    std::memcpy(&name, handle.data(), sizeof name);
    const int index = index_of_gpu(gpu_uuid);
    const Device owner = device(index);

    std::unique_lock lock(mappings().mutex);
    if (!mappings().by_handle.contains(handle)) {
        void* mapped = nullptr;
        call_on(index, "map the memory of another program",
                [&] { return cudaIpcOpenMemHandle(&mapped, name, cudaIpcMemLazyEnablePeerAccess); });
        mappings().by_handle[handle].data = mapped;
    }
    Mappings::Mapping& mapping = mappings().by_handle[handle];
    ++mapping.users;
    lock.unlock();
    const auto release = [index, handle, &mapping](const std::byte* /*data*/) {
        const std::lock_guard releasing(mappings().mutex);
        if (--mapping.users > 0) return;
        release_on(index, [&] { return cudaIpcCloseMemHandle(mapping.data); });
        mappings().by_handle.erase(handle);
    };
    return {owner, {static_cast<const std::byte*>(mapping.data), release}};
}

}  // namespace loupe::gpu
