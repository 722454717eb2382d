#include "core/document/changed_regions.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <optional>
#include <vector>

#include "core/edit/operation.h"
#include "core/tensor/items.h"

namespace loupe {
namespace {

class ChunkSieve {
public:
    ChunkSieve(std::shared_ptr<const Overlay> values, std::stop_token stop)
        : values_(std::move(values)), stop_(std::move(stop)) {}

    /// For a region that an unsaved step touches.
    bool may_differ(const Region& region) {
        bool computes = false;
        bool has_mask = false;
        const auto overwrites = [&](std::int64_t index) {
            const auto& operation = values_->edits()[index].operation;
            if (!operation || operation->overwrites()) return true;
            computes = true;
            has_mask = has_mask || !operation->is_arithmetic();
            return false;
        };
        if (values_->edits().find(region, values_->held_count(), overwrites) || !computes) return true;
        try {
            if (keeps_fill_value(region)) return false;
            return !has_mask || scan::halves_between_chunks(region, values_->chunk_shape()) || differs(region);
        } catch (const Error& error) {
            // A damaged chunk may be one that a later step writes over.
            if (error.kind() != ErrorKind::BadFile) throw;
            return true;
        }
    }

private:
    struct Surveyed {
        Region region;
        std::vector<Region> written;
    };

    bool keeps_fill_value(const Region& region) {
        const auto edits = values_->edits().touching(region, values_->held_count());
        if (!std::ranges::all_of(edits, [&](const Edit* edit) { return edit->treats_alike(region); })) return false;
        const std::optional<Scalar> fill_value = value_if_unwritten(region);
        if (!fill_value) return false;
        Scalar value = *fill_value;
        for (const Edit* edit : edits) value = edit->result_for(region, value);
        return value == *fill_value;
    }

    std::optional<Scalar> value_if_unwritten(const Region& region) {
        const std::lock_guard lock(mutex_);
        const auto is_inside = [&](const Region& outer) {
            const auto common = positions_in_common(region, outer);
            return common && common->shape() == region.shape();
        };
        while (!nested_.empty() && !is_inside(nested_.back().region)) nested_.pop_back();
        std::vector<Region> written;
        if (nested_.empty()) {
            const auto note = [&](const scan::Part& part) {
                part.is_unwritten ? void(fill_value_ = part.constant) : written.push_back(part.region);
                return true;
            };
            scan::for_each_part(values_->base(), region, Layout::row_major(region.shape()), note, stop_);
        } else {
            std::ranges::copy_if(nested_.back().written, std::back_inserter(written),
                                 [&](const Region& box) { return positions_in_common(region, box).has_value(); });
        }
        nested_.push_back({region, std::move(written)});
        return nested_.back().written.empty() ? fill_value_ : std::nullopt;
    }

    bool differs(const Region& region) const {
        constexpr std::int64_t most_compared_bytes = 64 << 20;
        const DType dtype = values_->dtype();
        const std::int64_t item_bytes = dtype.item_bytes();
        if (region.num_elements() > most_compared_bytes / std::max<std::int64_t>(item_bytes, 1)) return true;
        const Tensor before = values_->base().read(region, stop_);
        const Tensor after = values_->read(region, stop_);
        const std::byte* const old_items = before.view().data();
        const std::byte* const new_items = after.view().data();
        const std::int64_t size_bytes = region.num_elements() * item_bytes;
        if (!dtype.has_handles()) return !std::equal(old_items, old_items + size_bytes, new_items);
        for (std::int64_t at = 0; at < size_bytes; at += item_bytes) {
            if (!same_item(dtype, old_items + at, new_items + at, Sameness::Bits)) return true;
        }
        return false;
    }

    std::shared_ptr<const Overlay> values_;
    std::stop_token stop_;
    std::mutex mutex_;
    /// A writer asks about ever smaller parts of a region, so each answer narrows that for the region around it.
    std::vector<Surveyed> nested_;
    std::optional<Scalar> fill_value_;
};

}  // namespace

std::function<bool(const Region&)> changed_regions(std::shared_ptr<const Snapshot> snapshot, std::stop_token stop) {
    const std::shared_ptr<const Overlay> values = snapshot->on_host();
    const bool is_sieved = !snapshot->reads_original() && values->base().extension<SparseStorage>() != nullptr;
    auto sieve = is_sieved ? std::make_shared<ChunkSieve>(values, std::move(stop)) : nullptr;
    return [snapshot = std::move(snapshot), sieve = std::move(sieve)](const Region& region) {
        return snapshot->touches(region) && (!sieve || sieve->may_differ(region));
    };
}

}  // namespace loupe
