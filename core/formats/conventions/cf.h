#pragma once

#include "core/formats/conventions/node.h"

// netCDF, and the Climate and Forecast conventions that its files and xarray's Zarr stores follow.

namespace loupe::conventions {

/// What netCDF puts before the name of a variable that is named like a dimension, but is not its coordinates.
constexpr std::string_view non_coordinate_prefix = "_nc4_non_coord_";

/// Whether its attributes suggest that the file follows these.
bool suggests_cf(const Node& node);

/// Whether an attribute only serves the netCDF library.
bool is_netcdf_bookkeeping(std::string_view key);

/// Unpacked and masked values, times, or strings from characters. Nothing where the stored values mean themselves.
std::optional<Meaning> cf_meaning(const Node& variable);

/// Completes the axes that the container gives, from the variables that hold their coordinates.
void add_cf_axes(const Node& variable, const Shape& shape, std::vector<AxisInfo>& axes);

}  // namespace loupe::conventions
