#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/tensor/device.h"

namespace loupe::gpu {

/// A block of GPU memory that another process owns, and must keep while this is in use.
struct SharedMemory {
    Device device;
    std::shared_ptr<const std::byte> data;
};

/// Maps it through CUDA IPC, by the 16 bytes that name its GPU and the 64 of its handle.
/// Throws ErrorKind::Device with the reason if that is not possible.
SharedMemory open_shared_memory(const std::string& gpu_uuid, const std::string& handle);

}  // namespace loupe::gpu
