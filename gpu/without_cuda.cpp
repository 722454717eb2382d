#include "core/tensor/error.h"
#include "gpu/devices.h"
#include "gpu/occupancy.h"
#include "gpu/shared_memory.h"

namespace loupe::gpu {

Survey survey() {
    return {.reason = "this build has no CUDA support"};
}

Occupancy occupancy(int /*index*/) {
    return {};
}

Device device(int /*index*/) {
    throw Error(ErrorKind::Device, survey().reason);
}

SharedMemory open_shared_memory(const std::string& /*gpu_uuid*/, const std::string& /*handle*/) {
    throw Error(ErrorKind::Device, survey().reason);
}

}  // namespace loupe::gpu
