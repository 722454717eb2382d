#pragma once

#include <array>
#include <functional>
#include <span>

#include "core/formats/text_table/cells.h"
#include "core/formats/text_table/rows.h"

namespace loupe::text_table {

/// What the cells of one column are, and where each sort was first seen.
struct Tally {
    std::int64_t number_count = 0;
    std::int64_t text_count = 0;
    /// Among the numbers.
    std::int64_t percentage_count = 0;
    /// Text, a date or a truth value.
    Place first_non_number;
    /// By Mark.
    std::array<Place, 5> first_with_mark;
    /// An integer that a float64 would round.
    Place first_long_integer;
    Width width = Width::Float64;
    TimeUnit::Base unit = TimeUnit::Generic;
    /// A bit for each CellKind.
    std::uint8_t kinds = 0;
    bool has_negative = false;

    void add(std::string_view cell, Place place);

    bool has(CellKind kind) const { return (kinds >> static_cast<int>(kind) & 1) != 0; }
    Place first_with(Mark mark) const { return first_with_mark[static_cast<std::size_t>(mark)]; }
    /// Empty cells count as numbers.
    bool holds_numbers() const { return !first_non_number; }

    /// The type that holds every cell; String if no other does.
    DType dtype(bool has_decimal_comma) const;
    /// Makes this the tally of both columns' numbers.
    void merge(const Tally& other);
};

/// The text of a column's cell in the row at a place, for a message.
using CellQuoter = std::function<std::string(Place, std::size_t column)>;

/// Whether the columns of numbers have decimal commas. Throws BadFile, with the line, where they have both marks, or
/// where nothing shows whether a comma or a point sets off thousands.
bool has_decimal_comma(const Bytes& text, std::span<const Tally> columns, char separator, const CellQuoter& quote);

}  // namespace loupe::text_table
