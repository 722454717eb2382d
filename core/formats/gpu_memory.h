#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "core/tensor/device.h"

namespace loupe {

/// A block of another process's GPU memory, which stays mapped while this lives.
struct GpuMemory {
    Device device;
    std::shared_ptr<const std::byte> data;
};

/// Takes the bytes that name a GPU, and those of a CUDA IPC handle. Throws ErrorKind::Device with the reason why not.
using GpuMemoryOpener = std::function<GpuMemory(const std::string& gpu_uuid, const std::string& handle)>;

}  // namespace loupe
