#pragma once

#include <functional>
#include <string>

#include "core/jobs/progress.h"
#include "core/source/parts.h"
#include "core/tensor/scan_kernels.h"

/// The one pass that statistics, find and pooling share.
namespace loupe::scan {

/// Values at hand, on any device.
struct Block {
    const ConstTensorView& values;
    const Layout& places;
    /// Those of the values' device.
    const Kernels& kernels;
};

/// What a scan does with the elements. Only `wants` and `take` run on several threads at once.
class Job {
public:
    /// Adds what a block gave to the result. These run one at a time, in an order that does not depend on timing.
    using Commit = std::function<void()>;

    virtual ~Job() = default;

    /// Elements that are not wanted are not read.
    virtual bool wants(const Layout& /*places*/) const { return true; }
    /// Whether the next block decides how the others are taken, so that they should wait for it.
    virtual bool is_undecided() const { return false; }

    /// Takes a stored part without its values, if its source offers a way. It then advances the progress too.
    virtual bool take_in_place(const Part& /*part*/, Progress& /*progress*/) { return false; }

    virtual Commit take(const Block& block) = 0;
    virtual void take_constant(const Part& part) = 0;
    virtual void take_unreadable(const Layout& /*places*/) {}
};

/// The elements that could not be read.
struct Losses {
    std::int64_t count = 0;
    /// The first cause.
    std::string error;
};

/// Gives each element of an ascending region to `job` once, in the order of the storage, and advances `progress` by
/// their number. `places` has the region's shape.
Losses run(const Source& source, const Region& region, const Layout& places, Job& job, Progress& progress);

/// Throws NotImplemented, with a note for the user, unless `dtype` holds numbers.
void require_numbers(DType dtype, std::string_view for_what);

}  // namespace loupe::scan
