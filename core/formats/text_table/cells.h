#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/tensor/dtype.h"

namespace loupe::text_table {

enum class CellKind : std::uint8_t { Missing, Integer, Float, Complex, Bool, Date, Text };

/// What a number shows of the way that its table writes decimals.
enum class Mark : std::uint8_t {
    None,
    Point,         ///< 1.5, 1,234,567
    Comma,         ///< 1,5 and 1.234.567
    PointOrGroup,  ///< 1.234, which counts as an integer until that is settled
    CommaOrGroup,  ///< 1,234, likewise
};

/// The widest type that an integer fits exactly.
enum class Width : std::uint8_t { Float64, Int64, UInt64, None };

struct CellForm {
    CellKind kind = CellKind::Text;
    Mark mark = Mark::None;
    Width width = Width::Float64;
    /// Of a date.
    TimeUnit::Base unit = TimeUnit::Generic;
    /// Such a number is a Float, and stands for its hundredth.
    bool is_percentage = false;

    bool is_number() const { return kind >= CellKind::Integer && kind <= CellKind::Complex; }
    bool is_value() const { return kind != CellKind::Missing && kind != CellKind::Text; }
};

/// It converts nothing, so it is quick. Only a date in ISO 8601 and without a zone counts as one.
CellForm form_of(std::string_view cell);

/// A number as Python spells it: with a decimal point, and without groups or a percent sign.
std::string plain_numeral(std::string_view number, bool has_decimal_comma);

/// Writes a cell as an int64, uint64, float64, complex128, bool or datetime. False if it is none of that type.
bool store_cell(std::string_view cell, DType dtype, bool has_decimal_comma, std::byte* element);

}  // namespace loupe::text_table
