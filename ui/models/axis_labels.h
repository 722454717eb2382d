#pragma once

#include <QObject>

#include <map>

#include "core/formats/container.h"
#include "ui/common/background.h"

namespace loupe::ui {

/// The names and coordinates that a file gives a tensor's axes. Coordinates are read a page at a time, when asked for.
class AxisLabels : public QObject {
    Q_OBJECT

public:
    explicit AxisLabels(Background& background) : background_(background) {}
    ~AxisLabels() override;

    void load(std::shared_ptr<const Container> container, const std::string& name, const Shape& shape);

    /// Both are empty if the file does not say.
    QString name(int axis) const;
    QString units(int axis) const;
    bool has_coordinates(int axis) const { return axis < std::ssize(axes_) && axes_[axis].coordinates; }
    /// Empty until its page has arrived.
    std::string coordinate(int axis, std::int64_t index);
    /// Of the coordinates seen so far.
    int longest_characters(int axis) const { return longest_[axis]; }

    bool is_loading() const { return listing_.has_value() || !reading_.empty(); }

signals:
    void changed();

private:
    using PageKey = std::pair<int, std::int64_t>;

    void request(const PageKey& key);

    Background& background_;
    std::vector<AxisInfo> axes_;
    std::vector<int> longest_;
    std::map<PageKey, std::vector<std::string>> pages_;
    std::optional<Job> listing_;
    std::map<PageKey, Job> reading_;
};

}  // namespace loupe::ui
