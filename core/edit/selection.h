#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/tensor/tensor_view.h"
#include "core/view/layout_inverse.h"
#include "core/view/view_map.h"

namespace loupe {

/// A region of the storage, with steps of 1, that holds all of a view that is not empty.
Region storage_bounds(const ViewMap& view);

/// `for_each_piece` through all the stages of a view, down to regions of the storage. Returns false, and stops, once
/// they are too many to keep.
bool for_few_storage_pieces(const ViewMap& view, const Layout& partner,
                            const std::function<void(const Region&, const Layout&)>& visit);

/// A view that is too many regions of its storage, and is found there by testing every element.
class ScatteredView {
public:
    struct Hit {
        std::int64_t place;
        /// In the view's row-major order.
        std::int64_t view_position;
    };

    /// Throws NotImplemented if the tensor's own elements overlap in the storage.
    explicit ScatteredView(const ViewMap& view);

    const ViewMap& map() const { return map_; }
    /// Its elements in an ascending region of the storage, whose shape `places` has.
    std::vector<Hit> hits_in(const Region& region, const Layout& places) const;

private:
    ViewMap map_;
    std::vector<LayoutInverse> inverses_;
};

/// The elements of a storage that a view holds. Its size does not depend on how many they are.
/// The regions that its calls take are ascending regions of the storage.
class Selection {
public:
    /// `view` is not empty. Throws what ScatteredView does.
    explicit Selection(const ViewMap& view);

    /// For a base that has the axes of subarrays after those of a storage: the storage's elements that hold the
    /// selected values, or more of them if those are scattered.
    Selection whole_elements(const Shape& storage) const;

    const Shape& storage_shape() const { return storage_shape_; }
    /// Holds every selected element, with steps of 1.
    const Region& bounds() const { return bounds_; }
    /// The storage position of the view's first element.
    std::int64_t first_position() const { return first_position_; }
    /// Whether the view reaches some element more than once, as one of an expanded PyTorch tensor does.
    bool has_repeats() const { return has_repeats_; }

    /// The selected elements, unless they are too scattered; then none.
    const std::vector<Region>& regions() const { return regions_; }

    /// Never false if a selected element lies in `region`.
    bool may_touch(const Region& region) const;
    /// Never true if an element of `region` is not selected.
    bool surely_covers(const Region& region) const;

    /// Sets the selected elements in `values`, which holds `region` on any device.
    void fill(const Region& region, const TensorView& values, const Scalar& value,
              const std::stop_token& stop = {}) const;

private:
    Selection() = default;
    void fill_scattered(const Region& region, const TensorView& values, const Scalar& value) const;

    /// Nearly every selection is a few regions. Any other keeps its view, and is tested element by element.
    std::vector<Region> regions_;
    std::shared_ptr<const ScatteredView> scattered_;
    Shape storage_shape_;
    Region bounds_;
    std::int64_t first_position_ = 0;
    bool has_repeats_ = false;
};

}  // namespace loupe
