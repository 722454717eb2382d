#pragma once

#include "core/tensor/source.h"
#include "core/view/expression.h"

namespace loupe {

/// `input` in another dtype, by the rules of `Scalar::cast`: reading a value that does not fit throws InvalidArgument,
/// with its index. Sets `may_refuse` if that can happen. Throws at once if no value converts.
SourcePtr make_checked_cast(SourcePtr input, DType dtype, bool& may_refuse);

/// `base` seen through `x` and then through `expression`, with such a cast for each `astype`.
SourcePtr make_checked_view(SourcePtr base, ViewMap x, const ViewExpression& expression, bool& may_refuse);

}  // namespace loupe
