#pragma once

#include <map>

#include "core/formats/container.h"
#include "core/formats/hdf5/finder.h"

/// Dimension scales: datasets that give the coordinates along the axes of others.
namespace loupe::hdf5 {

constexpr const char* labels_attribute = "DIMENSION_LABELS";
/// For each axis of a dataset, references to its scales.
constexpr const char* scales_attribute = "DIMENSION_LIST";
/// For a scale, references to the datasets that have it, and the numbers of their axes.
constexpr const char* users_attribute = "REFERENCE_LIST";

/// As Container::axes. Finding the path of a scale may walk all groups.
std::vector<AxisInfo> axes_of(const Finder& finder, const Found& dataset);

/// For each axis, normal names.
using ScaleNames = std::vector<std::vector<std::string>>;
/// From the value of `scales_attribute`; empty if it is none.
ScaleNames scale_names_in(const Tensor& value);

/// Both directions of some links between datasets and scales, by name.
struct ScaleLinks {
    struct User {
        std::string dataset;
        std::int32_t axis = 0;
    };

    /// Those of a dataset, and all those of the ones that it is linked with.
    static ScaleLinks around(Session& session, const std::string& path);

    /// Leaves empty lists where it was the last.
    void forget(const std::string& path);
    /// Points the references at what has these names now. What has no name any more is passed over.
    void write(Session& session) const;

    std::map<std::string, ScaleNames> scales;
    std::map<std::string, std::vector<User>> users;
};

}  // namespace loupe::hdf5
