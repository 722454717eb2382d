#pragma once

#include "core/tensor/dtype.h"
#include "core/view/scanner.h"

namespace loupe {

/// Reads a dtype as Python spells it: `'float16'`, `'f2'`, `np.float16`, `torch.half` or `float`; also any
/// name that DType::parse takes, in quotes unless it is that of a record.
DType parse_dtype(Scanner& scanner);

}  // namespace loupe
