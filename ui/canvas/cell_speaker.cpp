#include "ui/canvas/cell_speaker.h"

#include "core/analysis/tile.h"
#include "ui/common/text.h"

namespace loupe::ui {
namespace {

QString spoken_value(const Tile& cell) {
    constexpr qsizetype most_characters = 200;
    if (cell.state(0) == CellState::Unreadable) return "unreadable";
    return text_of(cell.value(0).to_string()).left(most_characters) + (cell.state(0) == CellState::Unsaved ? ", edited"
                                                                       : cell.state(0) == CellState::Unwritten
                                                                           ? ", never written"
                                                                           : "");
}

QStringList spoken_place(TabModel& model) {
    QStringList parts;
    const Dims index = model.cursor_in_view();
    for (int axis = 0; axis < std::ssize(index); ++axis) parts << model.line_name(axis, index[axis]);
    if (const FieldColumn* field = model.sheet()->field_at(model.selection().cursor.column))
        parts << text_of(field->label);
    if (model.plane().axis_of(PlaneAxis::Role::Index)) parts << "in " + text_of(model.plane().expression().to_string());
    if (const Shape selected = model.selection().region().shape(); selected.num_elements() > 1)
        parts << text_of(join(selected.dims(), " by ")) + " selected";
    return parts;
}

}  // namespace

CellSpeaker::CellSpeaker(QWidget* picture, Background& background, TabModel& model, std::function<QRect()> place)
    : Spoken(picture, Item::Cell),
      picture_(*picture),
      background_(background),
      model_(model),
      cell_place_(std::move(place)) {
    for (const auto signal : {&TabModel::selection_changed, &TabModel::sheet_changed, &TabModel::plane_changed})
        connect(&model, signal, this, &CellSpeaker::follow);
    connect(&model.labels(), &AxisLabels::changed, this, &CellSpeaker::follow);
    connect(this, &Spoken::wanted, this, &CellSpeaker::follow);
    follow();
}

void CellSpeaker::follow() {
    if (!is_wanted()) return;
    reading_ = {};
    if (!model_.has_cells()) return say("No values", picture_.rect());
    const Cell cursor = model_.selection().cursor;
    const auto tell = [this, place = spoken_place(model_)](const QString& value) {
        say((QStringList(value) + place).join(", "), cell_place_ ? cell_place_() : picture_.rect());
    };
    reading_ = background_.run(
        Priority::Request,
        [sheet = model_.sheet(), cursor](Progress& progress) {
            return spoken_value(Tile::read(*sheet, Region::element({cursor.row, cursor.column}), progress.stop()));
        },
        tell, [tell](const Error&) { tell("unreadable"); });
}

}  // namespace loupe::ui
