#include "core/formats/zarr/codecs/chain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/io/byte_reader.h"
#include "core/tensor/backend.h"

namespace loupe::zarr {
namespace {

constexpr std::size_t most_codecs = 32;

OutBytes new_kept_buffer(std::size_t size_bytes, KeptBuffers& kept) {
    std::shared_ptr<std::byte> buffer = cpu_backend().allocate(static_cast<std::int64_t>(size_bytes));
    kept.push_back(buffer);
    return {buffer.get(), size_bytes};
}

void require_stored_size(std::size_t size_bytes, std::size_t expected_bytes) {
    if (size_bytes == expected_bytes) return;
    throw Error(ErrorKind::BadFile, fmt::format("it holds {} bytes, not {}", size_bytes, expected_bytes));
}

}  // namespace

ChunkForm ChunkForm::of(const Shape& shape, const Scalar& fill_value) {
    const std::int64_t item_bytes = fill_value.dtype().item_bytes();
    if (shape.num_elements() > largest_chunk_bytes / item_bytes) return {shape, fill_value};
    return {shape, fill_value, shape.num_elements() * item_bytes};
}

void CodecChain::add(const std::function<Codec(ChunkForm&)>& make) {
    if (steps_.size() == most_codecs) throw Error(ErrorKind::BadFile, "it has more than 32 codecs");
    const std::optional<std::size_t> decoded_bytes = last_.size_bytes;
    steps_.push_back({make(last_), decoded_bytes});
    if (last_.size_bytes > std::size_t{2 * largest_chunk_bytes}) {
        throw Error(ErrorKind::NotImplemented, "its filters make a chunk larger than 4 GiB");
    }
}

std::string CodecChain::names() const {
    std::string text;
    for (const Step& step : steps_) text += ", " + step.codec.name;
    return text;
}

std::string CodecChain::lossy_name() const {
    const auto lossy =
        std::ranges::find_if(steps_, [](const Step& one) { return !one.codec.encode && !one.codec.swap; });
    return lossy == steps_.end() ? "" : lossy->codec.name;
}

bool CodecChain::is_plain() const {
    return std::ranges::all_of(steps_, [](const Step& step) { return static_cast<bool>(step.codec.swap); });
}

std::size_t CodecChain::most_bytes() const {
    if (first_.dtype().has_handles()) return std::size_t{1} << 30;
    return 2 * first_.size_bytes.value_or(0) + (std::size_t{64} << 20);
}

void CodecChain::decode(InBytes encoded, OutBytes values, KeptBuffers& kept) const {
    const std::size_t kept_before = kept.size();
    InBytes current = encoded;
    for (std::size_t i = steps_.size(); i-- > 0;) {
        const auto& [codec, size] = steps_[i];
        if (codec.verify) {
            current = codec.verify(current);
            continue;
        }
        if (!size) {
            if (!codec.decode)
                throw Error(ErrorKind::NotImplemented, codec.name + " cannot follow the codec before it");
            const auto buffer = std::make_shared<Buffer>(codecs::decode_up_to(codec.decode, current, most_bytes()));
            kept.push_back(buffer);
            current = *buffer;
            continue;
        }
        const OutBytes next = i == 0 ? values : new_kept_buffer(*size, kept);
        if (codec.swap) {
            require_stored_size(current.size(), next.size());
            std::ranges::copy(current, next.begin());
            codec.swap(next);
        } else if (codec.decode) {
            codecs::decode_exactly(codec.decode, current, next);
        } else {
            codec.decode_keeping(current, next, kept);
        }
        current = next;
    }
    require_stored_size(current.size(), values.size());
    if (current.data() != values.data()) std::ranges::copy(current, values.begin());
    if (!first_.dtype().has_handles()) kept.resize(kept_before);
}

void CodecChain::read(const Bytes& file, platform::Extent extent, OutBytes values, KeptBuffers& kept) const {
    file.require(extent);
    const auto size_bytes = static_cast<std::size_t>(extent.size_bytes);
    if (last_.size_bytes) require_stored_size(size_bytes, *last_.size_bytes);
    if (is_plain()) return read_part(file, extent.offset_bytes, values);
    if (!last_.size_bytes && size_bytes > most_bytes()) {
        throw Error(ErrorKind::BadFile, fmt::format("it has {} bytes, which is too many for its shape", size_bytes));
    }
    const OutBytes encoded = new_kept_buffer(size_bytes, kept);
    file.read(extent.offset_bytes, encoded);
    decode(encoded, values, kept);
}

void CodecChain::read_part(const Bytes& file, std::int64_t offset_bytes, OutBytes values) const {
    file.read(offset_bytes, values);
    for (const Step& step : steps_) step.codec.swap(values);
}

Buffer CodecChain::encode(InBytes values) const {
    if (steps_.empty()) return {values.begin(), values.end()};
    Buffer buffer;
    for (const Step& step : steps_) {
        buffer = step.codec.swap ? Buffer(values.begin(), values.end()) : step.codec.encode(values);
        if (step.codec.swap) step.codec.swap(buffer);
        values = buffer;
        if (!step.decoded_bytes || !first_.dtype().has_handles() || buffer.size() <= most_bytes()) continue;
        throw Error(ErrorKind::NotImplemented, "the text of one chunk would be over 1 GiB");
    }
    return buffer;
}

bool is_all_fill(InBytes values, const Scalar& fill_value) {
    const InBytes fill = fill_value.bytes();
    if (!fill_value.dtype().has_handles()) {
        // Each element equals the next.
        return std::memcmp(values.data(), fill.data(), fill.size()) == 0 &&
               std::memcmp(values.data(), values.data() + fill.size(), values.size() - fill.size()) == 0;
    }
    const auto content_of = [](const std::byte* item) {
        const auto handle = load_number<ValueHandle>(item, std::endian::native);
        return std::string_view(static_cast<const char*>(handle.data), static_cast<std::size_t>(handle.count));
    };
    for (std::size_t start = 0; start < values.size(); start += fill.size()) {
        if (content_of(&values[start]) != content_of(fill.data())) return false;
    }
    return true;
}

}  // namespace loupe::zarr
