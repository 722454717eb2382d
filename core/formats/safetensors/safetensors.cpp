#include "core/formats/safetensors/safetensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "core/formats/extents.h"
#include "core/formats/python_loader.h"
#include "core/formats/safetensors/safetensors_dtypes.h"
#include "core/formats/safetensors/safetensors_export.h"
#include "core/formats/safetensors/safetensors_writer.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"
#include "core/source/file_source.h"
#include "core/source/packed_source.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace safetensors {
namespace {

using EditKind = StructureEdit::Kind;

std::vector<MetadataPair> edited_metadata(std::vector<MetadataPair> metadata, const std::vector<StructureEdit>& edits) {
    for (const StructureEdit& edit : edits) {
        if (edit.kind != EditKind::SetAttribute && edit.kind != EditKind::RemoveAttribute) continue;
        const auto is_meant = [&](const MetadataPair& pair) { return pair.key == edit.text; };
        const auto place = std::ranges::find_if(metadata, is_meant) - metadata.begin();
        std::erase_if(metadata, is_meant);
        if (edit.kind == EditKind::SetAttribute) {
            metadata.insert(metadata.begin() + place, MetadataPair::of(edit.text, edit.values->read_all()));
        }
    }
    return metadata;
}

class SafetensorsContainer final : public Container {
public:
    explicit SafetensorsContainer(std::shared_ptr<const File> file)
        : file_(std::move(file)), header_(Header::read(*file_)) {
        by_name_.reserve(header_.items.size());
        for (const Item& item : header_.items) {
            // The format forbids a repeated name, but its own library takes the last entry.
            if (!by_name_.insert_or_assign(item.name, &item).second) repeated_ = &item;
        }
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, file_->name() + ": a safetensors file has no groups");
        for (const Item& item : header_.items) {
            throw_if_stopped(stop);
            if (is_current(item)) found(item.entry());
        }
    }

    StoredTensor open(const std::string& name) const override {
        const Item& item = find(name);
        if (!item.error.empty()) {
            throw Error(item.is_whole ? ErrorKind::NotImplemented : ErrorKind::BadFile,
                        fmt::format("{}: tensor '{}': {}", file_->name(), name, item.error));
        }
        const Shape& shape = item.shape.value();
        const DType dtype = dtype_of(item.code).value();
        const bool is_packed = dtype.item_bits() < 8;
        const std::int64_t offset_bytes = item.extent.size_bytes == 0 ? 0 : item.extent.offset_bytes;
        return {.storage_id = name,
                .storage = is_packed ? make_packed_source(file_, offset_bytes, shape, dtype)
                                     : std::make_shared<FileSource>(file_, FilePlacement{offset_bytes}, shape, dtype),
                .layout = Layout::row_major(shape),
                .storage_text = is_packed ? "packed, low bits first" : "contiguous",
                .read_only_reason = why_read_only(item)};
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        if (!name.empty()) {
            find(name);
            return {};
        }
        std::vector<Attribute> result;
        for (const MetadataPair& pair : header_.metadata) {
            result.emplace_back(Attribute::of_text(pair.key, pair.value)).is_json = pair.is_json;
        }
        if (repeated_ != nullptr) {
            result.push_back({"warning", fmt::format("names occur twice, such as '{}'; the last entry of each counts",
                                                     repeated_->name)});
        }
        return result;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        switch (edit.kind) {
            case EditKind::SetAttribute:
            case EditKind::RemoveAttribute:
                return edit.name.empty() ? "" : "in safetensors only the file has attributes, and a tensor has none";
            case EditKind::Remove: return "";
            default:
                if ((edit.kind == EditKind::Rename ? edit.text : edit.name) == metadata_key) {
                    return fmt::format("safetensors keeps the name {} for itself", metadata_key);
                }
                return edit.values ? why_unfit(edit.values->dtype(), edit.values->shape()) : "";
        }
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        if (changes.structure.empty()) return patch_values(changes, transaction.amend(*file_), progress);
        Contents contents = planned(changes);
        const auto moves_bytes = [](const StructureEdit& edit) {
            return edit.kind == EditKind::Add || edit.kind == EditKind::Replace || edit.kind == EditKind::Remove;
        };
        if (repeated_ == nullptr && std::ranges::none_of(changes.structure, moves_bytes)) {
            std::string text = contents.header_in_place(header_.data_offset_bytes);
            const auto room_bytes = static_cast<std::size_t>(header_.data_offset_bytes - Header::length_field_bytes);
            if (text.size() <= room_bytes) {
                text.resize(room_bytes, ' ');
                const FileWriter& writer = transaction.amend(*file_);
                writer.write_text(Header::length_field_bytes, text);
                return patch_values(changes, writer, progress);
            }
        }
        contents.write(transaction.rewrite(*file_), Device::cpu(), progress);
    }

private:
    void patch_values(const Changes& changes, const FileWriter& writer, Progress& progress) const {
        for (const StorageChange& change : changes.values) {
            const std::int64_t offset_bytes = find(change.tensor_name).extent.offset_bytes;
            if (change.values->dtype().item_bits() < 8) {
                patch_packed(writer, offset_bytes, *change.values, change.touches, progress);
            } else {
                patch_row_major(writer, {offset_bytes}, *change.values, change.touches, progress);
            }
        }
    }

    Contents planned(const Changes& changes) const {
        std::vector<std::string> names;
        for (const Item& item : header_.items) {
            if (is_current(item)) names.push_back(item.name);
        }
        std::unordered_map<std::string_view, SourcePtr> edited;
        for (const StorageChange& change : changes.values) edited[change.tensor_name] = change.values;

        Contents contents{.metadata = edited_metadata(header_.metadata, changes.structure), .old_file = file_};
        for (const PlannedTensor& tensor : plan_tensors(names, changes.structure)) {
            if (tensor.new_values) {
                contents.tensors.push_back(Outgoing::of(tensor.name, tensor.new_values, tensor.new_values->dtype()));
                continue;
            }
            const Item& item = find(tensor.original_name.value());
            if (!item.is_whole) {
                throw Error(ErrorKind::BadFile, fmt::format("{}: tensor '{}' cannot be kept, so delete it as well: {}",
                                                            file_->name(), item.name, item.error));
            }
            const auto values = edited.find(item.name);
            contents.tensors.push_back({item, values == edited.end() ? nullptr : values->second});
            contents.tensors.back().item.name = tensor.name;
        }
        return contents;
    }

    bool is_current(const Item& item) const { return repeated_ == nullptr || by_name_.at(item.name) == &item; }

    const Item& find(const std::string& name) const {
        const auto found = by_name_.find(name);
        if (found != by_name_.end()) return *found->second;
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", file_->name(), name));
    }

    /// The format forbids overlaps too. They can be read, but an edit would change the other tensor unseen.
    std::string why_read_only(const Item& item) const {
        std::call_once(overlaps_once_, [this] {
            std::vector<platform::Extent> extents;
            for (const Item& one : header_.items) extents.push_back(is_current(one) ? one.extent : platform::Extent{});
            overlaps_ = overlapping_extents(extents);
        });
        const auto other = overlaps_.find(static_cast<std::size_t>(&item - header_.items.data()));
        if (other == overlaps_.end()) return "";
        return fmt::format("its bytes overlap those of '{}'", header_.items[other->second].name);
    }

    std::shared_ptr<const File> file_;
    const Header header_;
    std::unordered_map<std::string_view, const Item*> by_name_;
    /// One of the items whose name occurs twice, if there are any.
    const Item* repeated_ = nullptr;
    mutable std::once_flag overlaps_once_;
    mutable std::map<std::size_t, std::size_t> overlaps_;
};

bool is_safetensors(const Input& input) {
    return Header::starts(*input.file());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format sets the signature.
std::unique_ptr<Container> open_safetensors(InputPtr input) {
    return std::make_unique<SafetensorsContainer>(input->file());
}

PythonLoader safetensors_in_python(const PythonRequest& request) {
    const std::string name = quoted_utf8(request.name);
    const auto opened = [&](std::string_view framework, const std::string& value) {
        return fmt::format("with safe_open({}, framework='{}') as file:\n    x = {}\n", quoted_utf8(request.path),
                           framework, value);
    };
    PythonLoader loader{{"from safetensors import safe_open"}};
    if (request.dtype == DType::Float4E2M1Fn) {
        loader.imports.insert("import torch");
        loader.lines = opened("pt", fmt::format("file.get_tensor({}).view(torch.uint8).numpy()", name)) +
                       fmt::format("x = np.stack([x & 15, x >> 4], -1).reshape({}).view('float4_e2m1fn'){}\n",
                                   request.shape.to_string(), request.index());
    } else if (request.dtype.item_bits() < 8) {
        throw Error(ErrorKind::NotImplemented, "the safetensors library cannot load " + request.dtype.name());
    } else if (needs_ml_dtypes(request.dtype) && request.dtype != DType::BFloat16) {
        // The library gives the float8 kinds to PyTorch alone, which maps the file.
        loader.imports.insert("import torch");
        loader.lines = opened("pt", fmt::format("file.get_tensor({}).view(torch.uint8).numpy().view({}){}", name,
                                                quoted_utf8(request.dtype.name()), request.index()));
    } else if (request.is_whole() || request.shape.num_elements() == 0) {
        loader.lines = opened("np", fmt::format("file.get_tensor({}){}", name, request.index()));
    } else {
        loader.lines = opened("np", fmt::format("file.get_slice({}){}", name, request.index_then_steps()));
    }
    return loader;
}

}  // namespace
}  // namespace safetensors

Format safetensors_format() {
    using namespace safetensors;
    return {"safetensors", "safetensors", is_safetensors, open_safetensors, safetensors_in_python, &exporter()};
}

}  // namespace loupe
