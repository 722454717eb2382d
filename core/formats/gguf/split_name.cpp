#include "core/formats/gguf/split_name.h"

#include <fmt/core.h>

namespace loupe::gguf {

std::optional<SplitName> SplitName::parse(std::string_view name) {
    constexpr std::size_t digits = 5;
    constexpr std::string_view between = "-of-";
    const std::size_t middle = name.rfind(between);
    if (middle == std::string_view::npos || middle < digits) return std::nullopt;
    const auto is_number = [&](std::size_t start) {
        const std::string_view text = name.substr(start, digits);
        return text.size() == digits && text.find_first_not_of("0123456789") == std::string_view::npos;
    };
    if (!is_number(middle - digits) || !is_number(middle + between.size())) return std::nullopt;
    if (name.find('/', middle) != std::string_view::npos) return std::nullopt;
    return SplitName{std::string(name.substr(0, middle - digits)), std::string(name.substr(middle))};
}

std::string SplitName::of_part(std::int64_t index) const {
    return fmt::format("{}{:05}{}", before, index + 1, after);
}

}  // namespace loupe::gguf
