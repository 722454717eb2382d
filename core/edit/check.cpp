#include "core/edit/check.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>

#include "core/compute/parallel.h"
#include "core/edit/operation.h"
#include "core/source/blocks.h"
#include "core/view/view_parts.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

constexpr std::int64_t checked_block_bytes = std::int64_t{1} << 20;

/// Calls `visit(block)` from several threads for blocks that cover a region of `source`. Of those that throw, it is
/// always the first whose error comes out.
void for_each_checked_block(const Source& source, const Region& region, Progress& progress,
                            const std::function<void(const Region&)>& visit) {
    const SourcePtr part = make_view(SourcePtr(SourcePtr(), &source), ViewMap(source.shape()).slice(region));
    const BlockGrid grid = BlockGrid::aligned_to_chunks(*part, checked_block_bytes);
    std::atomic<std::int64_t> next = 0;
    std::atomic<std::int64_t> failed = grid.count();
    std::mutex mutex;
    std::exception_ptr failure;
    parallel_for(std::min<std::int64_t>(thread_count(), grid.count()), 1, [&](std::int64_t, std::int64_t) {
        for (std::int64_t number = next++; number < failed; number = next++) {
            try {
                visit(region.part(grid[number]));
                progress.advance(grid[number].num_elements());
            } catch (...) {
                const std::lock_guard lock(mutex);
                if (number > failed) return;
                failed = number;
                failure = std::current_exception();
            }
        }
    });
    if (failure) std::rethrow_exception(failure);
}

/// The same, but for the parts that are one value for which `is_safe` holds.
void for_each_doubtful_block(const Source& source, const Region& region, Progress& progress,
                             const std::function<bool(const Scalar&)>& is_safe,
                             const std::function<void(const Region&)>& visit) {
    if (region.num_elements() == 0) return;
    const auto visit_part = [&](const scan::Part& part) {
        if (part.constant && is_safe(*part.constant)) {
            progress.advance(part.places.num_elements());
        } else {
            for_each_checked_block(source, part.region, progress, visit);
        }
        return true;
    };
    scan::for_each_own_part(source, region, Layout::row_major(region.shape()), visit_part, progress.stop());
}

/// Lets the casts in `source` refuse what they must. They do so for a constant part as they give its value.
void read_through(const Source& source, Progress& progress) {
    for_each_doubtful_block(
        source, Region::all(source.shape()), progress, [](const Scalar&) { return true; },
        [&](const Region& block) { source.read(block, progress.stop()); });
}

void naming_step(const std::string& name, const std::function<void()>& check) {
    try {
        check();
    } catch (const Error& error) {
        if (name.empty() || error.kind() == ErrorKind::Cancelled) throw;
        throw error.about(name);
    }
}

class ReplacedValues final : public Source, public scan::Divisible {
public:
    ReplacedValues(SourcePtr values, bool may_refuse, std::shared_ptr<const Overlay> origin, std::string name)
        : values_(std::move(values)), origin_(std::move(origin)), name_(std::move(name)), may_refuse_(may_refuse) {}

    const Shape& shape() const override { return values_->shape(); }
    DType dtype() const override { return values_->dtype(); }
    Shape chunk_shape() const override { return values_->chunk_shape(); }

    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override {
        return scan::for_each_part(*values_, region, places, visit, stop);
    }

    bool needs_check() const { return may_refuse_ || (origin_ && has_unchecked_steps(*origin_)); }

    void check(Progress& progress) const {
        if (origin_) check_steps(*origin_, progress);
        if (!may_refuse_) return;
        progress.expect(shape().num_elements());
        naming_step(name_, [&] { read_through(*values_, progress); });
        may_refuse_ = false;
    }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        values_->read(region, destination, stop);
    }

    SourcePtr values_;
    std::shared_ptr<const Overlay> origin_;
    std::string name_;
    mutable std::atomic<bool> may_refuse_;
};

/// Where the results of an edit have to be computed.
std::vector<Region> doubtful_regions(const Edit& edit) {
    if (!edit.operation->is_arithmetic()) return {};
    return edit.selection.regions().empty() ? std::vector{edit.selection.bounds()} : edit.selection.regions();
}

const Source* doubtful_operand(const Edit& edit) {
    const Operand& operand = edit.operation->operand();
    return operand.may_refuse ? std::get<SourcePtr>(operand.values).get() : nullptr;
}

void check_step(const Overlay& before, const Edit& edit, Progress& progress) {
    if (const Source* operand = doubtful_operand(edit)) read_through(*operand, progress);
    const auto is_safe = [&](const Scalar& element) { return edit.operation->is_safe_for(element); };
    for (const Region& region : doubtful_regions(edit)) {
        for_each_doubtful_block(before, region, progress, is_safe, [&](const Region& block) {
            if (!edit.selection.may_touch(block)) return;
            Tensor values = before.read(block, progress.stop());
            edit.operation->check(block, values.view(), progress.stop());
        });
    }
    edit.operation->note_passed();
}

}  // namespace

void check_steps(const Overlay& edited, Progress& progress) {
    const std::vector<std::int64_t> indices = edited.edits().unchecked(edited.held_count());
    for (const std::int64_t index : indices) {
        const Edit& edit = edited.edits()[index];
        if (const Source* operand = doubtful_operand(edit)) progress.expect(operand->shape().num_elements());
        for (const Region& region : doubtful_regions(edit)) progress.expect(region.num_elements());
    }
    if (const auto* replaced = dynamic_cast<const ReplacedValues*>(&edited.base())) replaced->check(progress);
    for (const std::int64_t index : indices) {
        const Edit& edit = edited.edits()[index];
        naming_step(edit.operation->name(), [&] { check_step(edited.before(index), edit, progress); });
    }
}

bool has_unchecked_steps(const Overlay& edited) {
    const auto* replaced = dynamic_cast<const ReplacedValues*>(&edited.base());
    return (replaced != nullptr && replaced->needs_check()) || !edited.edits().unchecked(edited.held_count()).empty();
}

SourcePtr make_replacement(SourcePtr values, bool may_refuse, std::shared_ptr<const Overlay> origin, std::string name) {
    return std::make_shared<ReplacedValues>(std::move(values), may_refuse, std::move(origin), std::move(name));
}

}  // namespace loupe
