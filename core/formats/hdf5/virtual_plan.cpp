#include "core/formats/hdf5/virtual_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/tensor/items.h"

namespace loupe::hdf5 {
namespace {

/// With "%b" replaced by the number, and "%%" by "%".
std::string with_block_number(std::string_view pattern, std::int64_t number) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const std::string_view pair = pattern.substr(at, 2);
        name += pair == "%b" ? std::to_string(number) : std::string(1, pattern[at]);
        if (pair == "%b" || pair == "%%") ++at;
    }
    return name;
}

Slab& unlimited_slab(Selection& selection, int axis) {
    Slab& slab = selection[axis].front();
    const bool is_run = slab.block == Slab::unlimited;
    if (is_run) slab = {slab.start, 1, Slab::unlimited, 1};
    if (slab.start < 0 || slab.block < 1 || slab.stride < slab.block) {
        throw Error(ErrorKind::BadFile, "a selection of its sources is damaged");
    }
    return slab;
}

/// Cuts an unlimited axis after so many indices.
void limit_to(Selection& selection, int axis, std::int64_t count) {
    const Slab slab = unlimited_slab(selection, axis);
    const std::int64_t whole = count / slab.block;
    selection[axis] = {{slab.start, slab.stride, whole, slab.block},
                       {checked_add(slab.start, checked_multiply(whole, slab.stride)), 1, 1, count % slab.block}};
}

class VirtualPlanner {
public:
    VirtualPlanner(const DatasetInfo& info, const SourceOpener& open)
        : info_(info), open_(open), dims_(info.shape.value().dims()) {}

    void add(Mapping mapping) {
        const std::optional<int> growing = unlimited_axis(mapping.in_virtual);
        const std::optional<int> source_growing = unlimited_axis(mapping.in_source);
        if (growing && !source_growing) return add_series(mapping, *growing);
        const SourcePtr source = open(mapping, 0, true);
        if (!source) return;
        if (growing && *source_growing < source->ndim()) {
            const Slab slab = unlimited_slab(mapping.in_source, *source_growing);
            const std::int64_t length = std::max<std::int64_t>(source->shape()[*source_growing] - slab.start, 0);
            const std::int64_t count = length / slab.stride * slab.block + std::min(length % slab.stride, slab.block);
            limit_to(mapping.in_source, *source_growing, count);
            limit_to(mapping.in_virtual, *growing, count);
        }
        add_part(mapping, source, growing);
    }

    VirtualPlan finish() && {
        std::string warning = passed_warning_.empty() ? info_.type.warning : passed_warning_;
        if (missing_.size() == 1) {
            warning = fmt::format("its source {} is missing or incomplete", *missing_.begin());
        } else if (!missing_.empty()) {
            warning = fmt::format("{} of its sources, such as {}, are missing or incomplete", missing_.size(),
                                  *missing_.begin());
        }
        if (!missing_.empty()) warning += "; the fill value stands in for what is not there";
        return {dims_, std::move(parts_), std::move(warning)};
    }

private:
    static std::string shown_name(const Mapping& mapping) {
        return mapping.file == "." ? mapping.dataset : mapping.file + "::" + mapping.dataset;
    }

    SourcePtr open(const Mapping& mapping, std::int64_t number, bool is_expected) {
        const Values values =
            open_(with_block_number(mapping.file, number), with_block_number(mapping.dataset, number));
        if (!values.source && is_expected) missing_.insert(shown_name(mapping));
        if (!values.warning.empty()) passed_warning_ = "its source " + shown_name(mapping) + ": " + values.warning;
        return values.source;
    }

    /// Each block of the unlimited axis has a numbered source of its own. The first that is missing ends them.
    void add_series(Mapping mapping, int axis) {
        const Slab slab = unlimited_slab(mapping.in_virtual, axis);
        const std::string names = mapping.file + "/" + mapping.dataset;
        if (with_block_number(names, 0) == with_block_number(names, 1)) {
            throw Error(ErrorKind::BadFile, "a selection of its sources is damaged");
        }
        for (std::int64_t number = 0;; ++number) {
            const std::int64_t start = checked_add(slab.start, checked_multiply(number, slab.stride));
            const SourcePtr source = open(mapping, number, number == 0 || start < (*info_.shape)[axis]);
            if (!source) return;
            mapping.in_virtual[axis] = {{start, 1, 1, slab.block}};
            add_part(mapping, source, axis);
        }
    }

    void add_part(const Mapping& mapping, const SourcePtr& source, std::optional<int> growing) {
        check_convertible(source->dtype(), info_.type.dtype.value());
        Picking in_virtual(mapping.in_virtual, *info_.shape);
        Picking in_source(mapping.in_source, source->shape());
        const Shape& wanted = in_virtual.shape();
        if (wanted.num_elements() == 0) return;
        if (in_source.shape().num_elements() != wanted.num_elements()) in_source = as_far_as(wanted, mapping, *source);
        if (!std::ranges::equal(in_source.ends(), source->shape(), std::less_equal{}))
            missing_.insert(shown_name(mapping));
        if (growing) dims_[*growing] = std::max(dims_[*growing], in_virtual.ends()[*growing]);
        parts_.push_back({source, std::move(in_source), std::move(in_virtual)});
    }

    /// For all of a source that is still being filled along its first axis, or has grown since it was mapped.
    static Picking as_far_as(const Shape& wanted, const Mapping& mapping, const Source& source) {
        Dims dims = source.shape().dims();
        const std::int64_t row = dims.empty() ? 0 : Shape(std::span(dims).subspan(1)).num_elements();
        if (!mapping.in_source.empty() || row == 0 || wanted.num_elements() % row != 0) {
            throw Error(ErrorKind::BadFile, fmt::format("its source {} has the shape {}, which does not fit it",
                                                        shown_name(mapping), source.shape().to_string()));
        }
        dims.front() = wanted.num_elements() / row;
        return {{}, dims};
    }

    const DatasetInfo& info_;
    const SourceOpener& open_;
    Dims dims_;
    std::vector<VirtualPart> parts_;
    std::set<std::string> missing_;
    std::string passed_warning_;
};

}  // namespace

VirtualPlan plan_virtual(const DatasetInfo& info, const std::vector<Mapping>& mappings, const SourceOpener& open) {
    VirtualPlanner planner(info, open);
    for (const Mapping& mapping : mappings) {
        if (std::ssize(mapping.in_virtual) > info.shape.value().ndim()) {
            throw Error(ErrorKind::BadFile, "a selection of its sources is damaged");
        }
        planner.add(mapping);
    }
    return std::move(planner).finish();
}

}  // namespace loupe::hdf5
