#pragma once

#include <span>
#include <string>

#include "core/compare/outcome.h"

namespace loupe::app {

struct ComparedPair {
    const compare::Pair* pair = nullptr;
    compare::Outcome outcome;
};

/// A line for each pair that differs, and the totals. Without `lists_equal` it is empty if none does.
std::string diff_table(std::span<const ComparedPair> rows, bool lists_equal);

void print_diff_json(std::span<const ComparedPair> rows);

}  // namespace loupe::app
