#include "core/formats/safetensors/safetensors_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "core/formats/json_quoted.h"
#include "core/formats/safetensors/safetensors_dtypes.h"
#include "core/io/byte_reader.h"
#include "core/io/copy_bytes.h"
#include "core/source/packed_source.h"
#include "core/source/write_elements.h"

namespace loupe::safetensors {
namespace {

/// `starts` gives each tensor's offset in the data.
std::string header_text(const Contents& contents, const std::vector<std::int64_t>& starts) {
    std::string text;
    for (const MetadataPair& pair : contents.metadata) {
        text += fmt::format("{}{}:{}", text.empty() ? "" : ",", json_quoted(pair.key),
                            pair.is_json ? pair.value : json_quoted(pair.value));
    }
    if (!text.empty()) text = fmt::format("\"{}\":{{{}}}", metadata_key, text);
    std::unordered_set<std::string_view> names{metadata_key};
    for (std::size_t position = 0; position < starts.size(); ++position) {
        const Item& item = contents.tensors[position].item;
        if (!names.insert(item.name).second) throw_invalid(fmt::format("the name '{}' is taken", item.name));
        text += fmt::format(R"({}{}:{{"dtype":{},"shape":[{}],"data_offsets":[{},{}]{}}})", text.empty() ? "" : ",",
                            json_quoted(item.name), json_quoted(item.code), join(item.shape.value().dims(), ","),
                            starts[position], starts[position] + item.extent.size_bytes, item.other_members);
    }
    return "{" + text + "}";
}

}  // namespace

Outgoing Outgoing::of(std::string name, SourcePtr values, DType stored) {
    Item item{.name = std::move(name),
              .code = std::string(code_of(stored)),
              .shape = values->shape(),
              .extent = {0, size_bytes_of(stored, values->shape())},
              .is_whole = true};
    return {std::move(item), std::move(values)};
}

std::string Contents::header_in_place(std::int64_t data_offset_bytes) const {
    std::vector<std::int64_t> starts;
    for (const Outgoing& tensor : tensors) starts.push_back(tensor.item.extent.offset_bytes - data_offset_bytes);
    return header_text(*this, starts);
}

void Contents::write(const FileWriter& file, Device device, Progress& progress) {
    std::vector<std::tuple<int, std::string, std::size_t>> order;
    for (const Outgoing& tensor : tensors) {
        const Item& item = tensor.item;
        order.emplace_back(-placement_rank(item.code, item.extent.size_bytes), item.name, order.size());
    }
    std::ranges::sort(order);
    std::vector<Outgoing> sorted;
    std::vector<std::int64_t> starts;
    std::int64_t data_bytes = 0;
    for (const auto& [rank, name, position] : order) {
        starts.push_back(data_bytes);
        data_bytes = checked_add(data_bytes, sorted.emplace_back(std::move(tensors[position])).item.extent.size_bytes);
    }
    tensors = std::move(sorted);

    std::string text = header_text(*this, starts);
    text.resize(static_cast<std::size_t>(divide_up(std::ssize(text), 8) * 8), ' ');
    if (std::ssize(text) > Header::longest_bytes) {
        throw Error(ErrorKind::NotImplemented, "the header would pass the 100 MB that safetensors allows");
    }
    std::string head;
    append_number<std::int64_t>(head, std::ssize(text));
    head += text;
    file.require_space(checked_add(std::ssize(head), data_bytes));
    progress.expect(data_bytes);
    file.resize(std::ssize(head) + data_bytes);
    file.write_text(0, head);

    for (std::size_t position = 0; position < tensors.size(); ++position) {
        const auto& [item, values] = tensors[position];
        const std::int64_t offset_bytes = std::ssize(head) + starts[position];
        if (item.extent.size_bytes == 0) continue;
        if (!values) {
            copy_bytes(*bytes_within(old_file, item.extent), file, offset_bytes, progress, true);
        } else if (const DType stored = dtype_of(item.code).value(); stored.item_bits() < 8) {
            write_packed(file, offset_bytes, *values, progress);
        } else {
            write_elements(*values, device, stored, file, offset_bytes, progress);
        }
    }
}

}  // namespace loupe::safetensors
