// The library's copy as a C function, so that Python can time it on the very arrays that its peers get.

#include "core/tensor/tensor_view.h"

/// From strides in elements into row-major order.
extern "C" void strided_copy(const void* from, void* to, int item_bytes, int rank, const std::int64_t* sizes,
                             const std::int64_t* strides) {
    using namespace loupe;
    const Shape shape(Dims(sizes, sizes + rank));
    const DType dtype = DType::parse("uint" + std::to_string(8 * item_bytes));
    ConstTensorView(from, Layout(shape, Dims(strides, strides + rank)), dtype).copy_to(TensorView(to, shape, dtype));
}
