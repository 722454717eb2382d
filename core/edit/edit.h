#pragma once

#include <memory>
#include <optional>

#include "core/edit/change.h"
#include "core/edit/selection.h"

namespace loupe {

class Operation;

/// A step as a storage sees it. The regions that its calls take are ascending regions of the storage.
struct Edit {
    /// The elements that it may change.
    Selection selection;
    /// What they all become, unless there is an operation.
    Scalar value;
    std::shared_ptr<const Operation> operation;

    /// Nothing if the view is empty. Throws if the change is not one that such a storage can take.
    static std::optional<Edit> of(const Change& change, const Shape& storage_shape, DType storage_dtype);

    /// `values` holds `region` on any device.
    void apply(const Region& region, const TensorView& values, const std::stop_token& stop) const;
    /// How many kernels that takes; nothing if the values would have to come to the host.
    std::optional<std::int64_t> kernel_count(Device device) const;

    /// Never true if anything that `region` held before still counts afterwards.
    bool hides(const Region& region) const;
    /// Whether its operand is the same for every element.
    bool has_one_value() const;
    /// Never true if equal elements of `region` can come out different.
    bool treats_alike(const Region& region) const;
    /// What such elements become.
    Scalar result_for(const Region& region, const Scalar& element) const;
    Lineage lineage() const;
};

}  // namespace loupe
