#pragma once

#include <filesystem>

#include "core/analysis/cell_statements.h"
#include "core/jobs/progress.h"

/// Both kinds of paste go by a spreadsheet's rules. One value fills the selection. More start at a selection of one
/// cell; otherwise they have its shape, or are a row or column that repeats along it. Anything else throws
/// InvalidArgument, with both shapes.
namespace loupe {

/// More than this do not pass through text.
constexpr std::int64_t most_cells_as_text = std::int64_t{1} << 22;

struct Paste {
    /// The cells that it covers.
    Region cells;
    std::vector<std::string> statements;
};

/// Of a spreadsheet's cells, or an array as NumPy or PyTorch print it.
Paste paste_text(const CellTarget& selection, std::string_view text);

/// Of cells of any sheet, converted as values and not through their text. A large block is written to `spool`, a
/// .npy file that the statement loads.
Paste paste_cells(const CellTarget& selection, const Sheet& from, const Region& cells,
                  const std::filesystem::path& spool, Progress& progress);

}  // namespace loupe
