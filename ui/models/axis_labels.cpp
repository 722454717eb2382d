#include "ui/models/axis_labels.h"

#include <algorithm>

#include "core/analysis/table_text.h"
#include "ui/common/text.h"

namespace loupe::ui {
namespace {

constexpr std::int64_t labels_per_page = 128;
constexpr std::size_t most_label_pages = 512;
constexpr std::size_t longest_label = 32;

std::vector<std::string> read_labels(const Source& coordinates, std::int64_t page, const std::stop_token& stop) {
    const std::int64_t start = page * labels_per_page;
    const Range indices{start, std::min(labels_per_page, coordinates.shape()[0] - start), 1};
    const Tensor values = coordinates.read(Region{indices}, stop);
    std::vector<std::string> labels;
    for (std::int64_t i = 0; i < indices.count; ++i)
        labels.push_back(glance_text(values.view().at({i}), longest_label));
    // Times lose the seconds, or the whole time of day, where none of them has any.
    const auto all_end_in = [&](std::string_view end) {
        return std::ranges::all_of(labels, [end](const std::string& label) { return label.ends_with(end); });
    };
    if (values.dtype().kind() != DType::Kind::DateTime) return labels;
    for (const std::string_view end : {".000000000", ".000000", ".000", "T00:00:00", ":00"}) {
        if (!all_end_in(end)) continue;
        for (std::string& label : labels) label.erase(label.size() - end.size());
    }
    return labels;
}

}  // namespace

AxisLabels::~AxisLabels() {
    background_.release(std::make_shared<std::vector<AxisInfo>>(std::move(axes_)));
}

void AxisLabels::load(std::shared_ptr<const Container> container, const std::string& name, const Shape& shape) {
    const auto misfits = [&](int axis) {
        return axis >= shape.ndim() || (axes_[axis].coordinates && axes_[axis].coordinates->shape()[0] != shape[axis]);
    };
    // Labels that still fit stay until their successors come.
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
        if (misfits(axis)) background_.release(std::exchange(axes_[axis].coordinates, nullptr));
    }
    const auto take = [this](std::vector<AxisInfo> axes) {
        background_.release(std::make_shared<std::vector<AxisInfo>>(std::exchange(axes_, std::move(axes))));
        longest_.assign(axes_.size(), 0);
        pages_.clear();
        reading_.clear();
        listing_.reset();
        emit changed();
    };
    listing_ = background_.run(
        Priority::Request,
        [container = std::move(container), name, shape](Progress&) {
            std::vector<AxisInfo> axes = container->axes(name);
            if (std::ssize(axes) != shape.ndim()) axes.clear();
            for (int axis = 0; axis < std::ssize(axes); ++axis) {
                SourcePtr& coordinates = axes[axis].coordinates;
                if (coordinates && coordinates->shape() != Shape{shape[axis]}) coordinates = nullptr;
            }
            return axes;
        },
        // The values are of use without their labels.
        take, [take](const Error&) { take({}); });
}

QString AxisLabels::name(int axis) const {
    return axis < std::ssize(axes_) ? text_of(axes_[axis].name) : QString();
}

QString AxisLabels::units(int axis) const {
    return axis < std::ssize(axes_) ? text_of(axes_[axis].units) : QString();
}

std::string AxisLabels::coordinate(int axis, std::int64_t index) {
    if (!has_coordinates(axis) || index >= axes_[axis].coordinates->shape()[0]) return {};
    const PageKey key(axis, index / labels_per_page);
    if (const auto page = pages_.find(key); page != pages_.end()) return page->second[index % labels_per_page];
    if (!reading_.contains(key)) request(key);
    return {};
}

void AxisLabels::request(const PageKey& key) {
    const auto take = [this, key](std::vector<std::string> labels) {
        if (pages_.size() == most_label_pages) pages_.clear();
        for (const std::string& label : labels)
            longest_[key.first] = std::max(longest_[key.first], static_cast<int>(text_of(label).size()));
        pages_[key] = std::move(labels);
        reading_.erase(key);
        emit changed();
    };
    // A fast scroll leaves requests behind. Those that are still needed are made again at the next frame.
    if (reading_.size() == most_label_pages / 4) reading_.clear();
    reading_[key] = background_.run(
        Priority::Visible,
        [coordinates = axes_[key.first].coordinates, page = key.second](Progress& progress) {
            return read_labels(*coordinates, page, progress.stop());
        },
        take, [take](const Error&) { take(std::vector<std::string>(labels_per_page, "?")); });
}

}  // namespace loupe::ui
