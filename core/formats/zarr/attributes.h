#pragma once

#include "core/formats/container.h"
#include "core/formats/json.h"

namespace loupe::zarr {

/// Text, a number, a bool and an even block of one of those become tensors. Anything else stays JSON.
std::vector<Attribute> attributes_of_json(const Json& object);

/// Whether JSON keeps what such values are.
bool is_json_dtype(DType dtype);
/// As nested lists. Values of any other dtype become the text that they print as.
Json json_of_values(const ConstTensorView& values);

/// The names of the axes of an array: one for each, empty where it has none; or none at all.
std::vector<std::string> axis_names(const Json& metadata, const Json& attributes, int ndim);

/// Where xarray keeps those in version 2.
constexpr std::string_view axis_names_key = "_ARRAY_DIMENSIONS";

}  // namespace loupe::zarr
