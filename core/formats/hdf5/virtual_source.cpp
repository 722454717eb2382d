#include "core/formats/hdf5/virtual_source.h"

#include <algorithm>

#include "core/source/extensions.h"
#include "core/view/view_source.h"

namespace loupe::hdf5 {
namespace {

/// The picked elements of a source, in the dtype of `outside`, which stands for those beyond its edge.
class PickedSource final : public Source {
public:
    /// Without a source, all is zero up to that edge.
    PickedSource(SourcePtr source, Shape edge, Picking picking, const Scalar& outside)
        : source_(std::move(source)), edge_(std::move(edge)), picking_(std::move(picking)), outside_(outside) {}

    const Shape& shape() const override { return picking_.shape(); }
    DType dtype() const override { return outside_.dtype(); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        picking_.visit_origins(region, [&](const Region& positions, const Region& wanted) {
            const TensorView part = destination.slice(positions);
            const std::optional<Region> present = positions_in_common(wanted, Region::all(edge_));
            if (!present || present->shape() != wanted.shape()) part.fill(outside_);
            if (!present) return;
            if (!source_) return part.slice(*present).set_zero();
            if (source_->dtype() == dtype()) return source_->read(wanted.part(*present), part.slice(*present), stop);
            source_->read(wanted.part(*present), stop).view().copy_to(part.slice(*present), stop);
        });
    }

    SourcePtr source_;
    Shape edge_;
    Picking picking_;
    Scalar outside_;
};

/// The chunks of a part's source on the axes of the virtual dataset, if the two differ only in axes of length 1.
std::optional<Shape> chunk_shape_from(const VirtualPart& part) {
    const Shape theirs = part.source->chunk_shape();
    const Shape& from = part.in_source.shape();
    Dims ours;
    int axis = 0;
    for (const std::int64_t size : part.in_virtual.shape()) {
        while (axis < from.ndim() && from[axis] == 1) ++axis;
        if (size != 1 && (axis == from.ndim() || from[axis] != size)) return std::nullopt;
        ours.push_back(size == 1 ? 1 : std::min(size, theirs[axis++]));
    }
    return ours;
}

class VirtualSource final : public Source, public SparseStorage {
public:
    using Parts = std::shared_ptr<const std::vector<VirtualPart>>;

    /// A mask is true where the other has its fill value.
    VirtualSource(Shape shape, const Scalar& fill_value, Parts parts, bool is_mask)
        : shape_(std::move(shape)), fill_value_(fill_value), parts_(std::move(parts)), is_mask_(is_mask) {}

    const Shape& shape() const override { return shape_; }
    DType dtype() const override { return fill_value_.dtype(); }

    Shape chunk_shape() const override {
        return (parts_->empty() ? std::nullopt : chunk_shape_from(parts_->front())).value_or(Source::chunk_shape());
    }

    SourcePtr unwritten_mask() const override {
        return is_mask_ ? nullptr : std::make_shared<VirtualSource>(shape_, true, parts_, true);
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        destination.fill(fill_value_);
        for (const VirtualPart& part : *parts_) {
            SourcePtr values;
            part.in_virtual.visit_picked(region, [&](const Region& positions, const Region& picked) {
                if (!values) values = values_of(part);
                values->read(picked, destination.slice(positions), stop);
            });
        }
    }

    /// In the shape that the part has here.
    SourcePtr values_of(const VirtualPart& part) const {
        SourcePtr source = part.source;
        if (is_mask_) {
            const auto* const sparse = source->extension<SparseStorage>();
            source = sparse != nullptr ? sparse->unwritten_mask() : nullptr;
        }
        SourcePtr picked = std::make_shared<PickedSource>(source, part.source->shape(), part.in_source, fill_value_);
        if (picked->shape() == part.in_virtual.shape()) return picked;
        return make_view(picked, ViewMap(picked->shape(), dtype()).reshape(part.in_virtual.shape()));
    }

    Shape shape_;
    Scalar fill_value_;
    Parts parts_;
    bool is_mask_;
};

}  // namespace

SourcePtr virtual_source(Shape shape, const Scalar& fill_value, std::vector<VirtualPart> parts) {
    return std::make_shared<VirtualSource>(std::move(shape), fill_value,
                                           std::make_shared<const std::vector<VirtualPart>>(std::move(parts)), false);
}

}  // namespace loupe::hdf5
