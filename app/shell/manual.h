#pragma once

#include <string>

namespace loupe::app {

/// tensorloupe(1), in roff.
std::string manual_page();

}  // namespace loupe::app
