#pragma once

#include <span>
#include <string_view>

namespace loupe::fuzz {

/// One parser, driven as far as a user's first look would drive it.
struct Target {
    std::string_view name;
    /// Patterns under tests/data, with spaces between, of the files that it starts from.
    std::string_view seeds;
    /// Returns whether the input was accepted. It lets out anything that is thrown but an Error that tells of bad
    /// input.
    bool (*run)(std::string_view input);
    /// Whether an input stands for a folder. The folders in a zip archive are then seeds.
    bool takes_folders = false;
};

std::span<const Target> targets();

}  // namespace loupe::fuzz
