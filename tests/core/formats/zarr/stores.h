#pragma once

#include "core/formats/container.h"
#include "tests/support/test_files.h"

namespace loupe::test {

/// Unpacks "v2" or "v3" of the fixtures into a folder of that name, or else copies its archive.
std::filesystem::path sample_store(const ScratchFolder& scratch, const std::string& name, bool is_zip = false);

/// Makes the folders on the way. In a name that ends in ".json" or has ".z", single quotes stand for double ones.
void put_key(const ScratchFolder& scratch, const std::string& key, std::string content);

/// The zarr.json of an array, without the closing brace. `codecs` is the inside of the list.
std::string array_json(std::string_view shape, std::string_view chunk, std::string_view type, std::string_view fill,
                       std::string_view codecs = "'bytes'");

/// What the arrays under "ramps" hold.
Tensor sample_ramp();

/// The dtype and the values: "int8: 1, 2".
std::string described(const Container& store, const std::string& name);

/// Throws std::out_of_range if there is none.
Attribute attribute_named(const Container& store, const std::string& owner, const std::string& name);

}  // namespace loupe::test
