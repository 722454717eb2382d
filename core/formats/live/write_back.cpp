#include "core/formats/live/write_back.h"

#include <algorithm>

namespace loupe::live {
namespace {

constexpr std::int64_t most_block_bytes = 2 << 20;

class EditSender {
public:
    EditSender(Connection& connection, const Array& array, const StorageChange& change, Progress& progress)
        : connection_(connection), array_(array), change_(change), progress_(progress) {}

    /// Halves a region that is large, or whose edits all lie in one half.
    void send_within(const Region& region) {
        if (!change_.touches(region)) return progress_.advance(region.num_elements());
        if (region.num_elements() == 1) return send(region);
        const auto axis = std::ranges::find_if(region, [](const Range& range) { return range.count > 1; });
        const auto [first, second] = region.halves(static_cast<int>(axis - region.begin()));
        const bool is_small = region.num_elements() <= most_block_bytes / change_.values->dtype().item_bytes();
        if (is_small && change_.touches(first) && change_.touches(second)) return send(region);
        send_within(first);
        send_within(second);
    }

private:
    /// The mask spares what the program changes meanwhile beside the edits.
    void send(const Region& region) {
        const Shape shape = region.shape();
        const DType dtype = change_.values->dtype();
        const std::int64_t value_bytes = shape.num_elements() * dtype.item_bytes();
        std::vector<std::byte> payload(static_cast<std::size_t>(value_bytes + shape.num_elements()));
        change_.values->read(region, TensorView(payload.data(), shape, dtype), progress_.stop());
        edited_->read(region, TensorView(payload.data() + value_bytes, shape, DType::Bool), progress_.stop());
        connection_.send(array_.session->request("write", array_.number, region), payload);
        connection_.receive();
        progress_.advance(region.num_elements());
    }

    Connection& connection_;
    const Array& array_;
    const StorageChange& change_;
    Progress& progress_;
    const SourcePtr edited_ = dynamic_cast<const Snapshot&>(*change_.values).unsaved_mask();
};

}  // namespace

void send_edits(Connection& connection, const Array& array, const StorageChange& change, Progress& progress) {
    EditSender(connection, array, change, progress).send_within(Region::all(change.values->shape()));
}

}  // namespace loupe::live
