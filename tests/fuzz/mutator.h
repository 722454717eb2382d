#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loupe::fuzz {

struct MutationTools {
    std::string_view target;
    /// What its parser knows: keys, keywords, names of types.
    std::vector<std::string> words;
    std::string (*change_blindly)(std::string) = nullptr;
};

/// Changes an input a little, and mostly keeps the lengths and checksums around the change right, which a blind change
/// of bytes seldom does.
std::string mutated(std::string input, std::uint32_t seed, const MutationTools& tools);

}  // namespace loupe::fuzz
