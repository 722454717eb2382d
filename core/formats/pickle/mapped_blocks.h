#pragma once

#include <functional>

#include "core/tensor/source.h"

namespace loupe::pickle {

/// Fills a row-major block in host memory with the values of an ascending region.
using BlockFiller = std::function<void(const Region& region, const TensorView& block, const std::stop_token& stop)>;

/// A source whose values are computed from those of `input` at the same places, a small block at a time.
SourcePtr make_mapped_source(SourcePtr input, DType dtype, BlockFiller fill);

/// `input` negated, conjugated or both. Only signs change, so doing it twice gives the same bits.
SourcePtr make_sign_changed(const SourcePtr& input, bool is_negated, bool is_conjugated);

}  // namespace loupe::pickle
