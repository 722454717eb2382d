#pragma once

#include <optional>
#include <string>

#include "core/formats/npy/descr.h"
#include "core/formats/pickle/graph.h"
#include "core/tensor/scalar.h"

namespace loupe::pickle {

/// What a pickled numpy.dtype stands for. Throws BadFile, without the file's name, if it is none.
Descr descr_of(Value dtype);

/// A Python bool, int or float, or one of NumPy's scalars; nothing for any other value. It may do I/O.
std::optional<Scalar> scalar_of(Value value);

/// At most the first `limit_bytes` of a string of bytes.
std::string start_of(const Graph& graph, const ByteString& string, std::int64_t limit_bytes);

}  // namespace loupe::pickle
