#pragma once

#include <variant>

#include "gpu/kernels/compare.h"
#include "gpu/kernels/copy.h"
#include "gpu/kernels/pool.h"
#include "gpu/kernels/scan.h"
#include "gpu/kernels/transpose.h"
#include "gpu/kernels/transpose_planes.h"
#include "gpu/kernels/update.h"
#include "gpu/kernels/values.h"

namespace loupe::gpu {

/// One kernel with its arguments. This is the list of all that nvcc compiles.
using Launch = std::variant<Copy<1>, Copy<2>, Copy<4>, Copy<8>, Copy<16>,                         //
                            Fill<1>, Fill<2>, Fill<4>, Fill<8>, Fill<16>,                         //
                            Transpose<1, 1>, Transpose<2, 1>, Transpose<4, 1>, Transpose<8, 1>,   //
                            Transpose<16, 1>, Transpose<1, 8>, Transpose<2, 8>, Transpose<4, 4>,  //
                            TransposePlanes<1>, TransposePlanes<2>,                               //
                            TransposePlanes<4>, TransposePlanes<8>,                               //
                            Convert, FindDifference, SwapBytes, UpdateValues, ComparePairs,       //
                            Reduce<SurveyFold>, Reduce<SpreadFold>, Reduce<MatchFold>, Pool>;

static_assert(sizeof(Launch) <= 4096, "CUDA limits the arguments of a kernel to 4 KiB");

}  // namespace loupe::gpu
