#include "core/formats/gguf/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/formats/extents.h"
#include "core/formats/gguf/metadata.h"
#include "core/source/file_patch.h"
#include "core/source/write_elements.h"

namespace loupe::gguf {
namespace {

using EditKind = StructureEdit::Kind;

// What llama.cpp loads.
constexpr int most_loadable_axes = 4;
constexpr std::size_t longest_loadable_name_bytes = 63;

std::string name_obstacle(const std::string& name) {
    if (name.size() <= longest_loadable_name_bytes) return "";
    return fmt::format("a GGUF tensor's name has at most {} bytes", longest_loadable_name_bytes);
}

std::string tensor_obstacle(const SourcePtr& values) {
    if (!values) return "";
    if (values->ndim() > most_loadable_axes)
        return fmt::format("a GGUF tensor has at most {} axes", most_loadable_axes);
    if (tensor_type_for(values->dtype()) != nullptr) return "";
    return "GGUF has no " + values->dtype().name() + "; it holds int8 to int64, float16 to float64, and bfloat16";
}

/// Appends the pairs as the edits leave them, and returns their number.
std::uint64_t append_keys(std::string& bytes, const Bytes& file, const Header& header,
                          const std::vector<StructureEdit>& edits) {
    struct Pair {
        std::string name;
        const Key* stored = nullptr;
        SourcePtr new_values;
    };
    std::vector<Pair> pairs;
    for (const Key& key : header.keys) pairs.push_back({key.name, &key});
    for (const StructureEdit& edit : edits) {
        const auto is_meant = [&](const Pair& pair) { return shown_name(pair.name) == edit.text; };
        if (edit.kind == EditKind::RemoveAttribute) std::erase_if(pairs, is_meant);
        if (edit.kind != EditKind::SetAttribute) continue;
        if (std::ranges::none_of(pairs, is_meant)) pairs.push_back({edit.text});
        for (Pair& pair : pairs) {
            if (is_meant(pair)) pair.new_values = edit.values;
        }
    }
    for (const Pair& pair : pairs) {
        append_string(bytes, pair.name, header.order);
        if (pair.new_values) {
            std::optional<std::uint32_t> former;
            if (pair.stored != nullptr) former = item_type_of(file, header.order, *pair.stored);
            bytes += encode_value(*pair.new_values, former, header.order);
        } else {
            append_number(bytes, pair.stored->type, header.order);
            bytes += file.read_text(pair.stored->value);
        }
    }
    return pairs.size();
}

struct OutputTensor {
    PlannedTensor plan;
    /// Its extent is that in the old file, if it is copied from there.
    TensorInfo info;
    /// From the start of the data.
    std::int64_t offset_bytes = 0;
};

std::vector<OutputTensor> lay_out(const Bytes& file, const Header& header, const std::vector<StructureEdit>& edits) {
    std::vector<std::string> names;
    std::map<std::string, const TensorInfo*> by_name;
    for (const TensorInfo& tensor : header.tensors) {
        names.push_back(shown_name(tensor.name));
        by_name.emplace(names.back(), &tensor);
    }
    std::vector<OutputTensor> tensors;
    std::int64_t offset_bytes = 0;
    for (PlannedTensor& plan : plan_tensors(names, edits)) {
        TensorInfo info = plan.original_name ? *by_name.at(*plan.original_name) : TensorInfo{};
        if (plan.name != plan.original_name) info.name = plan.name;
        if (const SourcePtr& values = plan.new_values) {
            info.dims.assign(values->shape().dims().rbegin(), values->shape().dims().rend());
            info.type_id = tensor_type_for(values->dtype())->id;
            info.data.size_bytes = checked_multiply(values->shape().num_elements(), values->dtype().item_bytes());
        } else if (!info.damage.empty()) {
            throw Error(ErrorKind::BadFile, fmt::format("{}: tensor '{}' cannot be carried over, so delete it too: {}",
                                                        file.name(), plan.name, info.damage));
        }
        const std::int64_t size_bytes = info.data.size_bytes;
        tensors.push_back({std::move(plan), std::move(info), offset_bytes});
        offset_bytes = header.aligned(checked_add(offset_bytes, size_bytes));
    }
    return tensors;
}

std::string header_bytes(const Bytes& file, const Header& header, const std::vector<StructureEdit>& edits,
                         const std::vector<OutputTensor>& tensors) {
    std::string pairs;
    const std::uint64_t key_count = append_keys(pairs, file, header, edits);
    std::string bytes(magic);
    append_number(bytes, header.version, header.order);
    append_number<std::uint64_t>(bytes, tensors.size(), header.order);
    append_number(bytes, key_count, header.order);
    bytes += pairs;
    for (const OutputTensor& tensor : tensors) {
        append_string(bytes, tensor.info.name, header.order);
        append_number(bytes, static_cast<std::uint32_t>(tensor.info.dims.size()), header.order);
        for (const std::uint64_t size : tensor.info.dims) append_number(bytes, size, header.order);
        append_number(bytes, tensor.info.type_id, header.order);
        append_number(bytes, tensor.offset_bytes, header.order);
    }
    return bytes;
}

}  // namespace

std::string structure_obstacle(const StructureEdit& edit) {
    switch (edit.kind) {
        case EditKind::Rename: return name_obstacle(edit.text);
        case EditKind::Remove: return "";
        case EditKind::Replace: return tensor_obstacle(edit.values);
        case EditKind::Add:
            return name_obstacle(edit.name).empty() ? tensor_obstacle(edit.values) : name_obstacle(edit.name);
        default: break;
    }
    if (!edit.name.empty()) return "GGUF has metadata for the file, but none for a tensor";
    if (edit.text == "general.alignment" || edit.text.starts_with("split.")) {
        return edit.text + " says where the tensors lie, and cannot be changed";
    }
    if (edit.text.size() > UINT16_MAX) return "a GGUF key's name has at most 65535 bytes";
    return edit.kind == EditKind::SetAttribute && edit.values ? value_obstacle(*edit.values) : "";
}

void rewrite(const Bytes& file, const Header& header, const Changes& changes, const FileWriter& output,
             Progress& progress) {
    const std::vector<OutputTensor> tensors = lay_out(file, header, changes.structure);
    const std::string start = header_bytes(file, header, changes.structure, tensors);
    const std::int64_t data_start_bytes = header.aligned(std::ssize(start));
    const std::int64_t data_bytes =
        tensors.empty() ? 0 : header.aligned(tensors.back().offset_bytes + tensors.back().info.data.size_bytes);
    output.require_space(checked_add(data_start_bytes, data_bytes));
    output.resize(data_start_bytes + data_bytes);
    output.write_text(0, start);

    // Patching can swap bytes, and announces its own work.
    const bool swaps = header.order != std::endian::native;
    for (const OutputTensor& tensor : tensors) {
        if (!swaps || !tensor.plan.new_values) progress.expect(tensor.info.data.size_bytes);
    }
    for (const auto& [plan, info, offset_bytes] : tensors) {
        const FilePlacement placement{data_start_bytes + offset_bytes, header.order};
        if (!plan.new_values) {
            copy_extent(file, info.data, output, placement.offset_bytes, progress);
            for (const StorageChange& change : changes.values) {
                if (change.tensor_name != plan.original_name) continue;
                patch_row_major(output, placement, *change.values, change.touches, progress);
            }
        } else if (swaps) {
            const auto everything = [](const Region& /*region*/) { return true; };
            patch_row_major(output, placement, *plan.new_values, everything, progress);
        } else {
            write_elements(*plan.new_values, {}, plan.new_values->dtype(), output, placement.offset_bytes, progress);
        }
    }
}

}  // namespace loupe::gguf
