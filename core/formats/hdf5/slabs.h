#pragma once

#include <functional>
#include <optional>

#include "core/formats/hdf5/facts.h"
#include "core/tensor/region.h"

namespace loupe::hdf5 {

std::optional<int> unlimited_axis(const Selection& selection);

/// The elements that a Selection picks from a tensor, which form a dense tensor of their own.
class Picking {
public:
    /// Nothing in the selection is unlimited. `whole` gives the axes that it leaves out; it may reach beyond that.
    /// Throws if it makes no sense.
    Picking(const Selection& selection, const Shape& whole);

    const Shape& shape() const { return shape_; }
    /// For each axis, one more than its highest index.
    const Dims& ends() const { return ends_; }

    /// Takes positions within the region that was asked about, and the same elements on the other side.
    using Visit = std::function<void(const Region& positions, const Region& other)>;
    /// For the picked elements in an ascending region of the tensor.
    void visit_picked(const Region& in_tensor, const Visit& visit) const;
    /// For an ascending region of `shape()`.
    void visit_origins(const Region& picked, const Visit& visit) const;

private:
    /// Evenly spaced indices of one axis, and their positions among the picked ones.
    struct Strand {
        Range indices;
        Range positions;
    };

    void visit_overlaps(const Region& region, Range Strand::*from, Range Strand::*to, const Visit& visit) const;

    std::vector<std::vector<Strand>> strands_;
    Shape shape_;
    Dims ends_;
};

}  // namespace loupe::hdf5
