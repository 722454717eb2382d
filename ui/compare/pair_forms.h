#pragma once

#include <QWidget>

#include "ui/compare/comparison.h"

namespace loupe::ui {

/// Asks for two tensors and a view of each, starting from the pair at `position`, and makes them a pair once both open
/// with one shape. `made` then gets the name in A.
void ask_pair(QWidget& window, Background& background, Comparison& comparison, std::optional<int> position,
              const std::function<void(const std::string&)>& made);

void ask_prefixes(QWidget& window, Comparison& comparison);

}  // namespace loupe::ui
