#include "core/formats/onnx/splice.h"
#include "core/source/blocks.h"

namespace loupe::onnx {
namespace {

constexpr std::int64_t encoded_block_elements = 64 << 10;

std::uint64_t widened_bits(const std::byte* bytes, std::int64_t size_bytes, bool is_signed) {
    const auto load = [&]<class Unsigned>(Unsigned bits) {
        bits = load_number<Unsigned>(bytes, std::endian::native);
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::make_signed_t<Unsigned>>(bits)) : bits;
    };
    switch (size_bytes) {
        case 1: return load(std::uint8_t{});
        case 2: return load(std::uint16_t{});
        case 4: return load(std::uint32_t{});
        default: return load(std::uint64_t{});
    }
}

/// Turns elements into the values of a list, block after block.
class ListEncoder {
public:
    ListEncoder(const ValueList& list, bool is_packed) : list_(list), is_packed_(is_packed) {}

    void encode(const Source& values, const std::stop_token& stop, const std::function<void(std::string_view)>& emit) {
        const BlockGrid grid = BlockGrid::contiguous(values.shape(), encoded_block_elements);
        for (std::int64_t number = 0; number < grid.count(); ++number) {
            add_block(values.read(grid[number], stop).view());
            if (number + 1 == grid.count() && pending_bits_ > 0) add_number(pending_);
            emit(bytes_);
            bytes_.clear();
        }
    }

private:
    void add_block(const ConstTensorView& block) {
        const DType dtype = block.dtype();
        if (dtype == DType::String) {
            for (const std::string& text : block.to_vector<std::string>()) append_delimited(bytes_, list_.number, text);
            return;
        }
        const std::int64_t value_bytes = bytes_per_value(dtype);
        const std::int64_t bits = dtype.item_bits();
        const bool is_signed = dtype.kind() == DType::Kind::Signed;
        for (std::int64_t offset = 0, end = block.byte_size(); offset < end; offset += value_bytes) {
            const std::uint64_t value = widened_bits(block.data() + offset, value_bytes, is_signed);
            if (bits >= 8) {
                add_number(value);
                continue;
            }
            pending_ |= (value & ((1U << bits) - 1)) << pending_bits_;
            pending_bits_ = (pending_bits_ + bits) % 8;
            if (pending_bits_ > 0) continue;
            add_number(pending_);
            pending_ = 0;
        }
    }

    void add_number(std::uint64_t value) {
        if (!is_packed_) append_tag(bytes_, list_.number, list_.item_type);
        if (list_.item_type == WireType::Varint) append_varint(bytes_, value);
        if (list_.item_type == WireType::Fixed32) append_number(bytes_, static_cast<std::uint32_t>(value));
        if (list_.item_type == WireType::Fixed64) append_number(bytes_, value);
    }

    ValueList list_;
    bool is_packed_;
    std::string bytes_;
    /// Sub-byte elements that do not yet fill a byte.
    std::uint64_t pending_ = 0;
    std::int64_t pending_bits_ = 0;
};

}  // namespace

void splice_value_list(const Bytes& file, const ValueList& list, const SourcePtr& values, std::vector<Splice>& splices,
                       const std::stop_token& stop) {
    std::vector<Extent> places;
    bool is_packed = false;
    Wire(file).for_each(list.message, [&](const Field& field) {
        if (field.number != list.number) return;
        is_packed |= field.type == WireType::Length && list.item_type != WireType::Length;
        if (places.empty() || end_of(places.back()) != field.start_bytes) places.push_back({field.start_bytes, 0});
        places.back().size_bytes += field.whole().size_bytes;
    });
    if (places.empty()) return;

    std::int64_t size_bytes = 0;
    ListEncoder(list, is_packed).encode(*values, stop, [&](std::string_view bytes) {
        size_bytes += std::ssize(bytes);
    });
    std::string start;
    if (is_packed) {
        append_tag(start, list.number, WireType::Length);
        append_varint(start, static_cast<std::uint64_t>(size_bytes));
    }
    const auto write = [=](const FileWriter& output, std::int64_t offset_bytes, Progress& progress) {
        const auto emit = [&](std::string_view bytes) {
            output.write_text(offset_bytes, bytes);
            offset_bytes += std::ssize(bytes);
            progress.advance(std::ssize(bytes));
        };
        emit(start);
        ListEncoder(list, is_packed).encode(*values, progress.stop(), emit);
    };
    splices.push_back({places.front(), std::ssize(start) + size_bytes, write});
    for (const Extent place : std::span(places).subspan(1)) splices.push_back(Splice::of_bytes(place, ""));
}

}  // namespace loupe::onnx
