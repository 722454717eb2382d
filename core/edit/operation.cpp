#include "core/edit/operation.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/compute/parallel.h"
#include "core/compute/update.h"
#include "core/edit/operands.h"
#include "core/source/blocks.h"

namespace loupe {
namespace {

/// The few copies that an update makes of so many stay in the processor's second cache.
constexpr std::int64_t batch_elements = 1 << 14;
constexpr std::int64_t most_batch_bytes = 1 << 20;

void for_each_batch_block(const ConstTensorView& values, const std::stop_token& stop,
                          const std::function<void(const Region&)>& visit) {
    const std::int64_t item_bytes = std::max<std::int64_t>(values.dtype().item_bytes(), 1);
    const BlockGrid grid =
        BlockGrid::contiguous(values.shape(), std::min(batch_elements, most_batch_bytes / item_bytes));
    parallel_for(grid.count(), 1, [&](std::int64_t next, std::int64_t end) {
        for (; next < end; ++next) {
            throw_if_stopped(stop);
            visit(grid[next]);
        }
    });
}

/// The position of a layout's element that has this number in row-major order.
std::int64_t position_at(const Layout& layout, std::int64_t number) {
    std::int64_t position = layout.offset();
    for (int axis = layout.ndim(); axis-- > 0; number /= layout.shape()[axis])
        position += number % layout.shape()[axis] * layout.strides()[axis];
    return position;
}

}  // namespace

Operation::Operation(const Change& change, DType cell_dtype, Selection cells, Operand operand,
                     std::optional<scan::Test> test)
    : op_(change.op),
      cell_dtype_(cell_dtype),
      path_(change.view),
      cells_(std::move(cells)),
      operand_(std::move(operand)),
      test_(test),
      name_(change.name),
      tensor_(is_arithmetic() ? change.tensor : std::nullopt) {
    const Shape operand_shape = has_one_value() ? Shape() : std::get<SourcePtr>(operand_.values)->shape();
    operand_positions_ = broadcast(operand_shape, change.view.shape());
    if (has_one_value() && !cells_.regions().empty()) {
        for (const Region& region : cells_.regions()) pieces_.push_back({region});
        return;
    }
    const auto keep = [&](const Region& region, const Layout& positions) { pieces_.push_back({region, positions}); };
    if (for_few_storage_pieces(change.view, operand_positions_, keep)) return;
    pieces_ = std::vector<Piece>();
    scattered_.emplace(change.view);
}

bool Operation::treats_alike(const Region& region) const {
    const auto is_all_or_none = [&](const Piece& piece) {
        bool is_all = true;
        for (int axis = 0; axis < region.ndim(); ++axis) {
            const std::int64_t common = positions_in_common(region[axis], piece.region[axis]).count;
            if (common == 0) return true;
            is_all = is_all && common == region[axis].count;
        }
        return is_all;
    };
    return has_one_value() && !scattered_ && std::ranges::all_of(pieces_, is_all_or_none);
}

bool Operation::runs_on(Device device) const {
    return has_one_value() && !scattered_ && path_.keeps_whole_elements() &&
           UpdateKernels::of(device, cell_dtype_) != nullptr;
}

std::optional<CellUpdate> Operation::cell_update() const {
    if (!has_one_value() || test_ || !path_.keeps_whole_elements()) return std::nullopt;
    return CellUpdate::of(cell_dtype_, op_, std::get<Scalar>(operand_.values));
}

void Operation::apply(const Region& region, const TensorView& elements, const std::stop_token& stop) const {
    path_.open(region, elements, [&](const Region& cell_region, const TensorView& cells) {
        if (!cells.device().is_cpu()) {
            for (const Piece& piece : pieces_) {
                const auto common = positions_in_common(cell_region, piece.region);
                if (!common) continue;
                UpdateKernels::of(cells.device(), cell_dtype_)
                    ->update(cells.slice(*common), op_, std::get<Scalar>(operand_.values), test_);
            }
        } else if (has_one_value() && !is_arithmetic() && !test_) {
            cells_.fill(cell_region, cells, std::get<Scalar>(operand_.values), stop);
        } else {
            const auto update = [&](const Batch& batch) {
                if (!is_arithmetic() && !test_) return batch.operands.copy_to(batch.cells);
                Update{op_, batch.operands, test_}.apply(batch.cells);
            };
            for_each_batch(cell_region, cells, update, stop);
        }
    });
}

void Operation::check(const Region& region, const TensorView& elements, const std::stop_token& stop) const {
    // Batches run at once, and the message should not depend on which ends first.
    std::mutex mutex;
    std::optional<std::pair<Dims, std::string>> first;
    const auto look = [&](const Batch& batch) {
        const auto position = Update{op_, batch.operands, test_}.first_fault(batch.cells);
        if (!position) return;
        std::pair fault(batch.index_of(*position), fault_text(batch, *position));
        const std::lock_guard lock(mutex);
        if (!first || fault < *first) first = std::move(fault);
    };
    path_.open(region, elements, [&](const Region& cell_region, const TensorView& cells) {
        for_each_batch(cell_region, cells, look, stop);
    });
    if (!first) return;
    Dims index = first->first;
    index.resize(static_cast<std::size_t>(region.ndim()));
    if (tensor_) index = tensor_->index_of(tensor_->base_shape().ravel(index)).value_or(index);
    throw_invalid(fmt::format("at [{}], {}", join(index), first->second));
}

bool Operation::is_safe_for(const Scalar& element) const {
    if (!has_one_value()) return false;
    Tensor one = Tensor::uninitialized({}, element.dtype());
    one.view().fill(element);
    bool is_safe = true;
    path_.open({}, one.view(), [&](const Region&, const TensorView& cells) {
        is_safe = !Update{op_, one_operand(), test_}.first_fault(cells);
    });
    return is_safe;
}

void Operation::for_each_batch(const Region& region, const TensorView& cells, const BatchVisitor& visit,
                               const std::stop_token& stop) const {
    if (scattered_) {
        return for_each_batch_block(cells, stop, [&](const Region& block) {
            visit_scattered(region.part(block), cells.slice(block), visit, stop);
        });
    }
    for (const Piece& piece : pieces_) {
        const auto common = positions_in_common(region, piece.region);
        if (!common) continue;
        const Region selected = region.part(*common);
        const TensorView part = cells.slice(*common);
        for_each_batch_block(part, stop, [&](const Region& block) {
            const Region at = selected.part(block);
            const auto index_of = [&](std::int64_t position) {
                Dims index = at.shape().unravel(position);
                for (int axis = 0; axis < at.ndim(); ++axis) index[axis] = at[axis].at(index[axis]);
                return index;
            };
            if (has_one_value()) return visit({part.slice(block), one_operand(), index_of});
            const Layout positions = piece.operand_positions.slice(positions_in_common(piece.region, at).value());
            const Tensor operands = read_broadcast(*std::get<SourcePtr>(operand_.values), positions, stop);
            visit({part.slice(block), operands.view(), index_of});
        });
    }
}

/// Packs the selected cells together for the visitor, and puts them back.
void Operation::visit_scattered(const Region& region, const TensorView& cells, const BatchVisitor& visit,
                                const std::stop_token& stop) const {
    const std::vector<ScatteredView::Hit> hits = scattered_->hits_in(region, cells.layout());
    if (hits.empty()) return;
    Tensor packed = Tensor::uninitialized({std::ssize(hits)}, cell_dtype_);
    const TensorView row = packed.view();
    for (std::int64_t i = 0; i < row.size(); ++i) copy_element(cells, hits[i].place, row, i);

    Tensor operands;
    if (!has_one_value()) {
        const Layout runs = operand_positions_.collapsed();
        Dims positions;
        for (const ScatteredView::Hit& hit : hits) positions.push_back(position_at(runs, hit.view_position));
        operands = read_scattered(*std::get<SourcePtr>(operand_.values), positions, stop);
    }
    const auto index_of = [&](std::int64_t position) {
        const ViewMap& view = scattered_->map();
        return view.base_shape().unravel(view.base_position(view.shape().unravel(hits[position].view_position)));
    };
    visit({row, has_one_value() ? one_operand() : ConstTensorView(operands.view()), index_of});
    for (std::int64_t i = 0; i < row.size(); ++i) copy_element(row, i, cells, hits[i].place);
}

ConstTensorView Operation::one_operand() const {
    const auto& value = std::get<Scalar>(operand_.values);
    return {value.bytes().data(), Shape(), value.dtype()};
}

std::string Operation::fault_text(const Batch& batch, std::int64_t position) const {
    const auto text_at = [position](const ConstTensorView& values) {
        return values.at(values.shape().unravel(values.size() == 1 ? 0 : position)).to_string();
    };
    return fmt::format("{} cannot hold {} {} {}", cell_dtype_.name(), text_at(batch.cells), symbol_of(op_).front(),
                       text_at(batch.operands));
}

}  // namespace loupe
