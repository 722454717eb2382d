#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/decimal.h"
#include "core/tensor/scan_kernels.h"

namespace loupe {

/// What `find` looks for, and what a mask selects. It is independent of any dtype.
class Condition {
public:
    /// Reads `isnan(x)`, `isinf(x)`, or `x` or `abs(x)` compared with a number, and the short forms `nan`, `inf`,
    /// `-inf`, `> 6` and `3.5`. Throws InvalidArgument, with the span of the mistake.
    static Condition parse(std::string_view text);

    /// Valid NumPy: "isnan(x)", "abs(x) >= 6".
    std::string to_string(std::string_view operand = "x") const;

    /// Integers compare exactly, even with a fraction. For floats the number first rounds to `dtype`, as in NumPy.
    /// Throws InvalidArgument for a comparison that complex values lack.
    scan::Test test_for(DType dtype) const;

private:
    class Parser;
    enum class Kind : std::uint8_t { IsNan, IsInf, Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater };

    /// The keys that are at least the number, and those that are at most the number.
    struct Sides {
        std::optional<scan::Key> lowest_above;
        std::optional<scan::Key> highest_below;
    };

    Sides integer_sides(DType dtype) const;
    Sides float_sides(DType dtype) const;

    Kind kind_ = Kind::IsNan;
    bool is_absolute_ = false;
    std::string number_text_;
    /// The nearest double.
    double number_ = 0;
    /// All digits of a finite number.
    std::optional<Decimal> digits_;
};

}  // namespace loupe
