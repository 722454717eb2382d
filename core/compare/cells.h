#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/tensor/source.h"

namespace loupe::compare {

/// Where one side keeps some of its elements, as far as that is known.
struct Keeping {
    /// As in scan::Part.
    std::optional<Scalar> constant;
    bool is_unwritten = false;
    /// Unless null, the elements are at these row-major positions of a source below the views and edits.
    SourcePtr source;
    Layout positions;

    /// Of the elements at `part`.
    Keeping slice(const Region& part) const;
    /// As in scan::Lender: 0 unless they lie on a GPU.
    std::int64_t device_block_bytes() const;
};

/// An ascending region in which each side is of one piece.
struct Cell {
    Region region;
    std::array<Keeping, 2> sides;

    bool is_constant() const { return sides[0].constant && sides[1].constant; }
};

/// Cuts an ascending region that is not empty into cells, in an order that is always the same. Its cost follows their
/// number, not that of the elements. They last as long as the two sources. Returns false if the visitor did.
bool for_each_cell(const Source& a, const Source& b, const Region& region,
                   const std::function<bool(const Cell&)>& visit, const std::stop_token& stop);

/// Whether an error is about the elements that were asked for, so that others may still be read.
bool is_about_elements(const Error& error);

}  // namespace loupe::compare
