#pragma once

#include "core/formats/hdf5/facts.h"
#include "core/formats/hdf5/library/calls.h"

/// Changing what a file holds, as Session describes. Every call needs a Turn.
namespace loupe::hdf5 {

Id make_groups(hid_t file, const std::string& path);
Id make_dataset(hid_t file, const std::string& path, const NewDataset& dataset);
void move_link(hid_t file, const std::string& from, const std::string& to);
void retarget_link(hid_t file, const std::string& path, const std::string& target);
void remove_link(hid_t file, const std::string& path);

}  // namespace loupe::hdf5
