#include "gpu/gpu_backend.h"

#include "gpu/comparer.h"
#include "gpu/scanner.h"

namespace loupe::gpu {

GpuBackend::GpuBackend(std::string name, std::shared_ptr<Runtime> runtime, std::int64_t slot_bytes)
    : name_(std::move(name)),
      runtime_(std::move(runtime)),
      memory_(std::make_shared<Memory>(runtime_)),
      transfers_(*runtime_, slot_bytes) {}

std::shared_ptr<std::byte> GpuBackend::allocate(std::int64_t size_bytes) const {
    return memory_->allocate(size_bytes);
}

std::shared_ptr<std::byte> GpuBackend::allocate_staging(std::int64_t size_bytes) const {
    try {
        return memory_->allocate_pinned(size_bytes);
    } catch (const Error&) {
        // Ordinary memory serves too, also for a caller that carries on after the GPU has failed.
        return cpu_backend().allocate(size_bytes);
    }
}

std::int64_t GpuBackend::free_bytes() const {
    return memory_->free_bytes();
}

void GpuBackend::copy(const Shape& shape, std::int64_t item_bytes, const StridedInput& from,
                      const StridedOutput& to) const {
    if (shape.num_elements() == 0 || item_bytes == 0) return;
    run(plan_copy(shape, item_bytes, from, to));
}

void GpuBackend::copy_to_host(const Shape& shape, std::int64_t item_bytes, const StridedInput& from,
                              const StridedOutput& to, const std::stop_token& stop) const {
    throw_if_stopped(stop);
    if (shape.num_elements() == 0 || item_bytes == 0) return;
    download(transfers_, shape, item_bytes, from, to, memory_at(to.data), stop);
}

void GpuBackend::copy_from_host(const Shape& shape, std::int64_t item_bytes, const StridedInput& from,
                                const StridedOutput& to, const std::stop_token& stop) const {
    throw_if_stopped(stop);
    if (shape.num_elements() == 0 || item_bytes == 0) return;
    upload(transfers_, shape, item_bytes, from, to, memory_at(from.data), stop);
}

void GpuBackend::fill(const Shape& shape, std::span<const std::byte> item, const StridedOutput& to) const {
    if (shape.num_elements() == 0 || item.empty()) return;
    if (const std::optional<Plan> plan = plan_fill(shape, item, to)) return run(*plan);
    const std::shared_ptr<std::byte> on_device = allocate(std::ssize(item));
    copy_from_host({}, std::ssize(item), {item.data(), {}}, {on_device.get(), {}}, {});
    copy(shape, std::ssize(item), {on_device.get(), Dims(shape.dims().size())}, to);
}

void GpuBackend::convert(const Shape& shape, DType from_dtype, const StridedInput& from, DType to_dtype,
                         const StridedOutput& to) const {
    if (shape.num_elements() == 0) return;
    if (from_dtype == to_dtype && to_dtype != DType::Bool) return copy(shape, to_dtype.item_bytes(), from, to);
    run(plan_convert(shape, from_dtype, from, to_dtype, to));
}

void GpuBackend::swap_bytes(const Shape& shape, DType dtype, const StridedOutput& values) const {
    if (shape.num_elements() == 0 || dtype.item_bytes() == 1) return;
    run(plan_swap_bytes(shape, dtype, values));
}

bool GpuBackend::equal(const Shape& shape, DType dtype, const StridedInput& a, const StridedInput& b) const {
    if (shape.num_elements() == 0) return true;
    const std::shared_ptr<std::byte> on_device = allocate(1);
    const Plan plan = plan_compare(shape, dtype, a, b, on_device.get());
    std::byte differ{0};
    fill({}, {&differ, 1}, {on_device.get(), {}});
    run(plan);
    copy_to_host({}, 1, {on_device.get(), {}}, {&differ, {}}, {});
    return differ == std::byte{0};
}

scan::Summary GpuBackend::summarize(const ConstTensorView& values, const Layout& places, scan::Tally* tally) const {
    return Scanner(values, std::bind_front(&GpuBackend::run, this)).summarize(places, tally);
}

scan::Hits GpuBackend::find(const ConstTensorView& values, const Layout& places, const scan::Test& test,
                            std::int64_t limit, std::int64_t before) const {
    return Scanner(values, std::bind_front(&GpuBackend::run, this)).find(places, test, limit, before);
}

std::vector<scan::PoolCell> GpuBackend::pool(const ConstTensorView& values, const scan::PoolAxis& rows,
                                             const scan::PoolAxis& columns) const {
    return Scanner(values, std::bind_front(&GpuBackend::run, this)).pool(rows, columns);
}

compare::Discrepancy GpuBackend::compare(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                         compare::Tolerance tolerance) const {
    return compare_on_gpu(a, b, places, tolerance, std::bind_front(&GpuBackend::run, this));
}

void GpuBackend::update(const TensorView& values, Operator op, const Scalar& operand,
                        const std::optional<scan::Test>& test) const {
    if (!values.empty()) run(plan_update(values.shape(), values.dtype(), strided(values), op, operand, test));
}

void GpuBackend::run(const Plan& plan) const {
    const Urgency urgency = urgency_of(current_priority());
    std::unique_ptr<Stream> stream = take_stream(urgency);
    try {
        for (const Launch& kernel : plan) stream->launch(kernel);
        stream->finish();
    } catch (...) {
        stream->finish_quietly();
        throw;
    }
    const std::lock_guard lock(mutex_);
    idle_streams_[static_cast<std::size_t>(urgency)].push_back(std::move(stream));
}

std::unique_ptr<Stream> GpuBackend::take_stream(Urgency urgency) const {
    {
        const std::lock_guard lock(mutex_);
        if (auto& idle = idle_streams_[static_cast<std::size_t>(urgency)]; !idle.empty()) {
            std::unique_ptr<Stream> stream = std::move(idle.back());
            idle.pop_back();
            return stream;
        }
    }
    return runtime_->create_stream(urgency);
}

HostMemory GpuBackend::memory_at(const std::byte* address) const {
    return memory_->is_pinned(address) ? HostMemory::Pinned : HostMemory::Pageable;
}

}  // namespace loupe::gpu
