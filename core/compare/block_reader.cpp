#include "core/compare/block_reader.h"

#include <algorithm>
#include <numeric>

#include "core/source/parts.h"
#include "core/view/pieces.h"

namespace loupe::compare {
namespace {

/// The same elements in the order of their numbers, which run from 0 without a gap.
Layout in_order_of(const Layout& numbers, const Layout& elements) {
    Region ascending = Region::all(numbers.shape());
    std::vector<int> axes(static_cast<std::size_t>(numbers.ndim()));
    std::iota(axes.begin(), axes.end(), 0);
    for (const int axis : axes) {
        if (numbers.strides()[axis] < 0) ascending[axis] = {ascending[axis].last(), ascending[axis].count, -1};
    }
    std::ranges::sort(axes, std::greater{}, [&](int axis) { return std::abs(numbers.strides()[axis]); });
    return elements.slice(ascending).transposed(axes);
}

}  // namespace

void BlockReader::with_values(const Region& region, const Keeping& keeping, const std::vector<int>& order,
                              bool may_be_on_device, const Use& use) {
    if (borrow(keeping, may_be_on_device, use)) return;
    const Shape shape = region.shape();
    // What handles point to would pile up in a tensor that is used again.
    if (room_.view().size() < shape.num_elements() || source_.dtype().has_handles())
        room_ = Tensor::uninitialized({shape.num_elements()}, source_.dtype());
    Dims strides(order.size());
    std::int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); stride *= shape[*axis++]) strides[*axis] = stride;
    const TensorView values = room_.view().with_layout({shape, strides});
    keeping.constant ? values.fill(*keeping.constant) : source_.read(region, values, stop_);
    use(values);
}

bool BlockReader::borrow(const Keeping& keeping, bool may_be_on_device, const Use& use) const {
    const auto* lender = keeping.source ? keeping.source->extension<scan::Lender>() : nullptr;
    if (lender == nullptr || (!may_be_on_device && lender->device_block_bytes() > 0)) return false;
    const Shape& shape = keeping.positions.shape();
    Region region;
    Layout numbers;
    for_each_piece(keeping.source->shape(), keeping.positions, Layout::row_major(shape),
                   [&](const Region& piece, const Layout& partner) {
                       region = piece;
                       numbers = partner;
                       return false;
                   });
    if (numbers.num_elements() < shape.num_elements()) return false;
    const Use use_lent = [&](const ConstTensorView& lent) {
        const Layout ordered = in_order_of(numbers, lent.layout());
        if (const std::optional<Layout> layout = ordered.reshape(shape)) return use(lent.with_layout(*layout));
        use(lent.with_layout(ordered).make_contiguous().view().reshape(shape));
    };
    return lender->lend({region, use_lent, stop_, source_.shape().num_elements()});
}

}  // namespace loupe::compare
