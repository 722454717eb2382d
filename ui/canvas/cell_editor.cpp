#include "ui/canvas/cell_editor.h"

#include <QKeyEvent>

#include <limits>

#include "core/analysis/table_text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

CellEditor::CellEditor(Services& services, TabModel& model, Canvas& canvas)
    : QLineEdit(canvas.viewport()), services_(services), model_(model), canvas_(canvas) {
    set_look(this, "cell");
    setFont(number_font());
    setAlignment(Qt::AlignRight);
    setAccessibleName("Cell value");
    setAcceptDrops(false);
    setMaxLength(std::numeric_limits<int>::max());
    hide();
    connect(&canvas, &Canvas::moved, this, &CellEditor::follow_cell);
    connect(&model, &TabModel::plane_about_to_change, this, [this] {
        if (!commit()) finish();
    });
    connect(this, &QLineEdit::textChanged, this, [this] {
        set_invalid(this, false);
        follow_cell();
    });
}

void CellEditor::start(const QString& typed) {
    if (!model_.has_cells()) return;
    if (!model_.read_only_reason().empty()) {
        emit refused(model_.title() + " cannot be edited: " + text_of(model_.read_only_reason()));
        return;
    }
    target_ = model_.selection();
    if (!canvas_.isVisible() || !canvas_.camera().shows_numbers()) canvas_.show_numbers();
    canvas_.reveal(target_->cursor);
    setText(typed);
    setModified(!typed.isEmpty());
    follow_cell();
    show();
    setFocus();
}

void CellEditor::start_with_value() {
    start({});
    if (!target_) return;
    reading_ = services_.background.run(
        Priority::Request,
        [sheet = model_.sheet(), cell = target_->cursor](Progress& progress) {
            return Tile::read_values(*sheet, Region::element({cell.row, cell.column}), progress.stop()).value(0);
        },
        [this](const Scalar& value) {
            if (isModified()) return;
            setText(text_of(cell_text(value)));
            selectAll();
        },
        [this](const Error& error) { emit failed(error.what()); });
}

bool CellEditor::commit(bool whole_selection) {
    if (!target_) return true;
    // Text that was not touched is not parsed again: that would lose the payload of a NaN.
    if ((isModified() || whole_selection) && !text().trimmed().isEmpty()) {
        try {
            // Arithmetic on a selection is meant for all of it.
            whole_selection =
                whole_selection || (model_.selected_cells()
                                        .with_cells(CellSelection{target_->cursor, target_->cursor}.region())
                                        .dtype()
                                        .is_numeric() &&
                                    text().trimmed().indexOf('=') == 1);
            model_.fill(whole_selection ? target_->region() : CellSelection{target_->cursor, target_->cursor}.region(),
                        text().toStdString());
        } catch (const Error& error) {
            point_at_mistake(this, Error(error.kind(), error.what()));
            emit failed(error.what());
            return false;
        }
    }
    finish();
    return true;
}

bool CellEditor::event(QEvent* event) {
    // Tab never reaches keyPressEvent.
    if (event->type() == QEvent::KeyPress && take_key(*static_cast<QKeyEvent*>(event))) return true;
    const bool handled = QLineEdit::event(event);
    // A key that the box has no use for must not move the selection under it.
    if (event->type() == QEvent::KeyPress) event->accept();
    return handled;
}

bool CellEditor::take_key(const QKeyEvent& event) {
    const auto commit_and_move = [this](int rows, int columns) {
        if (!commit()) return;
        const Cell next{model_.selection().cursor.row + rows, model_.selection().cursor.column + columns};
        model_.select({next, next});
        canvas_.reveal(model_.selection().cursor);
    };
    switch (event.key()) {
        case Qt::Key_Escape: finish(); break;
        case Qt::Key_Tab: commit_and_move(0, 1); break;
        case Qt::Key_Backtab: commit_and_move(0, -1); break;
        case Qt::Key_Up: commit_and_move(-1, 0); break;
        case Qt::Key_Down: commit_and_move(1, 0); break;
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (event.modifiers().testFlag(Qt::ControlModifier)) {
                commit(true);
            } else {
                commit_and_move(event.modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1, 0);
            }
            break;
        default: return false;
    }
    return true;
}

void CellEditor::focusOutEvent(QFocusEvent* event) {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::ActiveWindowFocusReason && event->reason() != Qt::PopupFocusReason && !commit())
        finish();
}

void CellEditor::follow_cell() {
    if (!target_) return;
    QRect box = canvas_.rect_of(target_->cursor).toRect().adjusted(-1, -1, 0, 0);
    box.setWidth(std::min(std::max(box.width(), fontMetrics().horizontalAdvance(text().left(400)) + 18),
                          parentWidget()->width()));
    box.setHeight(std::max(box.height(), 22));
    box.moveRight(std::min(box.right(), parentWidget()->width() - 1));
    setGeometry(box);
}

void CellEditor::finish() {
    target_.reset();
    reading_ = {};
    if (hasFocus()) canvas_.setFocus();
    hide();
}

}  // namespace loupe::ui
