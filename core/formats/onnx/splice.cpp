#include "core/formats/onnx/splice.h"

#include <algorithm>

#include "core/formats/extents.h"

namespace loupe::onnx {
namespace {

void sort_splices(std::vector<Splice>& splices) {
    std::ranges::stable_sort(splices, {}, [](const Splice& splice) { return splice.old.offset_bytes; });
}

/// `inside` are the splices within the message. Returns how much the lengths that it adds make the message grow.
std::int64_t mend_lengths(Wire& wire, Extent message, std::span<const Splice> inside, std::vector<Splice>& lengths) {
    const auto start_of = [](const Splice& splice) { return splice.old.offset_bytes; };
    std::int64_t added_bytes = 0;
    wire.for_each(message, [&](const Field& field) {
        if (field.type != WireType::Length) return;
        const std::span deeper(std::ranges::lower_bound(inside, field.payload.offset_bytes, {}, start_of),
                               std::ranges::lower_bound(inside, field.end_bytes(), {}, start_of));
        if (deeper.empty()) return;
        const std::int64_t from_lengths_bytes = mend_lengths(wire, field.payload, deeper, lengths);
        std::int64_t size_bytes = field.payload.size_bytes + from_lengths_bytes;
        for (const Splice& splice : deeper) size_bytes += splice.growth_bytes();
        added_bytes += from_lengths_bytes;
        if (size_bytes == field.payload.size_bytes) return;
        std::string length;
        append_varint(length, static_cast<std::uint64_t>(size_bytes));
        const Extent old{field.after_tag_bytes, field.payload.offset_bytes - field.after_tag_bytes};
        lengths.push_back(Splice::of_bytes(old, std::move(length)));
        added_bytes += lengths.back().growth_bytes();
    });
    return added_bytes;
}

}  // namespace

Splice Splice::of_bytes(Extent old, std::string bytes) {
    const std::int64_t size_bytes = std::ssize(bytes);
    return {old, size_bytes,
            [content = std::move(bytes)](const FileWriter& file, std::int64_t offset_bytes, Progress& progress) {
                file.write_text(offset_bytes, content);
                progress.advance(std::ssize(content));
            }};
}

void add_length_splices(const Bytes& file, std::vector<Splice>& splices) {
    if (splices.empty()) return;
    sort_splices(splices);
    Wire wire(file);
    std::vector<Splice> lengths;
    mend_lengths(wire, wire.whole(), splices, lengths);
    splices.insert(splices.end(), lengths.begin(), lengths.end());
    sort_splices(splices);
}

std::int64_t spliced_offset(const std::vector<Splice>& splices, std::int64_t offset_bytes) {
    std::int64_t growth_bytes = 0;
    for (const Splice& splice : splices) growth_bytes += end_of(splice.old) <= offset_bytes ? splice.growth_bytes() : 0;
    return offset_bytes + growth_bytes;
}

void write_spliced(const Bytes& file, const std::vector<Splice>& splices, const FileWriter& output,
                   Progress& progress) {
    const std::int64_t size_bytes = spliced_offset(splices, file.size_bytes());
    if (size_bytes > INT32_MAX && file.size_bytes() <= INT32_MAX) {
        throw Error(ErrorKind::NotImplemented, file.name() + ": the model would outgrow protobuf's limit of 2 GiB");
    }
    output.require_space(size_bytes);
    progress.expect(size_bytes);
    std::int64_t from_bytes = 0;
    std::int64_t to_bytes = 0;
    for (const Splice& splice : splices) {
        const Extent kept{from_bytes, splice.old.offset_bytes - from_bytes};
        copy_extent(file, kept, output, to_bytes, progress);
        splice.write(output, to_bytes + kept.size_bytes, progress);
        from_bytes = end_of(splice.old);
        to_bytes += kept.size_bytes + splice.size_bytes;
    }
    copy_extent(file, {from_bytes, file.size_bytes() - from_bytes}, output, to_bytes, progress);
}

}  // namespace loupe::onnx
