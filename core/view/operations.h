#pragma once

#include <string>
#include <vector>

#include "core/tensor/dtype.h"

namespace loupe {

/// One field of every record.
struct Field {
    std::string name;

    friend bool operator==(const Field&, const Field&) = default;
};

/// What a view does to each element on its own.
struct Conversion {
    enum class Kind { Reinterpret, Cast, Real, Imaginary, Magnitude, Phase, Field };

    Kind kind = Kind::Cast;
    DType result;
    /// The name, for the kind Field.
    std::string field;

    /// Real, Imaginary, Magnitude or Phase of `input`, with NumPy's result dtype.
    static Conversion part_of(DType input, Kind kind);

    friend bool operator==(const Conversion&, const Conversion&) = default;
};

/// One value from all those along some axes.
struct Reduction {
    enum class Kind { Min, Max, Sum, Mean, Std };

    Kind kind = Kind::Sum;
    /// For each axis, whether it is reduced.
    std::vector<bool> along;

    static bool picks_one(Kind kind) { return kind == Kind::Min || kind == Kind::Max; }
    /// As in NumPy.
    DType result(DType input) const;

    friend bool operator==(const Reduction&, const Reduction&) = default;
};

/// Throws InvalidArgument unless `dtype` is bool or a number.
void require_numbers(DType dtype);

/// Throws InvalidArgument unless the bytes of `from` can be taken for elements of `to`.
void require_reinterpretable(DType from, DType to);

}  // namespace loupe
