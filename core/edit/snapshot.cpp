#include "core/edit/snapshot.h"

#include <functional>

#include "core/edit/check.h"
#include "core/edit/resident_values.h"
#include "core/tensor/items.h"
#include "core/view/view_parts.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

class Mask final : public Source {
public:
    using Reader = std::function<void(const Region&, const TensorView&, const std::stop_token&)>;

    Mask(Shape shape, Reader reader) : shape_(std::move(shape)), reader_(std::move(reader)) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return DType::Bool; }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        reader_(region, destination, stop);
    }

    Shape shape_;
    Reader reader_;
};

void mark(const EditLog& edits, std::int64_t from, const Region& region, const TensorView& mask, bool value) {
    edits.mark_cells(region, from, mask, value);
    for (const std::int64_t index : edits.wide_touching(region, from)) edits[index].selection.fill(region, mask, value);
}

/// A mask or arithmetic may leave most of its view as it was.
void mark_differences(const Overlay& values, const Region& region, const TensorView& mask,
                      const std::stop_token& stop) {
    const Tensor before = values.base().read(region, stop);
    const Tensor after = values.read(region, stop);
    Tensor differs = Tensor::uninitialized(region.shape(), DType::Bool);
    const std::int64_t item_bytes = values.dtype().item_bytes();
    const std::byte* const old_items = before.view().data();
    const std::byte* const new_items = after.view().data();
    std::byte* const flags = differs.view().data();
    for (std::int64_t i = 0, count = region.num_elements(); i < count; ++i) {
        const bool is_same =
            same_item(values.dtype(), old_items + i * item_bytes, new_items + i * item_bytes, Sameness::Bits);
        flags[i] = static_cast<std::byte>(!is_same);
    }
    differs.view().copy_to(mask);
}

}  // namespace

class Snapshot::View final : public Source, public scan::Divisible {
public:
    View(const Snapshot& snapshot, const ViewMap& map)
        : values_(snapshot.host_), residence_(snapshot.residence_), map_(map), on_host_(make_view(values_, map)) {}

    const Shape& shape() const override { return map_.shape(); }
    DType dtype() const override { return values_->dtype(); }
    Shape chunk_shape() const override { return on_host_->chunk_shape(); }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        return scan::for_each_part_of_view(scan::ResidentValues::of(values_, residence_), map_, region, places, visit,
                                           stop);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const auto view = [&] { return map_.slice(region); };
        if (!residence_->try_read(values_->edits(), view, destination, stop)) on_host_->read(region, destination, stop);
    }

    std::shared_ptr<const Overlay> values_;
    std::shared_ptr<Residence> residence_;
    ViewMap map_;
    SourcePtr on_host_;
};

Snapshot::Snapshot(SourcePtr original, EditLog edits, SourcePtr saved, EditLog saved_edits,
                   std::shared_ptr<Residence> residence)
    : saved_edits_(std::move(saved_edits)),
      common_size_(edits.common_size(saved_edits_)),
      host_(reads_original() ? std::make_shared<Overlay>(std::move(original), std::move(edits), 0)
                             : std::make_shared<Overlay>(std::move(saved), std::move(edits), common_size_)),
      residence_(std::move(residence)) {}

void Snapshot::do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const {
    const auto view = [&] { return ViewMap(shape()).slice(region); };
    if (!residence_->try_read(edits(), view, destination, stop)) host_->read(region, destination, stop);
}

void Snapshot::read_strided(const Layout& positions, const TensorView& destination, const std::stop_token& stop) const {
    const auto view = [&] { return ViewMap(shape(), positions); };
    if (!residence_->try_read(edits(), view, destination, stop)) host_->read_strided(positions, destination, stop);
}

bool Snapshot::divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                      const std::stop_token& stop) const {
    return scan::for_each_part(*scan::ResidentValues::of(host_, residence_), region, places, visit, stop);
}

SourcePtr Snapshot::view(const ViewMap& map) const {
    const auto place = [this](const ViewMap& placement) -> SourcePtr {
        if (placement.stages().size() == 1) return make_view(shared_from_this(), placement);
        return std::make_shared<View>(*this, placement);
    };
    return make_view_by(place, map);
}

SourcePtr Snapshot::unwritten_mask() const {
    const auto* sparse = host_->base().extension<SparseStorage>();
    SourcePtr unwritten = sparse != nullptr ? sparse->unwritten_mask() : nullptr;
    if (!unwritten || host_->held_count() == edits().size()) return unwritten;
    return std::make_shared<Mask>(shape(),
                                  [self = shared_from_this(), unwritten](const Region& region, const TensorView& mask,
                                                                         const std::stop_token& stop) {
                                      unwritten->read(region, mask, stop);
                                      mark(self->edits(), self->host_->held_count(), region, mask, false);
                                  });
}

void Snapshot::check(Progress& progress) const {
    check_steps(*host_, progress);
}

bool Snapshot::needs_check() const {
    return has_unchecked_steps(*host_);
}

bool Snapshot::touches(const Region& region) const {
    return edits().touches(region, common_size_) || saved_edits_.touches(region, common_size_);
}

SourcePtr Snapshot::unsaved_mask() const {
    if (unsaved_count() == 0) return nullptr;
    return std::make_shared<Mask>(shape(), [self = shared_from_this()](const Region& region, const TensorView& mask,
                                                                       const std::stop_token& stop) {
        mask.set_zero();
        const EditLog& edits = self->edits();
        const auto computes = [&](std::int64_t index) { return edits[index].operation != nullptr; };
        if (!self->reads_original() && edits.find_wide(region, self->common_size_, computes))
            return mark_differences(*self->host_, region, mask, stop);
        mark(edits, self->common_size_, region, mask, true);
        mark(self->saved_edits_, self->common_size_, region, mask, true);
    });
}

}  // namespace loupe
