#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/sheet.h"
#include "core/edit/statement.h"
#include "core/view/plane.h"

namespace loupe {

/// Cells of a plane's sheet, and the statements that change them: one, or for records one for each field.
/// A value that does not fit throws InvalidArgument.
class CellTarget {
public:
    /// `cells` is not empty, and its steps are 1.
    CellTarget(Plane plane, std::shared_ptr<const Sheet> sheet, Region cells);

    const Sheet& sheet() const { return *sheet_; }
    const Region& cells() const { return cells_; }
    CellTarget with_cells(Region cells) const { return {plane_, sheet_, std::move(cells)}; }

    /// As a user would write it: an axis of one cell gets an integer. Cells of several fields give their records.
    ViewExpression view() const;
    /// Of that view.
    DType dtype() const;

    /// `typed` is a value or, for numbers, an operator and a value: "*= 0.5". That passes over other fields.
    std::vector<std::string> fill(std::string_view typed) const;
    /// A matrix of cell texts in row-major order, each of whose sizes is 1 or that of the cells.
    std::vector<std::string> assign(const Shape& shape, const std::vector<std::string>& values) const;
    /// The same for a matrix that is all of a .npy file.
    std::string assign_from_file(const Shape& shape, const std::string& path) const;

private:
    ViewExpression view_of(const Region& elements, const FieldColumn* field) const;
    /// Calls `visit(view, dtype, columns)` for the cells of each field. `columns` count from the first of the cells.
    template <class Visit>
    void for_each_field(const Visit& visit) const;

    Plane plane_;
    std::shared_ptr<const Sheet> sheet_;
    Region cells_;
};

/// The plane's stack with its ranges applied and its indexed axes whole.
ViewExpression all_slices_of(const Plane& plane);

}  // namespace loupe
