#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/formats/zarr/codecs/codecs.h"
#include "core/io/codecs/framing.h"
#include "core/tensor/tensor_view.h"

namespace loupe::zarr {

Codec transpose_codec(const Dims& order, ChunkForm& form) {
    std::vector<int> axes(form.shape.dims().size());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::ranges::is_permutation(order, axes)) Json::of_integers(order).refuse("an order of its axes");
    std::ranges::copy(order, axes.begin());
    // Handles move as plain bytes.
    const DType item = DType::raw(form.dtype().item_bytes());
    const Layout stored_order = Layout::row_major(form.shape).transposed(axes);
    form.shape = stored_order.shape();
    const auto decode = [=](InBytes from, OutBytes to) -> std::optional<std::size_t> {
        if (from.size() > to.size()) return std::nullopt;
        const ConstTensorView stored(from.data(), stored_order.shape(), item);
        if (std::ssize(from) != stored.byte_size()) codecs::throw_damaged_data("transposed");
        stored.copy_to(TensorView(to.data(), stored_order, item));
        return from.size();
    };
    const auto encode = [=](InBytes from) {
        Buffer to(from.size());
        ConstTensorView(from.data(), stored_order, item).copy_to(TensorView(to.data(), stored_order.shape(), item));
        return to;
    };
    return {.name = "transposed", .decode = decode, .encode = encode};
}

Codec length_prefix_codec(const std::string& name, ChunkForm& form) {
    if (!form.dtype().is_variable()) {
        throw Error(ErrorKind::BadFile, "the codec '" + name + "' cannot hold " + form.dtype().name());
    }
    form.size_bytes.reset();
    const auto decode = [name](InBytes from, OutBytes to, KeptBuffers& /*kept*/) {
        const auto count = codecs::take_number<std::uint32_t>(from, std::endian::little, name);
        if (count != to.size() / sizeof(ValueHandle)) codecs::throw_damaged_data(name);
        for (std::size_t start = 0; start < to.size(); start += sizeof(ValueHandle)) {
            const auto size = codecs::take_number<std::uint32_t>(from, std::endian::little, name);
            const ValueHandle handle{size == 0 ? nullptr : codecs::take_bytes(from, size, name).data(), size};
            std::memcpy(&to[start], &handle, sizeof handle);
        }
    };
    const auto encode = [](InBytes from) {
        Buffer to;
        codecs::put_number<std::uint32_t>(to, from.size() / sizeof(ValueHandle), std::endian::little);
        for (std::size_t start = 0; start < from.size(); start += sizeof(ValueHandle)) {
            const auto handle = load_number<ValueHandle>(&from[start], std::endian::native);
            codecs::put_number<std::uint32_t>(to, handle.count, std::endian::little);
            codecs::put_bytes(to, {static_cast<const std::byte*>(handle.data), static_cast<std::size_t>(handle.count)});
        }
        return to;
    };
    return {.name = name, .decode_keeping = decode, .encode = encode};
}

}  // namespace loupe::zarr
