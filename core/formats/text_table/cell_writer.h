#pragma once

#include <string>
#include <vector>

#include "core/tensor/scalar.h"

namespace loupe::text_table {

/// Spells elements as cells, each after a separator. A record or a subarray takes a cell for each of its parts.
class CellWriter {
public:
    explicit CellWriter(char separator) : separator_(separator) {}

    void add(std::string& line, DType dtype, const std::byte* element) const;
    /// Quoted where it must be, and with an apostrophe before what a spreadsheet would take for a formula.
    void add_text(std::string& line, std::string_view text) const;

    /// The headers of the cells that an element takes: "position.x", "samples[2]".
    static void add_names(std::vector<std::string>& names, const std::string& name, DType dtype);

private:
    void add_quoted_if_needed(std::string& line, std::string_view text) const;

    char separator_;
};

}  // namespace loupe::text_table
