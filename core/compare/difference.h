#pragma once

#include <optional>

#include "core/jobs/progress.h"
#include "core/tensor/source.h"
#include "core/tensor/tolerance.h"

// These sources read nothing until they are read, and then only that region of each side. Scans pass over what is
// unwritten or filled on both sides. Making one does no I/O. It throws InvalidArgument if the shapes differ, or the
// dtypes do not compare; the first two also need them to compare as numbers.
namespace loupe::compare {

/// A − B: 0 where the values are equal, even if NaN or infinite, and NaN where just one is NaN.
/// It is int64 for integers of up to 32 bits, and otherwise float64, or complex or a long double if a side is.
SourcePtr make_difference(SourcePtr a, SourcePtr b);

/// |A − B| / |B| in float64, with the same zeros and NaNs, and infinite where only B is 0.
SourcePtr make_relative_error(SourcePtr a, SourcePtr b);

/// Bools, true at each mismatch.
SourcePtr make_mismatch_mask(SourcePtr a, SourcePtr b, Tolerance tolerance);

/// The nearest mismatch after `from` in row-major order, or before it. It wraps round, so `from` itself comes last.
/// Its cost follows the distance to the mismatch. It passes over what cannot be read.
std::optional<Dims> next_mismatch(SourcePtr a, SourcePtr b, Tolerance tolerance, const Dims& from, bool backward,
                                  Progress& progress);

}  // namespace loupe::compare
