#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/compare/figures.h"
#include "core/compare/side.h"

namespace loupe::compare {

enum class Verdict : std::uint8_t {
    Equal,
    DTypesDiffer,  ///< But the values match, so it counts as equal.
    Differs,
    ShapesDiffer,
    OnlyInA,
    OnlyInB,
    Incomparable,  ///< As text is with numbers.
    Unreadable,    ///< In whole or in part, or through its view.
};

/// "equal", "dtypes differ", "differs", "shapes differ", "only in A", "only in B", "incomparable", "unreadable"
std::string_view to_string(Verdict verdict);

/// What became of a pair.
struct Outcome {
    /// A side through its view.
    struct Seen {
        Shape shape;
        DType dtype;
    };

    Verdict verdict = Verdict::Unreadable;
    /// For Incomparable and Unreadable. It names the file, if one is to blame.
    std::string reason;
    /// Nothing for a side that was not opened.
    std::optional<Seen> a;
    std::optional<Seen> b;
    /// If the values were compared, even in part.
    std::optional<Figures> figures;
    /// For ShapesDiffer: a `view_b` that would line B up with A, or "".
    std::string suggested_view_b;

    bool is_equal() const { return verdict == Verdict::Equal || verdict == Verdict::DTypesDiffer; }
    /// Whether it differs, but only as far as rounding to the shorter dtype explains.
    bool is_only_rounding() const { return verdict == Verdict::Differs && figures && figures->is_only_rounding; }
    /// "rounding", or else the verdict's.
    std::string_view word() const { return is_only_rounding() ? "rounding" : to_string(verdict); }
};

/// A strict weak order, worst first: unreadable, incomparable, other shapes; then mismatches, those with NaN first and
/// the rest by `worst_error`; one side only; mismatches that are only rounding; other dtypes; equal.
bool is_worse(const Outcome& one, const Outcome& other);

/// Takes the position of a pair. The calls come one at a time, on any thread, in no order.
using OutcomeSink = std::function<void(std::size_t, Outcome)>;

/// Compares every pair: small ones side by side on all threads, and large ones in turn. It announces all their
/// elements to `progress` at the start. A pair that fails is Unreadable, and the others go on.
/// Throws Cancelled, InvalidArgument for a bad tolerance, or Device where the CPU may not stand in for a GPU.
void compare_pairs(const Side& a, const Side& b, std::span<const Pair> pairs, const Settings& settings,
                   Progress& progress, const OutcomeSink& done);

}  // namespace loupe::compare
