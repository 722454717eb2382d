#pragma once

#include <functional>
#include <vector>

#include "core/tensor/tensor_view.h"
#include "core/view/view_map.h"

namespace loupe {

/// The way from a storage's elements to the values that a writable view shows, its cells: through fields, halves of
/// complex values and other dtypes of the same size. Cells lie in the view's base, which has the axes of the subarrays
/// on the way after those of the storage.
class CellPath {
public:
    using Visitor = std::function<void(const Region& region, const TensorView& cells)>;

    explicit CellPath(const ViewMap& view);

    /// Whether a cell is all the bytes of its element.
    bool keeps_whole_elements() const;

    /// Lets `visit` change all the cells of `elements`, which holds a region of the storage.
    void open(const Region& region, const TensorView& elements, const Visitor& visit) const {
        open_from(0, region, elements, visit);
    }

private:
    void open_from(std::size_t step, const Region& region, const TensorView& values, const Visitor& visit) const;

    std::vector<Conversion> steps_;
};

}  // namespace loupe
