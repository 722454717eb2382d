#include "core/edit/device_copy.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/edit/overlay.h"
#include "core/source/blocks.h"
#include "core/tensor/backend.h"
#include "core/tensor/scan_kernels.h"
#include "core/view/pieces.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

// Each gather and each edit is a launch and a wait, and on a shared GPU may take a turn behind the other programs.
constexpr std::int64_t most_edit_kernels = 16;
constexpr std::int64_t calls_of_any_read = 64;
constexpr std::int64_t elements_per_further_call = 4096;

/// How many kernels apply the edits from index `from` on to a region; nothing if the host is quicker at it.
std::optional<std::int64_t> kernels_for(Device device, const EditLog& edits, std::int64_t from, const Region& region) {
    std::int64_t kernels = 0;
    const bool are_too_many = edits.find(region, from, [&](std::int64_t index) {
        const std::optional<std::int64_t> own = edits[index].kernel_count(device);
        return !own || (kernels += *own) > most_edit_kernels;
    });
    return are_too_many ? std::nullopt : std::optional(kernels);
}

struct TooManyCalls : std::exception {};

/// An overlay that throws TooManyCalls once it has been read in too many pieces, as a lazy reshape may do.
class Rationed final : public Source, public StridedAccess {
public:
    Rationed(SourcePtr values, EditLog edits, std::int64_t held_count, std::int64_t calls)
        : overlay_(std::move(values), std::move(edits), held_count), calls_left_(calls) {}

    const Shape& shape() const override { return overlay_.shape(); }
    DType dtype() const override { return overlay_.dtype(); }
    bool reaches(Device device) const override { return overlay_.reaches(device); }

    void read_strided(const Layout& positions, const TensorView& destination,
                      const std::stop_token& stop) const override {
        const auto* strided = overlay_.base().extension<StridedAccess>();
        if (strided == nullptr || overlay_.edits().touches(bounding_box(shape(), positions), overlay_.held_count())) {
            return read_by_regions(*this, positions, destination, stop);
        }
        spend(1);
        strided->read_strided(positions, destination, stop);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const Device device = destination.device();
        const auto kernels = device.is_cpu() ? 0 : kernels_for(device, overlay_.edits(), overlay_.held_count(), region);
        if (!kernels) throw TooManyCalls();
        spend(1 + *kernels);
        overlay_.read(region, destination, stop);
    }

    void spend(std::int64_t calls) const {
        if ((calls_left_ -= calls) < 0) throw TooManyCalls();
    }

    Overlay overlay_;
    mutable std::atomic<std::int64_t> calls_left_;
};

/// In a few sizes, so that a backend can reuse the blocks.
std::shared_ptr<std::byte> scratch_for(Device device, std::int64_t size_bytes) {
    const std::int64_t wanted_bytes = std::clamp(size_bytes, std::int64_t{64} << 10, DeviceCopy::scratch_bytes);
    return device.backend().allocate(
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(wanted_bytes))));
}

/// Gathers `region` in parts that fit the scratch memory, and brings each over.
void read_through(std::byte* scratch, Device device, const Source& source, const Region& region,
                  const TensorView& destination, const std::stop_token& stop) {
    if (destination.byte_size() > DeviceCopy::scratch_bytes) {
        for (const Region& half : halves(destination.shape())) {
            read_through(scratch, device, source, region.part(half), destination.slice(half), stop);
        }
        return;
    }
    const TensorView gathered(scratch, destination.shape(), destination.dtype(), device);
    source.read(region, gathered, stop);
    gathered.copy_to(destination, stop);
}

}  // namespace

std::string DeviceCopy::obstacle_for(DType dtype) {
    if (dtype.has_handles()) return "values of variable length stay in the CPU's memory";
    return dtype.item_bytes() > scratch_bytes ? "its elements are too large for a GPU to gather" : "";
}

bool DeviceCopy::try_read(const EditLog& edits, const ViewMap& view, const TensorView& destination,
                          const std::stop_token& stop) const {
    const std::int64_t common_size = edits.common_size(held_edits_);
    const Region bounds = storage_bounds(view);
    if (held_edits_.touches(bounds, common_size)) return false;

    // The backend overlaps the gather with the transfer, if it is given both as one copy.
    const auto* strided = values_->extension<StridedAccess>();
    if (strided != nullptr && view.stages().size() == 1 && !edits.touches(bounds, common_size)) {
        strided->read_strided(view.stages().front(), destination, stop);
        return true;
    }

    const Region all = Region::all(view.shape());
    const std::int64_t calls = calls_of_any_read + all.num_elements() / elements_per_further_call;
    const SourcePtr edited = make_view(std::make_shared<Rationed>(values_, edits, common_size, calls), view);
    try {
        if (kernels_for(device_, edits, common_size, bounds)) {
            read_through(scratch_for(device_, destination.byte_size()).get(), device_, *edited, all, destination, stop);
        } else {
            edited->read(all, destination, stop);  // The device only gathers, and the edits meet the values here.
        }
    } catch (const TooManyCalls&) {
        return false;
    }
    return true;
}

std::int64_t DeviceCopy::scan_block_bytes() const {
    if (scan::kernels_of(device_.backend(), values_->dtype()) == nullptr) return 0;
    const auto* lender = values_->extension<scan::Lender>();
    return lender != nullptr ? lender->device_block_bytes() : scratch_bytes;
}

bool DeviceCopy::try_lend(const EditLog& edits, const scan::Loan& loan) const {
    const std::int64_t common_size = edits.common_size(held_edits_);
    if (scan_block_bytes() == 0 || held_edits_.touches(loan.region, common_size)) return false;
    const auto* lender = values_->extension<scan::Lender>();
    if (lender != nullptr && !edits.touches(loan.region, common_size)) return lender->lend(loan);
    const std::int64_t item_bytes = values_->dtype().item_bytes();
    const std::int64_t count = loan.region.num_elements();
    if (count > scratch_bytes / item_bytes || !kernels_for(device_, edits, common_size, loan.region)) return false;

    const std::shared_ptr<std::byte> scratch = scratch_for(device_, count * item_bytes);
    const TensorView gathered(scratch.get(), loan.region.shape(), values_->dtype(), device_);
    Overlay(values_, edits, common_size).read(loan.region, gathered, loan.stop);
    loan.use(gathered);
    return true;
}

}  // namespace loupe
