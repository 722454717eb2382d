#pragma once

#include <functional>

#include "core/view/expression.h"
#include "core/view/scanner.h"

namespace loupe {

/// Reads an expression, and stops at the first token that cannot continue it.
/// `take_root` may take something that stands in place of `x`, and returns whether it did.
ViewExpression parse_expression(Scanner& scanner, const std::function<bool()>& take_root = {});

/// Reads all of `text` as integers with commas between, and perhaps brackets round them: "2, 3" or "(12, -1)".
Dims parse_integers(std::string_view text);

/// Reads all of `text` as `start:stop:step`.
Slice parse_slice(std::string_view text);

}  // namespace loupe
