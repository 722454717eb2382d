#include "app/devices.h"

#include <fmt/core.h>

#include "app/terminal.h"
#include "core/compute/parallel.h"
#include "core/formats/text.h"
#include "gpu/devices.h"
#include "gpu/occupancy.h"
#include "gpu/shared_memory.h"

namespace loupe::app {
namespace {

GpuSurvey survey_cuda() {
    const gpu::Survey found = gpu::survey();
    GpuSurvey survey{.reason = found.reason};
    for (const gpu::DeviceInfo& one : found.devices) survey.gpus.push_back({one.index, one.name, one.total_bytes});
    return survey;
}

GpuOccupancy cuda_occupancy(int index) {
    const gpu::Occupancy found = gpu::occupancy(index);
    return {found.is_shareable, found.free_bytes, found.opening_bytes};
}

GpuMemory open_cuda_memory(const std::string& gpu_uuid, const std::string& handle) {
    auto [device, data] = gpu::open_shared_memory(gpu_uuid, handle);
    return {device, std::move(data)};
}

}  // namespace

GpuAccess cuda_gpus() {
    return {survey_cuda, [](int index) { return gpu::device(index); }, cuda_occupancy, open_cuda_memory};
}

std::string devices_table(const GpuSurvey& survey) {
    std::string text = fmt::format("{:8}{} {}\n", "cpu", thread_count(), thread_count() == 1 ? "thread" : "threads");
    for (const GpuInfo& one : survey.gpus) {
        text += fmt::format("{:8}{}, {}\n", one.name(), printable(one.model),
                            size_text(static_cast<double>(one.total_bytes)));
    }
    return survey.gpus.empty() ? text + "No GPU can be used: " + printable(survey.reason) + "\n" : text;
}

}  // namespace loupe::app
