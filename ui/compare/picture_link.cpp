#include "ui/compare/picture_link.h"

#include <QScopedValueRollback>

#include "ui/canvas/tile_grid.h"
#include "ui/charts/line_chart.h"

namespace loupe::ui {
namespace {

using LinkedPicture = PictureLink::Picture;

void copy_position(const LinkedPicture& from, LinkedPicture& to) {
    // In the middle of a change of view, a camera may still be over the sheet before.
    const Camera& camera = from.canvas.camera();
    const Sheet& sheet = *to.model.sheet();
    if (camera.rows.count() == sheet.rows() && camera.columns.count() == sheet.columns() &&
        from.model.is_drawable() == to.model.is_drawable())
        to.canvas.look_as(from.canvas);
}

void copy_grid(const LinkedPicture& from, LinkedPicture& to) {
    if (from.tiles != nullptr && to.tiles != nullptr) to.tiles->look_as(*from.tiles);
}

void copy_selection(const LinkedPicture& from, LinkedPicture& to) {
    to.model.select(from.model.selection());
}

void copy_colors(const LinkedPicture& from, LinkedPicture& to) {
    to.coloring.choose(from.coloring.choices());
}

void copy_mode(const LinkedPicture& from, LinkedPicture& to) {
    // The mode of a canvas follows its zoom, so that comes first.
    copy_position(from, to);
    to.presentation.look_as(from.presentation);
    copy_position(from, to);
}

void copy_view(const LinkedPicture& from, LinkedPicture& to) {
    try {
        to.model.set_plane({from.model.plane().expression(), to.model.tensor().map});
    } catch (const Error&) {
        // A step such as `.view('int32')` may fit only one of two dtypes.
        to.model.set_plane({{}, to.model.tensor().map});
    }
    copy_selection(from, to);
    copy_position(from, to);
}

}  // namespace

template <class Sender, class Signal>
void PictureLink::copy_on(const Sender* sender, Signal signal, std::size_t side, Copy copy) {
    connect(sender, signal, this, [this, side, copy] {
        if (!is_linked_ || is_copying_) return;
        const QScopedValueRollback copying(is_copying_, true);
        copy(pictures_[side], pictures_[1 - side]);
    });
}

PictureLink::PictureLink(const Picture& first, const Picture& second) : pictures_{first, second} {
    for (const std::size_t side : {0U, 1U}) {
        const Picture& picture = pictures_[side];
        copy_on(&picture.model, &TabModel::plane_changed, side, copy_view);
        copy_on(&picture.model, &TabModel::selection_changed, side, copy_selection);
        copy_on(&picture.presentation, &Presentation::changed, side, copy_mode);
        copy_on(&picture.coloring, &Coloring::chosen, side, copy_colors);
        copy_on(&picture.canvas, &Canvas::moved, side, copy_position);
    }
}

void PictureLink::set_linked(bool is_linked) {
    const QScopedValueRollback copying(is_copying_, true);
    is_linked_ = is_linked;
    for (const std::size_t side : {0U, 1U}) {
        Picture& other = pictures_[1 - side];
        pictures_[side].canvas.set_twin(is_linked ? &other.canvas : nullptr);
        pictures_[side].coloring.set_twin(is_linked ? &other.coloring : nullptr);
    }
    for (const Copy copy : {copy_view, copy_mode, copy_colors, copy_grid}) {
        if (is_linked) copy(pictures_[0], pictures_[1]);
    }
    pair_lines();
}

void PictureLink::add_view(std::size_t side, QWidget* view) {
    if (auto* tiles = qobject_cast<TileGrid*>(view)) {
        pictures_[side].tiles = tiles;
        copy_on(tiles, &TileGrid::moved, side, copy_grid);
    } else if (auto* lines = qobject_cast<LineChart*>(view)) {
        pictures_[side].lines = lines;
        pair_lines();
    }
}

void PictureLink::pair_lines() {
    for (const std::size_t side : {0U, 1U}) {
        if (LineChart* lines = pictures_[side].lines) lines->set_twin(is_linked_ ? pictures_[1 - side].lines : nullptr);
    }
}

}  // namespace loupe::ui
