#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/gpu_memory.h"
#include "core/tensor/device.h"
#include "core/tensor/error.h"

namespace loupe {

/// `auto`, `cpu`, `cuda` or `cuda:N`
struct DeviceChoice {
    enum class Kind : std::uint8_t { Auto, Cpu, Cuda };

    Kind kind = Kind::Auto;
    /// Without one, the first GPU that can be used.
    std::optional<int> index;

    static std::optional<DeviceChoice> parse(std::string_view text);
};

struct GpuInfo {
    int index = 0;
    std::string model;
    std::int64_t total_bytes = 0;

    /// "cuda:0"
    std::string name() const { return "cuda:" + std::to_string(index); }
};

struct GpuSurvey {
    std::vector<GpuInfo> gpus;
    /// Why there are none; empty if there are some.
    std::string reason;
};

/// What can be known of a GPU without opening it.
struct GpuOccupancy {
    /// False if it admits one process, or none.
    bool is_shareable = true;
    std::optional<std::int64_t> free_bytes;
    /// About what opening it would take; 0 if it is open.
    std::int64_t opening_bytes = 0;
};

/// The way to the GPUs, which the program supplies. The calls may start CUDA, and so take a second.
struct GpuAccess {
    /// Takes no GPU memory, and never throws.
    std::function<GpuSurvey()> survey;
    /// Throws ErrorKind::Device with the reason.
    std::function<Device(int index)> open;
    /// Takes no GPU memory.
    std::function<GpuOccupancy(int index)> occupancy = [](int /*index*/) { return GpuOccupancy(); };
    /// May be null.
    GpuMemoryOpener open_memory;

    /// That GPU, or else the first that can be used.
    Device open_chosen(std::optional<int> index) const;
};

}  // namespace loupe
