#pragma once

#include "core/formats/input.h"
#include "core/formats/live/session.h"
#include "core/tensor/source.h"

namespace loupe::live {

/// One of a session's "tensors".
struct Array {
    SessionPtr session;
    std::int64_t number = 0;
    /// What its errors start with.
    std::string subject;

    const Json& facts() const;
    Shape shape() const { return facts().at("shape").as_integers(); }
    /// Throws NotImplemented for one that cannot be read.
    DType dtype() const;
};

/// Asks Python for each region.
SourcePtr array_source(const Array& array);

/// Reads the array where it lies on the GPU, and through `in_python` if that GPU fails. Null if it cannot be mapped.
SourcePtr try_gpu_source(const Array& array, SourcePtr in_python, const GpuMemoryOpener& open);

}  // namespace loupe::live
