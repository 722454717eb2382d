#include "ui/canvas/canvas_keys.h"

#include <QKeyEvent>

namespace loupe::ui {

CanvasKeys::CanvasKeys(TabModel& model, Canvas& canvas, CellEditor& editor)
    : QObject(&canvas), model_(model), canvas_(canvas), editor_(editor) {
    canvas.installEventFilter(this);
}

bool CanvasKeys::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) canvas_.viewport()->update();
    if (event->type() != QEvent::KeyPress || !model_.has_cells()) return false;
    const auto& key = *static_cast<QKeyEvent*>(event);
    return move(key) || edit(key);
}

bool CanvasKeys::move(const QKeyEvent& key) {
    const bool to_edge = key.modifiers().testFlag(Qt::ControlModifier);
    const bool shift = key.modifiers().testFlag(Qt::ShiftModifier);
    const bool enters = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    const bool extends = shift && !enters;
    const Cell last{model_.sheet()->rows() - 1, model_.sheet()->columns() - 1};
    const ScrollAxis& rows = canvas_.camera().rows;
    const std::int64_t page = std::max<std::int64_t>(rows.last_visible() - rows.first_visible(), 1);

    Cell cell = extends ? model_.selection().corner : model_.selection().cursor;
    const auto turn_page = [&](std::int64_t row_count) {
        cell.row += row_count;
        canvas_.scroll_by({0, static_cast<double>(row_count) * rows.cell_px()});
    };
    switch (key.key()) {
        case Qt::Key_Up: cell.row = to_edge ? 0 : cell.row - 1; break;
        case Qt::Key_Down: cell.row = to_edge ? last.row : cell.row + 1; break;
        case Qt::Key_Left: cell.column = to_edge ? 0 : cell.column - 1; break;
        case Qt::Key_Right: cell.column = to_edge ? last.column : cell.column + 1; break;
        case Qt::Key_Home: cell = {to_edge ? 0 : cell.row, 0}; break;
        case Qt::Key_End: cell = {to_edge ? last.row : cell.row, last.column}; break;
        case Qt::Key_PageUp: turn_page(-std::min(page, cell.row)); break;
        case Qt::Key_PageDown: turn_page(std::min(page, last.row - cell.row)); break;
        case Qt::Key_Return:
        case Qt::Key_Enter: cell.row += shift ? -1 : 1; break;
        default: return false;
    }
    model_.select({extends ? model_.selection().cursor : cell, cell});
    canvas_.reveal(model_.selection().corner);
    return true;
}

bool CanvasKeys::edit(const QKeyEvent& key) {
    // AltGr arrives as Ctrl+Alt on Windows, and types.
    const bool is_command = key.modifiers().testFlag(Qt::ControlModifier) != key.modifiers().testFlag(Qt::AltModifier);
    if (key.key() == Qt::Key_F2) {
        editor_.start_with_value();
    } else if (key.key() == Qt::Key_Backspace) {
        editor_.start({});
    } else if (!is_command && !key.text().trimmed().isEmpty() && key.text().front().isPrint()) {
        editor_.start(key.text());
    } else {
        return false;
    }
    return true;
}

}  // namespace loupe::ui
