#pragma once

#include "core/formats/hdf5/facts.h"
#include "core/formats/hdf5/library/references.h"

/// An object's attributes, as Session describes. Every call needs a Turn.
namespace loupe::hdf5 {

AttributeNames read_attribute_names(hid_t object);
/// Never throws an Error; the value holds it.
AttributeValue read_attribute(hid_t object, const std::string& name, std::int64_t most_bytes, References& references);

void write_attribute(hid_t object, NewAttribute attribute, const References& references);
void remove_attribute(hid_t object, const std::string& name);
/// As they are, within one file.
void copy_attributes(hid_t from, hid_t to);

}  // namespace loupe::hdf5
