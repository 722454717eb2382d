#include "core/formats/onnx/value_list.h"

#include <fmt/core.h>

#include <vector>

#include "core/formats/onnx/tensor_proto.h"

namespace loupe::onnx {
namespace {

constexpr std::int64_t values_per_checkpoint = 1024;

struct Cursor {
    std::int64_t index = 0;
    std::int64_t offset_bytes = 0;
    /// Of the packed field that it is in.
    std::int64_t run_end_bytes = 0;

    /// The `value` of a number, or the `payload` of a string. Nothing at the end.
    std::optional<Field> next(Wire& wire, const ValueList& list) {
        while (offset_bytes >= run_end_bytes) {
            if (offset_bytes >= end_of(list.message)) return std::nullopt;
            const Field field = wire.field_at(offset_bytes, end_of(list.message));
            offset_bytes = field.end_bytes();
            if (field.number != list.number) continue;
            if (field.type == list.item_type) {
                ++index;
                return field;
            }
            if (field.type != WireType::Length) continue;
            offset_bytes = field.payload.offset_bytes;
            run_end_bytes = field.end_bytes();
        }
        ++index;
        return Field{.value = wire.number(list.item_type, offset_bytes, run_end_bytes)};
    }
};

/// A list that can be entered anywhere.
class IndexedList {
public:
    IndexedList(BytesPtr file, const ValueList& list) : file_(std::move(file)), list_(list) {
        Wire wire(*file_);
        Cursor cursor{.offset_bytes = list.message.offset_bytes};
        do {
            if (cursor.index % values_per_checkpoint == 0) checkpoints_.push_back(cursor);
        } while (cursor.next(wire, list));
        count_ = cursor.index;
    }

    const Bytes& file() const { return *file_; }
    std::int64_t count() const { return count_; }

    /// One of the `count()` values. It is fastest in ascending order, with the same cursor.
    Field at(std::int64_t index, Wire& wire, std::optional<Cursor>& cursor) const {
        const Cursor& checkpoint = checkpoints_[static_cast<std::size_t>(index / values_per_checkpoint)];
        if (!cursor || cursor->index > index || cursor->index < checkpoint.index) cursor = checkpoint;
        while (const std::optional<Field> value = cursor->next(wire, list_)) {
            if (cursor->index > index) return *value;
        }
        wire.refuse("the file changed while it was open");
    }

private:
    BytesPtr file_;
    ValueList list_;
    std::vector<Cursor> checkpoints_;
    std::int64_t count_ = 0;
};

/// Numbers, as raw_data would hold them.
class ListedBytes final : public Bytes {
public:
    ListedBytes(IndexedList list, std::int64_t value_bytes) : list_(std::move(list)), value_bytes_(value_bytes) {}

    const std::string& name() const override { return list_.file().name(); }
    std::int64_t size_bytes() const override { return list_.count() * value_bytes_; }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        Wire wire(list_.file());
        std::optional<Cursor> cursor;
        std::int64_t first_byte = offset_bytes % value_bytes_;
        auto next = bytes.begin();
        for (std::int64_t index = offset_bytes / value_bytes_; next != bytes.end(); ++index, first_byte = 0) {
            const std::uint64_t value = list_.at(index, wire, cursor).value;
            for (std::int64_t byte = first_byte; byte < value_bytes_ && next != bytes.end(); ++byte) {
                *next++ = static_cast<std::byte>(value >> 8 * byte);
            }
        }
    }

private:
    IndexedList list_;
    std::int64_t value_bytes_;
};

class ListedStrings final : public Source {
public:
    ListedStrings(IndexedList list, const Shape& shape) : list_(std::move(list)), layout_(Layout::row_major(shape)) {}

    const Shape& shape() const override { return layout_.shape(); }
    DType dtype() const override { return DType::String; }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        const Layout positions = layout_.slice(region);
        Wire wire(list_.file());
        std::optional<Cursor> cursor;
        std::vector<std::string> strings;
        for (std::int64_t item = 0; item < positions.num_elements(); ++item) {
            throw_if_stopped(stop);
            const std::int64_t position = positions.position_of(positions.shape().unravel(item));
            strings.push_back(wire.bytes(list_.at(position, wire, cursor).payload));
        }
        Tensor::from_data_and_shape(strings, positions.shape()).view().copy_to(destination);
    }

    IndexedList list_;
    Layout layout_;
};

}  // namespace

std::int64_t bytes_per_value(DType dtype) {
    return dtype.component().item_bytes();
}

std::int64_t count_values(Wire& wire, const ValueList& list) {
    Cursor cursor{.offset_bytes = list.message.offset_bytes};
    while (cursor.next(wire, list)) {
    }
    return cursor.index;
}

SourcePtr open_value_list(const BytesPtr& file, const ValueList& list, const Shape& shape, DType dtype) {
    IndexedList indexed(file, list);
    const bool is_text = dtype == DType::String;
    const std::int64_t needed = is_text ? shape.num_elements() : raw_size_bytes(shape, dtype) / bytes_per_value(dtype);
    if (indexed.count() != needed) {
        throw Error(ErrorKind::BadFile, fmt::format("{}: a tensor of {} {} needs {} values, but has {}", file->name(),
                                                    dtype.name(), shape.to_string(), needed, indexed.count()));
    }
    if (is_text) return std::make_shared<ListedStrings>(std::move(indexed), shape);
    return open_raw(std::make_shared<ListedBytes>(std::move(indexed), bytes_per_value(dtype)), 0, shape, dtype);
}

}  // namespace loupe::onnx
