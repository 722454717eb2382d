#pragma once

#include "tests/core/formats/hdf5/samples.h"

namespace loupe::test {

/// Saves into the sample's own file.
void save(const Sample& sample, const Container& container, const std::vector<StorageChange>& changes,
          const std::vector<StructureEdit>& edits = {}, bool in_place = false);

SourcePtr source_of(Tensor values);
SourcePtr text_source(const std::string& text);

/// "w" of 2×3 with the scale "x" on its second axis.
void write_with_scale(hid_t file);
/// Its name, units and coordinates.
std::string second_axis_of(const Container& container, const std::string& name);

}  // namespace loupe::test
