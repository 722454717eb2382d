#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loupe::app {

/// One row of printable texts.
using Cells = std::vector<std::string>;

/// `alignment` has '<' or '>' for each column. A row's last cell may stand beyond them, or in place of the rest.
std::string aligned(const std::vector<Cells>& rows, std::string_view alignment);

}  // namespace loupe::app
