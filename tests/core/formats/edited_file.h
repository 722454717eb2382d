#pragma once

#include "core/document/step.h"
#include "core/formats/formats.h"

namespace loupe::test {

/// Sets one element through a Document, and saves it.
void save_element(const std::filesystem::path& path, const std::string& name, const Dims& index, const Scalar& value);

/// Takes the steps through a Document, and saves it.
void save_steps(const std::filesystem::path& path, const std::vector<Step>& steps);

/// Throws NotFound if there is none.
Attribute attribute_named(const Container& container, const std::string& owner, const std::string& key);

}  // namespace loupe::test
