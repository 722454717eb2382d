#include "gpu/cuda/nvml.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace loupe::gpu {
namespace {

/// nvmlMemory_t. Not every toolkit has nvml.h.
struct NvmlMemory {
    unsigned long long total_bytes;
    unsigned long long free_bytes;
    unsigned long long used_bytes;
};

#ifdef _WIN32
void* load_nvml() {
    return ::LoadLibraryExW(L"nvml.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

void* function_in(void* library, const char* name) {
    return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), name));
}
#else
void* load_nvml() {
    return dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
}

void* function_in(void* library, const char* name) {
    return dlsym(library, name);
}
#endif

/// Whether the function exists and succeeds.
template <class... Arguments>
bool try_call(void* library, const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(function_in(library, name));
    return function != nullptr && function(arguments...) == 0;
}

}  // namespace

std::optional<std::int64_t> nvml_free_bytes(const char* pci_bus_id) {
    static void* const library = load_nvml();
    // It counts its users, so this does not disturb a program that is one.
    if (library == nullptr || !try_call(library, "nvmlInit_v2")) return std::nullopt;
    void* device = nullptr;
    NvmlMemory memory{};
    const bool is_known = try_call(library, "nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id, &device) &&
                          try_call(library, "nvmlDeviceGetMemoryInfo", device, &memory);
    try_call(library, "nvmlShutdown");
    if (!is_known) return std::nullopt;
    return static_cast<std::int64_t>(memory.free_bytes);
}

}  // namespace loupe::gpu
