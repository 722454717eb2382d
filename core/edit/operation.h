#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/edit/cell_path.h"
#include "core/edit/cell_update.h"
#include "core/edit/change.h"
#include "core/edit/selection.h"

namespace loupe {

/// What any edit but a fill of whole elements does. It never changes, but for remembering that it passed its check.
/// Its calls take an ascending region of the storage, and that region's elements.
class Operation {
public:
    /// `cells` is the selection of the change's view, and `operand` is in the dtype that it is applied in.
    Operation(const Change& change, DType cell_dtype, Selection cells, Operand operand, std::optional<scan::Test> test);

    const std::string& name() const { return name_; }
    const Operand& operand() const { return operand_; }
    bool is_arithmetic() const { return op_ != Operator::Assign; }
    bool has_one_value() const { return std::holds_alternative<Scalar>(operand_.values); }
    /// Whether the selected elements keep nothing of what they held.
    bool overwrites() const { return !is_arithmetic() && !test_ && path_.keeps_whole_elements(); }
    /// As in Edit.
    bool treats_alike(const Region& region) const;
    /// Whether kernels there can apply it to each region of its cells.
    bool runs_on(Device device) const;

    /// The same operation for one selected element at a time, if it is that simple.
    std::optional<CellUpdate> cell_update() const;
    DType cell_dtype() const { return cell_dtype_; }

    /// The elements are on the host, unless it runs on their device.
    void apply(const Region& region, const TensorView& elements, const std::stop_token& stop) const;

    /// Throws InvalidArgument, with the index and the value, if the dtype cannot hold a result.
    void check(const Region& region, const TensorView& elements, const std::stop_token& stop) const;
    /// Never true if that can happen to an element of this value, wherever it lies.
    bool is_safe_for(const Scalar& element) const;
    bool needs_check() const { return (is_arithmetic() || operand_.may_refuse) && !has_passed_; }
    void note_passed() const { has_passed_ = true; }

private:
    struct Piece {
        Region region;
        Layout operand_positions;
    };
    /// Some of the selected cells in host memory, and their operands.
    struct Batch {
        TensorView cells;
        ConstTensorView operands;
        /// From a row-major position among these cells to the index in the view's base.
        std::function<Dims(std::int64_t)> index_of;
    };
    using BatchVisitor = std::function<void(const Batch&)>;

    void for_each_batch(const Region& region, const TensorView& cells, const BatchVisitor& visit,
                        const std::stop_token& stop) const;
    void visit_scattered(const Region& region, const TensorView& cells, const BatchVisitor& visit,
                         const std::stop_token& stop) const;
    ConstTensorView one_operand() const;
    std::string fault_text(const Batch& batch, std::int64_t position) const;

    Operator op_;
    DType cell_dtype_;
    CellPath path_;
    Selection cells_;
    Operand operand_;
    std::optional<scan::Test> test_;
    /// Where the operands of the view lie in their source; all at 0 for one value.
    Layout operand_positions_;
    /// The same for each region of the cells, unless there are too many.
    std::vector<Piece> pieces_;
    std::optional<ScatteredView> scattered_;
    std::string name_;
    std::optional<ViewMap> tensor_;
    mutable std::atomic<bool> has_passed_ = false;
};

}  // namespace loupe
