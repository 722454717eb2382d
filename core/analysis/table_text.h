#pragma once

#include <string>

#include "core/jobs/progress.h"
#include "core/tensor/source.h"

namespace loupe {

class Sheet;

/// A value in one line, which `Scalar::parse` reads back exactly. Text has quotes only where it needs them.
std::string cell_text(const Scalar& value);

/// A value for people to read at a glance: text as it is, and a float with at most seven digits.
std::string glance_text(const Scalar& value, std::size_t most_characters);

/// Cells as spreadsheets paste them: `cell_text`, with tabs between columns and a line break between rows.
/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string table_text(const Sheet& sheet, const Region& cells, Progress& progress);

}  // namespace loupe
