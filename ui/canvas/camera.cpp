#include "ui/canvas/camera.h"

#include <algorithm>
#include <cmath>

namespace loupe::ui {
namespace {

constexpr double smallest_number_row_px = 16;
constexpr double largest_row_px = 72;
/// Between this and the smallest row of numbers, cells widen.
constexpr double largest_square_px = 5;
/// A sheet that fits at this size goes straight from its heat map to its numbers.
constexpr double small_sheet_px = 12;

double length_of(const ScrollAxis& axis) {
    return static_cast<double>(std::max<std::int64_t>(axis.count(), 1));
}

}  // namespace

void Camera::set_sheet_size(std::int64_t row_count, std::int64_t column_count) {
    rows.set_geometry(row_count, rows.cell_px(), rows.extent_px());
    columns.set_geometry(column_count, columns.cell_px(), columns.extent_px());
    update_axes();
}

void Camera::set_extent(QSizeF extent_px) {
    extent_px_ = extent_px.expandedTo({1, 1});
    update_axes();
}

void Camera::set_number_width(double width_px) {
    number_aspect_ = width_px / normal_row_px;
    update_axes();
}

void Camera::set_is_image(bool is_image) {
    is_image_ = is_image;
    update_axes();
}

void Camera::set_is_table(bool is_table) {
    is_table_ = is_table;
    if (is_table && !shows_numbers()) show_numbers();
}

bool Camera::shows_numbers() const {
    return !is_image_ && !fitted_ && row_px_ >= smallest_number_row_px;
}

void Camera::show_numbers() {
    fitted_ = false;
    row_px_ = normal_row_px;
    update_axes();
}

void Camera::fit() {
    fitted_ = !is_table_;
    update_axes();
}

void Camera::zoom_by(double factor, QPointF anchor_px) {
    if (fitted_ && factor <= 1) return;
    const bool small_sheet = is_table_ || (!is_image_ && fitting_px() >= small_sheet_px);
    const double smallest_px = small_sheet ? smallest_number_row_px : fitting_px();
    const double wanted_px = (fitted_ ? smallest_px : row_px_) * factor;
    fitted_ = !is_table_ && wanted_px < smallest_px;
    row_px_ = std::clamp(wanted_px, smallest_px, largest_row_px);
    const QSizeF size = cell_size();
    rows.zoom(size.height(), anchor_px.y());
    columns.zoom(size.width(), anchor_px.x());
}

QRectF Camera::rect_of(const Region& region) const {
    const auto edges = [](const ScrollAxis& axis, const Range& range) {
        const auto near = [&](std::int64_t index) {
            return std::clamp(axis.pixel_of(index), -1e4, axis.extent_px() + 1e4);
        };
        return std::pair(near(range.start), near(range.last() + std::min(range.step, axis.count() - range.last())));
    };
    const auto [top, bottom] = edges(rows, region[0]);
    const auto [left, right] = edges(columns, region[1]);
    return {QPointF(left, top), QPointF(right, bottom)};
}

double Camera::fitting_px() const {
    return std::min({extent_px_.height() / length_of(rows), extent_px_.width() / length_of(columns), largest_row_px});
}

QSizeF Camera::cell_size() const {
    if (shows_numbers()) return {row_px_ * number_aspect_, row_px_};
    const double square_px = std::max(largest_square_px, fitting_px());
    const double height = fitted_ ? fitting_px() : std::max(row_px_, fitting_px());
    if (is_image_) return {height, height};
    const double widening =
        height > square_px ? std::log(height / square_px) / std::log(smallest_number_row_px / square_px) : 0;
    // A long, thin sheet would shrink to a line, so its short side takes the whole screen.
    const auto kept = [this](const ScrollAxis& axis, double extent_px, double most_px) {
        const bool is_thin = fitting_px() * length_of(axis) < extent_px * 0.45;
        return is_thin ? std::min(extent_px / length_of(axis), most_px) : 0;
    };
    return {std::max(height * std::pow(number_aspect_, widening),
                     kept(columns, extent_px_.width(), smallest_number_row_px * number_aspect_)),
            std::max(height, kept(rows, extent_px_.height(), smallest_number_row_px))};
}

void Camera::update_axes() {
    const QSizeF size = cell_size();
    rows.set_geometry(rows.count(), size.height(), extent_px_.height());
    columns.set_geometry(columns.count(), size.width(), extent_px_.width());
}

}  // namespace loupe::ui
