#pragma once

#include "core/formats/hdf5/facts.h"
#include "core/formats/hdf5/library/references.h"

/// Finding and describing what a file holds. Every call needs a Turn.
namespace loupe::hdf5 {

/// Follows soft links, and refuses external ones. "" is `parent` itself.
Id open_object(hid_t parent, const std::string& path);

LinkBatch read_links(hid_t group, std::int64_t first, std::int64_t count);
Link read_link(hid_t group, const std::string& name);
/// The bytes of a name that may have escapes.
std::string stored_link_name(hid_t group, const std::string& name);

/// Never throws an Error; the object holds it.
Object describe_object(hid_t parent, const std::string& path, References& references);

}  // namespace loupe::hdf5
