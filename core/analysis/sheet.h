#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/analysis/field_columns.h"
#include "core/edit/snapshot.h"
#include "core/view/view_map.h"

namespace loupe {

/// Whether values of this dtype can be coloured, drawn and summed up. An enum counts as its integers.
inline bool is_drawable(DType dtype) {
    return dtype.is_numeric() || dtype.kind() == DType::Kind::Enum;
}
/// A view of enums as their integers; any other as it is.
ViewMap as_numbers(const ViewMap& view);

/// What the canvas shows: a matrix view of a storage at one moment. It never changes.
/// A cell is an element, except that a record takes one column for each of its fields.
class Sheet {
public:
    /// `matrix` has rank 2.
    Sheet(std::shared_ptr<const Snapshot> snapshot, ViewMap matrix);

    /// The same moment through another matrix view of the storage.
    std::shared_ptr<const Sheet> with_map(ViewMap matrix) const {
        return std::make_shared<Sheet>(snapshot_, std::move(matrix));
    }

    /// No other sheet has it.
    std::uint64_t id() const { return id_; }
    const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
    const ViewMap& map() const { return map_; }
    std::int64_t rows() const { return map_.shape()[0]; }
    std::int64_t columns() const { return map_.shape()[1] * columns_per_element(); }
    DType dtype() const { return values_->dtype(); }

    /// Never null; empty unless the elements are records.
    const std::shared_ptr<const std::vector<FieldColumn>>& fields() const { return fields_; }
    std::int64_t columns_per_element() const { return std::max<std::int64_t>(std::ssize(*fields_), 1); }
    /// Null unless the elements are records.
    const FieldColumn* field_at(std::int64_t column) const {
        return fields_->empty() ? nullptr : &(*fields_)[column % columns_per_element()];
    }
    /// The region of the matrix that holds these cells.
    Region elements_of(Region cells) const;

    /// In the shape of the matrix.
    SourcePtr values() const { return values_; }
    SourcePtr numbers() const { return dtype().is_numeric() ? values_ : snapshot_->view(as_numbers(map_)); }
    /// The snapshot's masks in this shape; null where it has none, and where a cell is not one stored element.
    SourcePtr unwritten_mask() const { return placed(snapshot_->unwritten_mask()); }
    SourcePtr unsaved_mask() const { return placed(snapshot_->unsaved_mask()); }

private:
    SourcePtr placed(SourcePtr mask) const;

    std::uint64_t id_;
    std::shared_ptr<const Snapshot> snapshot_;
    ViewMap map_;
    SourcePtr values_;
    std::shared_ptr<const std::vector<FieldColumn>> fields_;
};

}  // namespace loupe
