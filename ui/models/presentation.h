#pragma once

#include <QObject>

#include "ui/models/tab_model.h"

namespace loupe::ui {

enum class Mode { Values, HeatMap, Image, Lines, Tiles };

/// By the names of `--mode`.
std::optional<Mode> mode_named(std::string_view name);
const char* name_of(Mode mode);

/// One sheet, or those of red, green, blue and perhaps alpha.
using Channels = std::vector<std::shared_ptr<const Sheet>>;
/// Of `plane`, at the moment of `sheet`.
Channels channels_of(const Sheet& sheet, Plane plane, std::optional<int> channel_axis);

/// Which kind of picture a tab shows, and what that picture does with the indexed axes.
class Presentation : public QObject {
    Q_OBJECT

public:
    explicit Presentation(TabModel& model);

    /// The mode that tells the most about this view at first sight.
    Mode suited_mode() const;
    Mode mode() const { return mode_; }
    /// An image whose channels come last gets other rows and columns.
    void set_mode(Mode mode);
    /// Takes the choices of a tab with the same view.
    void look_as(const Presentation& other);

    /// The indexed axis that holds red, green and blue. Nothing for grey, and in modes without colour channels.
    std::optional<int> channel_axis() const;
    /// Those with 3 or 4 indices, of a stack with two more axes.
    std::vector<int> possible_channel_axes() const;
    void set_channel_axis(std::optional<int> axis);

    /// The one or two indexed axes that Tiles spreads out; none if there is no such axis.
    std::vector<int> tile_axes() const;
    std::vector<int> possible_tile_axes() const;
    void set_tile_axes(std::vector<int> axes);

    /// The part of `Plane::all_slices()` that the picture covers, if that is more than the plane.
    std::optional<Region> covered_slices() const;
    /// The view that the picture shows, with all its channels and tiles.
    ViewExpression shown_view() const;

    /// Whether each line is a row, or else a column. At first, lines run along the longer side.
    bool lines_are_rows() const;
    void set_lines_are_rows(bool rows);

signals:
    void changed();

private:
    /// The indexed axes that the picture shows whole.
    std::vector<int> spread_axes() const;
    std::optional<int> guessed_channel_axis() const;
    std::optional<int> wanted_channel_axis() const;
    void free_channel_axis();
    loupe::Shape stack_shape() const;

    /// What the user chose for a stack of `shape`.
    struct Choices {
        loupe::Shape shape;
        bool has_chosen_channels = false;
        std::optional<int> channel_axis;
        std::vector<int> tile_axes;
        std::optional<bool> lines_are_rows;
    };
    /// Those for the present stack. The model's signals come in any order, so nothing here is cached.
    Choices choices() const;
    Choices& own_choices() { return choices_ = choices(); }

    TabModel& model_;
    Mode mode_ = Mode::Values;
    Choices choices_;
};

}  // namespace loupe::ui
