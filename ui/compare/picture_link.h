#pragma once

#include <QObject>

#include <array>

#include "ui/canvas/canvas.h"

namespace loupe::ui {

class LineChart;
class TileGrid;

/// Keeps two pictures of tensors of one shape in step, whichever the user moves: the view, the selection, the mode,
/// the position and the colours.
class PictureLink : public QObject {
public:
    struct Picture {
        TabModel& model;
        Presentation& presentation;
        Coloring& coloring;
        Canvas& canvas;
        /// Null until their modes are first shown.
        LineChart* lines = nullptr;
        TileGrid* tiles = nullptr;
    };

    /// It starts out of effect, and must go before the pictures do.
    PictureLink(const Picture& first, const Picture& second);

    /// As it comes into effect, the second takes all from the first.
    void set_linked(bool is_linked);
    /// For a chart or a grid that one of the two has made.
    void add_view(std::size_t side, QWidget* view);

private:
    using Copy = void (*)(const Picture& from, Picture& to);

    /// At each such signal, copies from that side to the other.
    template <class Sender, class Signal>
    void copy_on(const Sender* sender, Signal signal, std::size_t side, Copy copy);
    void pair_lines();

    std::array<Picture, 2> pictures_;
    bool is_linked_ = false;
    bool is_copying_ = false;
};

}  // namespace loupe::ui
