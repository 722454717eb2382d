#pragma once

#include <functional>
#include <vector>

#include "core/compare/cells.h"

namespace loupe::compare {

/// Fetches the blocks of one side for one thread: where they lie if they can be borrowed, and otherwise as a copy.
class BlockReader {
public:
    using Use = std::function<void(const ConstTensorView&)>;

    BlockReader(const Source& source, std::stop_token stop) : source_(source), stop_(std::move(stop)) {}

    /// Calls `use` with the values of `region`, which `keeping` is about. A copy has its axes in `order`. If it throws
    /// after the call, the values were wrong. If a GPU fails in `use`, it may call that again with a copy on the host.
    void with_values(const Region& region, const Keeping& keeping, const std::vector<int>& order, bool may_be_on_device,
                     const Use& use);

private:
    bool borrow(const Keeping& keeping, bool may_be_on_device, const Use& use) const;

    const Source& source_;
    std::stop_token stop_;
    Tensor room_;
};

}  // namespace loupe::compare
