#include "ui/charts/lines_view.h"

#include <QKeyEvent>

#include <algorithm>

#include "ui/canvas/cell_speaker.h"

namespace loupe::ui {
namespace {

constexpr std::int64_t most_lines = 8;
/// More would hide each other, unless the user asks for them.
constexpr std::int64_t lines_at_first = 3;

Range lines_to_show(const Range& selected, std::int64_t count) {
    if (selected.count > 1) return {selected.start, std::min(selected.count, most_lines), 1};
    if (count <= most_lines) return {0, count, 1};
    return {std::min(selected.start, count - lines_at_first), lines_at_first, 1};
}

}  // namespace

SourcePtr lines_of(const TabModel& model, bool are_rows, const Range& lines) {
    const ViewMap& matrix = model.sheet()->map();
    const ViewMap upright = are_rows ? matrix.transposed({1, 0}) : matrix;
    return model.numbers_of(upright.slice({{0, upright.shape()[0], 1}, lines}));
}

LinesView::LinesView(Services& services, TabModel& model, Presentation& presentation)
    : LineChart(services, Role::Picture), model_(model), presentation_(presentation) {
    new CellSpeaker(this, services.background, model);
    connect(&model, &TabModel::sheet_changed, this, &LinesView::refresh);
    connect(&model, &TabModel::selection_changed, this, &LinesView::refresh);
    connect(&model.labels(), &AxisLabels::changed, this, [this] {
        shown_ = {};
        refresh();
    });
    connect(&presentation, &Presentation::changed, this, &LinesView::refresh);
    connect(this, &LineChart::picked, this, [this](std::int64_t index) {
        CellSelection selection = model_.selection();
        for (Cell* cell : {&selection.cursor, &selection.corner})
            (presentation_.lines_are_rows() ? cell->column : cell->row) = index;
        model_.select(selection);
    });
}

void LinesView::refresh() {
    if (!isVisible() || !model_.is_drawable()) return;
    const bool are_rows = presentation_.lines_are_rows();
    const Region selected = model_.selection().region();
    const Range lines = lines_to_show(selected[are_rows ? 0 : 1], model_.sheet()->map().shape()[are_rows ? 0 : 1]);
    set_marked(selected[are_rows ? 1 : 0]);
    const std::tuple wanted(model_.sheet()->id(), are_rows, lines);
    if (std::exchange(shown_, wanted) == wanted) return;
    if (!model_.has_cells()) return set_lines(nullptr, {}, "This view has no values");
    QStringList names;
    for (std::int64_t i = 0; i < lines.count && model_.plane().map().shape().ndim() == 2; ++i)
        names << model_.line_name(are_rows ? 0 : 1, lines.at(i));
    set_lines(lines_of(model_, are_rows, lines), names);
}

void LinesView::showEvent(QShowEvent* event) {
    LineChart::showEvent(event);
    refresh();
}

void LinesView::hideEvent(QHideEvent* /*event*/) {
    shown_ = {};
    stop_loading();
}

void LinesView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int across = key == Qt::Key_Down ? 1 : key == Qt::Key_Up ? -1 : 0;
    const bool are_rows = presentation_.lines_are_rows();
    const auto [cursor, corner] = model_.selection();
    const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
    Cell moved = extends ? corner : cursor;
    const std::int64_t before = are_rows ? moved.column : moved.row;
    const std::int64_t after = (are_rows ? model_.sheet()->columns() : model_.sheet()->rows()) - 1 - before;
    const std::int64_t page = std::max<std::int64_t>(frame().window.count / 10, 1);
    const std::int64_t along = key == Qt::Key_Right      ? 1
                               : key == Qt::Key_Left     ? -1
                               : key == Qt::Key_PageDown ? std::min(page, after)
                               : key == Qt::Key_PageUp   ? -std::min(page, before)
                               : key == Qt::Key_End      ? after
                               : key == Qt::Key_Home     ? -before
                                                         : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter) return emit opened();
    if (across == 0 && along == 0) return event->ignore();
    moved.row += are_rows ? across : along;
    moved.column += are_rows ? along : across;
    model_.select({extends ? cursor : moved, moved});
}

}  // namespace loupe::ui
