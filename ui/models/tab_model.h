#pragma once

#include <QObject>

#include <memory>

#include "core/analysis/axis_tracks.h"
#include "core/analysis/cell_statements.h"
#include "core/document/document.h"
#include "core/view/plane.h"
#include "ui/common/background.h"
#include "ui/models/axis_labels.h"
#include "ui/models/cell.h"
#include "ui/models/editing.h"

namespace loupe::ui {

/// One tensor as a tab shows it: the view, the selection and the edits made through them.
/// No call does I/O. One that throws an Error has changed nothing.
class TabModel : public QObject {
    Q_OBJECT

public:
    TabModel(Background& background, Editing& editing, std::shared_ptr<Document> document, OpenTensor tensor,
             const ViewExpression& view);
    ~TabModel() override;

    const std::shared_ptr<Document>& document() const { return document_; }
    const OpenTensor& tensor() const { return tensor_; }
    /// As in Input.
    bool is_far() const { return document_->input()->is_far(); }
    /// The tensor's name, or the file's if it has none.
    QString title() const;

    const Plane& plane() const { return plane_; }
    void set_plane(Plane plane);
    void set_expression(std::string_view text);
    /// The stack in another shape, where one size may be -1.
    void reshape(const Dims& dims);

    /// Nothing unless the view has complex values, or a part of them.
    std::optional<ComplexPart> complex_part() const { return plane_.complex_part(); }
    /// Rewrites the expression, and keeps the sliders and the selection.
    void set_complex_part(ComplexPart part);

    /// The values with the edits so far: of the whole tensor, of the plane, and of the stack with every axis whole.
    SourcePtr tensor_source() const { return source_of(tensor_.map); }
    SourcePtr view_source() const { return source_of(plane_.map()); }
    SourcePtr stack_source() const { return source_of(plane_.stack_map()); }
    /// The same for any map derived from the plane's or the tensor's.
    SourcePtr source_of(const ViewMap& view) const { return tensor_.source(view); }

    /// With enums as their integers.
    SourcePtr numbers_of(const ViewMap& view) const { return source_of(as_numbers(view)); }
    bool is_drawable() const { return loupe::is_drawable(sheet_->dtype()); }

    AxisLabels& labels() { return labels_; }
    /// Which axis of the tensor each one of the stack, or of the view, runs along.
    const std::vector<std::optional<AxisTrack>>& stack_tracks() const { return stack_tracks_; }
    const std::vector<std::optional<AxisTrack>>& view_tracks() const { return view_tracks_; }
    /// Its label in the file, or else "row 3" or "column 3".
    QString line_name(int view_axis, std::int64_t index);

    const std::shared_ptr<const Sheet>& sheet() const { return sheet_; }
    bool has_cells() const { return sheet_->rows() > 0 && sheet_->columns() > 0; }

    const CellSelection& selection() const { return selection_; }
    /// The region of the sheet's matrix that it lies in.
    Region selected_elements() const { return sheet_->elements_of(selection_.region()); }
    /// Of records: the cursor's field over the whole matrix, which adds axes if it is an array.
    std::optional<ViewMap> cursor_field() const;
    /// Clamps it to the sheet.
    void select(const CellSelection& selection);
    void select_all();
    /// Takes an index of the view, or one of the whole stack, which also moves the sliders.
    void go_to(const Dims& index);
    /// Takes an index of the tensor as the file has it. Falls back to the view `x` if this one leaves the element out.
    void go_to_tensor_index(const Dims& index);

    Dims cursor_in_view() const;
    /// These two have nothing where a cell is not one stored element. The tensor is as the file has it.
    std::optional<std::int64_t> cursor_in_storage() const;
    std::optional<Dims> cursor_in_tensor() const;

    /// Why the tensor, or this view of it, cannot be edited; empty if it can.
    std::string read_only_reason() const;
    /// The sheet must have cells.
    CellTarget selected_cells() const { return {plane_, sheet_, selection_.region()}; }
    /// Gives the cells of `region` what a user typed: a value, or an operator and a value.
    void fill(const Region& region, std::string_view text);
    void zero_selection();
    void apply(const std::string& statement);
    /// Goes to an element of the storage, if this view's stack holds it.
    void reveal(std::int64_t storage_position);

    /// Catches up with a draft that has changed.
    void refresh();
    /// Keeps the view and the selection as far as they fit. A tensor that was replaced by a view of itself starts as x.
    void rebind(std::shared_ptr<Document> document, OpenTensor tensor);

signals:
    /// The last moment to make an edit through the present view.
    void plane_about_to_change();
    void plane_changed();
    /// A typed expression or a reshape left more than two axes, and the last two became rows and columns.
    void roles_assigned();
    void sheet_changed();
    void selection_changed();
    /// The cursor moved to a place that may be far off screen.
    void jumped();
    /// It has another document or tensor now.
    void rebound();

private:
    void replace_sheet();
    void track_axes();
    /// In the cursor's field.
    Cell cell_of(std::int64_t row, std::int64_t column) const;
    Dims cursor_in_matrix() const;
    /// Moves the sliders to an element of the storage and returns its cell, if the view holds it.
    std::optional<Cell> turn_to(std::int64_t storage_position);

    Background& background_;
    Editing& editing_;
    std::shared_ptr<Document> document_;
    OpenTensor tensor_;
    Plane plane_;
    std::shared_ptr<const Sheet> sheet_;
    CellSelection selection_;
    AxisLabels labels_{background_};
    std::vector<std::optional<AxisTrack>> stack_tracks_;
    std::vector<std::optional<AxisTrack>> view_tracks_;
};

}  // namespace loupe::ui
