#include "ui/panels/axis_control.h"

#include <QKeyEvent>
#include <QMenu>
#include <QSignalBlocker>

#include "core/view/expression_parser.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

using Role = PlaneAxis::Role;

constexpr int frame_ms = 33;

/// The indices to one step of the slider, which counts in 31 bits.
std::int64_t slider_unit(std::int64_t size) {
    return size / (1 << 30) + 1;
}

}  // namespace

AxisControl::AxisControl(TabModel& model, int axis, std::function<bool()> is_shown)
    : model_(model),
      axis_(axis),
      name_(make_label({}, "muted")),
      size_(make_label()),
      coordinate_(make_label({}, "muted")),
      role_(make_button({}, "link", "Show this axis as rows or columns, or pick one index of it")) {
    set_look(this, "card");
    setObjectName(QString("axis_%1").arg(axis));
    coordinate_->setObjectName("coordinate");
    coordinate_->setFont(number_font());
    name_->setFont(interface_font(12));
    size_->setFont(number_font());
    role_->setFont(interface_font(12));
    slider_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    slider_->setMinimumWidth(64);
    play_->setFocusPolicy(Qt::TabFocus);
    set_look(box_, "compact");
    box_->setFont(number_font());
    box_->setAlignment(Qt::AlignCenter);
    box_->setAcceptDrops(false);
    box_->installEventFilter(this);

    auto* layout = make_layout<QHBoxLayout>(this, {11, 5, 5, 5}, 6);
    for (QWidget* part : std::initializer_list<QWidget*>{name_, size_, play_, slider_, box_, coordinate_, role_})
        layout->addWidget(part, part == slider_ ? 1 : 0);

    timer_.setInterval(frame_ms);
    connect(&timer_, &QTimer::timeout, this, [this, is_shown = std::move(is_shown)] {
        if (is_shown()) go_to((this->axis().index + 1) % this->axis().size);
    });
    connect(play_, &SymbolButton::clicked, this, [this] { set_playing(!timer_.isActive()); });
    connect(slider_, &QSlider::valueChanged, this, [this](int value) {
        go_to(value == slider_->maximum() ? this->axis().size - 1 : value * slider_unit(this->axis().size));
    });
    connect(box_, &QLineEdit::returnPressed, this, &AxisControl::apply_box);
    attach_menu(role_, [this](QMenu* menu) { fill_role_menu(menu); });
}

void AxisControl::show_axis() {
    const bool indexed = axis().role == Role::Index;
    const bool slides = indexed && axis().size > 1;
    show_labels();
    size_->setText(QString::number(axis().size));
    role_->setText(indexed ? "▾" : axis().role == Role::Rows ? "rows ▾" : "columns ▾");
    role_->setAccessibleName(name_->text() + (indexed                     ? " has one index"
                                              : axis().role == Role::Rows ? " runs along the rows"
                                                                          : " runs along the columns"));
    play_->setVisible(slides);
    slider_->setVisible(slides);
    setSizePolicy(slides ? QSizePolicy::Expanding : QSizePolicy::Fixed, QSizePolicy::Fixed);
    if (!slides) set_playing(false);

    const QSignalBlocker quiet(slider_);
    const std::int64_t unit = slider_unit(axis().size);
    slider_->setMaximum(static_cast<int>(std::max<std::int64_t>(axis().size - 1, 0) / unit));
    slider_->setPageStep(std::max(slider_->maximum() / 10, 1));
    slider_->setValue(static_cast<int>(axis().index / unit));
    if (!box_->hasFocus()) show_box();
}

void AxisControl::show_labels() {
    AxisLabels& labels = model_.labels();
    const auto track = model_.stack_tracks()[axis_];
    const QString name = track ? labels.name(track->axis).simplified() : QString();
    name_->setText(name.isEmpty() ? QString("axis %1").arg(axis_)
                                  : name_->fontMetrics().elidedText(name, Qt::ElideRight, 140));
    slider_->setAccessibleName(name_->text());
    const bool has_coordinate = axis().role == Role::Index && track && labels.has_coordinates(track->axis);
    coordinate_->setVisible(has_coordinate);
    if (!has_coordinate) return;
    const QString units = labels.units(track->axis).simplified().left(16);
    const QString value = text_of(labels.coordinate(track->axis, track->indices.at(axis().index)));
    // At one width, so that the slider stays under the pointer.
    coordinate_->setText(
        (value.rightJustified(labels.longest_characters(track->axis)) + " " + units).chopped(units.isEmpty() ? 1 : 0));
}

void AxisControl::show_box() {
    const bool indexed = axis().role == Role::Index;
    box_->setText(indexed ? QString::number(axis().index) : text_of(to_string(axis().slice)));
    box_->setToolTip(indexed ? "The index; Up and Down step it" : "The range, as start:stop:step");
    box_->setAccessibleName(QString(indexed ? "Index of axis %1" : "Range of axis %1").arg(axis_));
    const qsizetype characters =
        indexed ? std::max<qsizetype>(size_->text().size(), 2) : std::max<qsizetype>(box_->text().size(), 5);
    box_->setFixedWidth(box_->fontMetrics().horizontalAdvance(QString(characters, '0')) + 16);
    set_invalid(box_, false);
}

bool AxisControl::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusIn)
        QTimer::singleShot(0, box_, [this] {
            if (!box_->isModified()) box_->selectAll();
        });
    if (event->type() == QEvent::FocusOut && axis_ < std::ssize(model_.plane().axes())) show_box();
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key == Qt::Key_Escape) {
        emit finished();
    } else if ((key == Qt::Key_Up || key == Qt::Key_Down) && axis().role == Role::Index) {
        go_to(std::max<std::int64_t>(std::min(axis().index + (key == Qt::Key_Up ? 1 : -1), axis().size - 1), 0));
        show_box();
    } else {
        return false;
    }
    return true;
}

void AxisControl::hideEvent(QHideEvent* /*event*/) {
    set_playing(false);
}

bool AxisControl::change(const std::function<void(Plane&)>& change) {
    try {
        Plane plane = model_.plane();
        change(plane);
        model_.set_plane(std::move(plane));
        return true;
    } catch (const Error& error) {
        emit failed(error.what());
        return false;
    }
}

void AxisControl::go_to(std::int64_t index) {
    change([&](Plane& plane) { plane.set_index(axis_, index); });
}

void AxisControl::apply_box() {
    const bool accepted = change([this](Plane& plane) {
        const std::string text = box_->text().toStdString();
        if (axis().role != Role::Index) return plane.set_slice(axis_, parse_slice(text));
        const Dims index = parse_integers(text);
        if (index.size() != 1) throw_invalid("an axis takes one index");
        plane.set_index(axis_, index.front());
    });
    set_invalid(box_, !accepted);
    if (!accepted) return;
    show_box();
    emit finished();
}

void AxisControl::fill_role_menu(QMenu* menu) {
    for (const auto& [text, role] :
         {std::pair{"Rows", Role::Rows}, {"Columns", Role::Columns}, {"One index", Role::Index}}) {
        QAction* action = add_choice(menu, text, role == axis().role, [this, role = role] {
            change([&](Plane& plane) { plane.set_role(axis_, role); });
        });
        // A single axis always runs down the rows.
        action->setEnabled(role != Role::Columns || model_.plane().axis_of(Role::Columns) ||
                           (axis().role == Role::Index && model_.plane().axis_of(Role::Rows)));
    }
}

void AxisControl::set_playing(bool playing) {
    playing ? timer_.start() : timer_.stop();
    play_->setAccessibleName(playing ? "Pause" : "Play through this axis");
    play_->set_symbol(playing ? Symbol::Pause : Symbol::Play);
}

}  // namespace loupe::ui
