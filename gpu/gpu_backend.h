#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "core/tensor/backend.h"
#include "core/tensor/compare_kernels.h"
#include "core/tensor/scan_kernels.h"
#include "core/tensor/update_kernels.h"
#include "gpu/memory.h"
#include "gpu/plan.h"
#include "gpu/transfers.h"

namespace loupe::gpu {

/// The Backend of one GPU. Work within the GPU is launched by the calling thread, on a stream that it has to itself;
/// whatever crosses the bus goes through the transfer thread. Both follow `current_priority()`.
class GpuBackend final : public Backend, public scan::Kernels, public compare::Kernels, public UpdateKernels {
public:
    /// Large enough to fill the bus, and small enough that the pieces ahead of a tile take half a millisecond on
    /// PCIe 3.
    static constexpr std::int64_t default_slot_bytes = std::int64_t{3} << 20;

    GpuBackend(std::string name, std::shared_ptr<Runtime> runtime, std::int64_t slot_bytes = default_slot_bytes);

    /// Ends the transfer thread. Copies across the bus, those under way included, then throw Cancelled.
    void shut_down() { transfers_.shut_down(); }

    std::string name() const override { return name_; }
    std::shared_ptr<std::byte> allocate(std::int64_t size_bytes) const override;
    std::shared_ptr<std::byte> allocate_staging(std::int64_t size_bytes) const override;
    std::int64_t free_bytes() const override;
    void copy(const Shape& shape, std::int64_t item_bytes, const StridedInput& from,
              const StridedOutput& to) const override;
    void copy_to_host(const Shape& shape, std::int64_t item_bytes, const StridedInput& from, const StridedOutput& to,
                      const std::stop_token& stop) const override;
    void copy_from_host(const Shape& shape, std::int64_t item_bytes, const StridedInput& from, const StridedOutput& to,
                        const std::stop_token& stop) const override;
    void fill(const Shape& shape, std::span<const std::byte> item, const StridedOutput& to) const override;
    void convert(const Shape& shape, DType from_dtype, const StridedInput& from, DType to_dtype,
                 const StridedOutput& to) const override;
    void swap_bytes(const Shape& shape, DType dtype, const StridedOutput& values) const override;
    bool equal(const Shape& shape, DType dtype, const StridedInput& a, const StridedInput& b) const override;

    bool takes(DType dtype) const override { return has_format(dtype); }
    scan::Summary summarize(const ConstTensorView& values, const Layout& places, scan::Tally* tally) const override;
    scan::Hits find(const ConstTensorView& values, const Layout& places, const scan::Test& test, std::int64_t limit,
                    std::int64_t before) const override;
    std::vector<scan::PoolCell> pool(const ConstTensorView& values, const scan::PoolAxis& rows,
                                     const scan::PoolAxis& columns) const override;

    bool compares(DType dtype) const override { return has_format(dtype); }
    compare::Discrepancy compare(const ConstTensorView& a, const ConstTensorView& b, const Layout& places,
                                 compare::Tolerance tolerance) const override;

    bool updates(DType dtype) const override { return has_format(dtype) && dtype.component() == dtype; }
    void update(const TensorView& values, Operator op, const Scalar& operand,
                const std::optional<scan::Test>& test) const override;

private:
    void run(const Plan& plan) const;
    std::unique_ptr<Stream> take_stream(Urgency urgency) const;
    HostMemory memory_at(const std::byte* address) const;

    std::string name_;
    std::shared_ptr<Runtime> runtime_;
    std::shared_ptr<Memory> memory_;
    mutable std::mutex mutex_;
    /// By urgency.
    mutable std::array<std::vector<std::unique_ptr<Stream>>, 2> idle_streams_;
    mutable TransferThread transfers_;
};

}  // namespace loupe::gpu
