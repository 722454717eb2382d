#pragma once

#include "core/formats/formats.h"

namespace loupe::test {

/// Sets one element through a Document, and saves it.
void save_element(const std::filesystem::path& path, const std::string& name, const Dims& index, const Scalar& value);

/// Saves changes that have no obstacle.
void save_changes(const std::filesystem::path& path, const Changes& changes);

SourcePtr source_holding(Tensor values);
SourcePtr source_holding(const Scalar& value);

/// Throws NotFound if there is none.
Attribute attribute_named(const Container& container, const std::string& owner, const std::string& key);

}  // namespace loupe::test
