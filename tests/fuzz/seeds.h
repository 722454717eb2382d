#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/fuzz/targets.h"

namespace loupe::fuzz {

/// Sound inputs, made of the fixtures.
std::vector<std::string> seeds_of(const Target& target);
void write_seeds(const Target& target, const std::filesystem::path& folder);

/// The inputs that once showed a fault.
std::vector<std::filesystem::path> findings_of(const Target& target);

/// Makes the files of an input that stands for a folder. Each starts with a line "\n==> name".
void unpack_folder(std::string_view input, const std::filesystem::path& folder);

}  // namespace loupe::fuzz
