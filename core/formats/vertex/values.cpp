#include "core/formats/vertex/values.h"

#include <fmt/core.h>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <algorithm>

#include "core/source/chunked_source.h"
#include "core/source/file_source.h"

namespace loupe::vertex {
namespace {

/// Each chunk is made into a small message of its own.
class ListStore final : public ChunkStore {
public:
    ListStore(BytesPtr file, Encoding encoding, const Node& leaf)
        : file_(std::move(file)),
          encoding_(encoding),
          name_(leaf.name),
          data_type_(leaf.data_type),
          list_(leaf.values) {}

    bool may_be_sparse() const override { return false; }

    std::vector<bool> are_written(std::span<const std::int64_t> chunks) const override {
        std::vector<bool> all(chunks.size(), true);
        return all;
    }

    void decode(std::int64_t chunk, std::span<std::byte> values) const override {
        const Tensor parsed = parse(chunk);
        std::copy_n(parsed.view().data(), parsed.view().byte_size(), values.begin());
    }

    std::int64_t decode_handles(std::int64_t chunk, const TensorView& values) const override {
        const Tensor parsed = parse(chunk);
        parsed.view().copy_to(values.slice(Region::all(parsed.shape())));
        std::int64_t size_bytes = 0;
        for (const Run& run : list_.chunks[chunk]) size_bytes += run.extent.size_bytes;
        return size_bytes;
    }

private:
    Tensor parse(std::int64_t chunk) const {
        std::string text;
        for (const auto& [extent, is_packed] : list_.chunks[chunk])
            text += (is_packed ? field_start(list_.field.number, extent.size_bytes) : "") + file_->read_text(extent);
        const std::int64_t first = chunk * list_.chunk_length();
        try {
            TensorMessage message =
                encoding_ == Encoding::Json
                    ? TensorMessage::from_json(fmt::format("{{\"{}\":[{}]}}", list_.field.json_name, text))
                    : TensorMessage::from_protobuf(text);
            return message.set_dtype(data_type_)
                .set_shape({std::min(list_.chunk_length(), list_.count - first)})
                .to_tensor();
        } catch (const Error& error) {
            throw Error(ErrorKind::BadFile,
                        fmt::format("{}: {}{}{}{}", file_->name(), name_, name_.empty() ? "" : ": ",
                                    first > 0 ? fmt::format("counting from value {}: ", first) : "", error.what()));
        }
    }

    BytesPtr file_;
    Encoding encoding_;
    std::string name_;
    TensorMessage::DataType data_type_;
    ValueList list_;
};

}  // namespace

SourcePtr leaf_values(BytesPtr file, Encoding encoding, const Node& leaf, std::shared_ptr<ChunkCache> cache) {
    const std::int64_t count = leaf.shape.num_elements();
    if (leaf.content) return std::make_shared<FileSource>(leaf.content, FilePlacement{}, Shape{count}, leaf.dtype);
    return std::make_shared<ChunkedSource>(
        BlockGrid({count}, {std::clamp<std::int64_t>(count, 1, leaf.values.chunk_length())}),
        Tensor::zeros({}, leaf.dtype).view().at({}), std::make_shared<ListStore>(std::move(file), encoding, leaf),
        std::move(cache));
}

std::string field_start(std::uint32_t number, std::int64_t size_bytes) {
    std::string bytes;
    protozero::add_varint_to_buffer(&bytes, number << 3 | 2);
    protozero::add_varint_to_buffer(&bytes, static_cast<std::uint64_t>(size_bytes));
    return bytes;
}

}  // namespace loupe::vertex
