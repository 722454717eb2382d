#include "core/formats/conventions/cf.h"

namespace loupe::conventions {
namespace {

/// Where HDF5 attaches a scale to the axis, that one. Otherwise the variable of its name, in the nearest group.
std::optional<Node> coordinate_variable(const Node& variable, const std::vector<Scalar>& scales, std::size_t axis,
                                        const std::string& axis_name) {
    if (axis < scales.size() && scales[axis].dtype() == DType::ragged(DType::String)) {
        if (scales[axis].item_count() == 0) return std::nullopt;
        return Node(variable.container(), scales[axis].item(0).text());
    }
    if (axis_name.empty() || axis_name.find('/') != std::string::npos || axis_name.starts_with('.'))
        return std::nullopt;
    for (Node group = variable.parent();; group = group.parent()) {
        if (Node named = group.child(axis_name); named.try_values()) return named;
        if (group.name().empty()) return std::nullopt;
    }
}

void complete_axis(AxisInfo& axis, const Node& coordinates, std::int64_t size) {
    if (axis.name.empty()) axis.name = leaf_of(coordinates.name());
    if (coordinates.text("NAME").starts_with("This is a netCDF dimension but not a netCDF variable")) {
        axis.coordinates = nullptr;
        return;
    }
    const std::optional<Meaning> meaning = cf_meaning(coordinates);
    const SourcePtr values = meaning ? meaning->open() : coordinates.try_values();
    if (!values || values->shape() != Shape{size}) return;
    axis.coordinates = values;
    const std::string units = coordinates.text("units");
    if (!units.empty()) axis.units = units;
    if (values->dtype().kind() == DType::Kind::DateTime) axis.units.clear();
}

}  // namespace

void add_cf_axes(const Node& variable, const Shape& shape, std::vector<AxisInfo>& axes) {
    const std::vector<Scalar> scales = variable.items("DIMENSION_LIST");
    const std::vector<Scalar> names = variable.items("_ARRAY_DIMENSIONS");
    const std::size_t rank = shape.dims().size();
    if (axes.empty() && scales.size() != rank && names.size() != rank) return;
    axes.resize(rank);
    for (std::size_t index = 0; index < rank; ++index) {
        AxisInfo& axis = axes[index];
        if (axis.name.empty() && names.size() == rank && names[index].dtype() == DType::String) {
            axis.name = names[index].text();
        }
        if (const std::optional<Node> coordinates = coordinate_variable(variable, scales, index, axis.name)) {
            complete_axis(axis, *coordinates, shape.dims()[index]);
        }
        if (axis.name.starts_with(non_coordinate_prefix)) axis.name.erase(0, non_coordinate_prefix.size());
    }
}

}  // namespace loupe::conventions
