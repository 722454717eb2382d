#include "core/formats/hdf5/values.h"

#include <cstring>
#include <deque>
#include <set>

#include "core/formats/hdf5/helper/protocol.h"
#include "core/tensor/element.h"

namespace loupe::hdf5 {
namespace {

DType held_by_handle(DType dtype) {
    return dtype.kind() == DType::Kind::Ragged ? dtype.element() : DType::UInt8;
}

void pack_items(DType dtype, const std::byte* items, std::int64_t count, Packer& out) {
    if (!dtype.has_handles()) return out.put_raw({items, static_cast<std::size_t>(count * dtype.item_bytes())});
    if (dtype.kind() == DType::Kind::SubArray) {
        return pack_items(dtype.element(), items, count * dtype.subarray_shape().num_elements(), out);
    }
    for (; count > 0; --count, items += dtype.item_bytes()) {
        if (dtype.kind() == DType::Kind::Record) {
            for (const DType::Field& field : dtype.fields())
                pack_items(field.dtype, items + field.offset_bytes, 1, out);
            continue;
        }
        const auto handle = load_element<ValueHandle>(items);
        out.put_number(handle.count);
        pack_items(held_by_handle(dtype), static_cast<const std::byte*>(handle.data), handle.count, out);
    }
}

/// The fewest bytes that a packed item takes.
std::int64_t least_packed_bytes(DType dtype) {
    if (!dtype.has_handles()) return dtype.item_bytes();
    if (dtype.kind() == DType::Kind::SubArray) {
        return dtype.subarray_shape().num_elements() * least_packed_bytes(dtype.element());
    }
    if (dtype.kind() != DType::Kind::Record) return sizeof(std::int64_t);
    std::int64_t total_bytes = 0;
    for (const DType::Field& field : dtype.fields()) total_bytes += least_packed_bytes(field.dtype);
    return total_bytes;
}

/// The handles that it makes point into the message, or into itself.
class ItemReader {
public:
    explicit ItemReader(std::span<const std::byte> bytes) : in_(bytes) {}

    bool is_at_end() const { return in_.rest().empty(); }

    const std::byte* take(DType dtype, std::int64_t count) {
        if (count < 0 || count > std::ssize(in_.rest()) / least_packed_bytes(dtype)) throw_senseless();
        const std::int64_t size_bytes = checked_multiply(count, dtype.item_bytes());
        if (!dtype.has_handles()) return in_.take_raw(size_bytes).data();
        std::byte* const items = lists_.emplace_back(static_cast<std::size_t>(size_bytes)).data();
        fill(dtype, items, count);
        return items;
    }

private:
    void fill(DType dtype, std::byte* items, std::int64_t count) {
        if (!dtype.has_handles()) {
            const auto bytes = in_.take_raw(count * dtype.item_bytes());
            std::memcpy(items, bytes.data(), bytes.size());
            return;
        }
        if (dtype.kind() == DType::Kind::SubArray) {
            return fill(dtype.element(), items, count * dtype.subarray_shape().num_elements());
        }
        for (; count > 0; --count, items += dtype.item_bytes()) {
            if (dtype.kind() == DType::Kind::Record) {
                for (const DType::Field& field : dtype.fields()) fill(field.dtype, items + field.offset_bytes, 1);
            } else if (const std::int64_t length = in_.take_number(); length != 0) {
                store_element(items, ValueHandle{take(held_by_handle(dtype), length), length});
            }
        }
    }

    Unpacker in_;
    std::deque<Buffer> lists_;
};

}  // namespace

Buffer packed(const ConstTensorView& values) {
    Packer out;
    pack_items(values.dtype(), values.data(), values.size(), out);
    return std::move(out.bytes);
}

void unpack(std::span<const std::byte> bytes, const TensorView& values) {
    ItemReader reader(bytes);
    const std::byte* const items = reader.take(values.dtype(), values.size());
    if (!reader.is_at_end()) throw_senseless();
    if (!values.empty()) ConstTensorView(items, values.shape(), values.dtype()).copy_to(values);
}

Tensor unpacked(std::span<const std::byte> bytes, const Shape& shape, DType dtype) {
    if (shape.num_elements() > std::ssize(bytes) / least_packed_bytes(dtype)) throw_senseless();
    Tensor values = Tensor::uninitialized(shape, dtype);
    unpack(bytes, values.view());
    return values;
}

DType storable_as(DType dtype) {
    using Kind = DType::Kind;
    switch (dtype.kind()) {
        case Kind::Signed: return dtype.item_bits() < 8 ? DType::Int8 : dtype;
        case Kind::Unsigned: return dtype.item_bits() < 8 ? DType::UInt8 : dtype;
        case Kind::Float:
            // The library gives every float the Inf and NaN of IEEE 754, and E4M3 is taken for its finite kind.
            for (const DType like_ieee : {DType::Float16, DType::BFloat16, DType::Float8E5M2, DType::Float8E3M4}) {
                if (dtype == like_ieee) return dtype;
            }
            return dtype.small_float_format() ? DType::Float32 : dtype;
        case Kind::Enum: {
            std::set<std::int64_t> values;
            for (const DType::Member& member : dtype.members()) {
                if (!member.name.empty()) values.insert(member.value);
            }
            const bool fits =
                !values.empty() && values.size() == dtype.members().size() && dtype.underlying().item_bits() >= 8;
            return fits ? dtype : storable_as(dtype.underlying());
        }
        case Kind::Text: return DType::String;
        case Kind::SubArray: return DType::subarray(storable_as(dtype.element()), dtype.subarray_shape());
        case Kind::Ragged: return DType::ragged(storable_as(dtype.element()));
        case Kind::Record: {
            std::vector<DType::Field> fields = dtype.fields();
            bool is_changed = false;
            for (DType::Field& field : fields) {
                const DType own = std::exchange(field.dtype, storable_as(field.dtype));
                is_changed = is_changed || own != field.dtype;
            }
            return is_changed ? DType::record(std::move(fields)) : dtype;
        }
        default: return dtype;
    }
}

Tensor converted(const ConstTensorView& values, DType dtype) {
    Tensor result = Tensor::zeros(values.shape(), dtype);
    values.copy_to(result.view());
    return result;
}

}  // namespace loupe::hdf5
