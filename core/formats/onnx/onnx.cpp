#include "core/formats/onnx/onnx.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>

#include "core/formats/extents.h"
#include "core/formats/onnx/facts.h"
#include "core/formats/onnx/model.h"
#include "core/formats/onnx/python.h"
#include "core/formats/onnx/recognise.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"
#include "core/source/packed_source.h"
#include "core/source/sparse_source.h"

namespace loupe::onnx {
namespace {

/// A model may have a file for each tensor. Beyond these, one is opened only when its tensor is.
constexpr std::size_t most_files_opened_at_once = 512;

const RawData* external_data_of(const TensorRecord& tensor) {
    const auto* raw = std::get_if<RawData>(&tensor.data);
    return raw != nullptr && !raw->location.empty() ? raw : nullptr;
}

class OnnxContainer final : public Container {
public:
    explicit OnnxContainer(InputPtr input) : input_(std::move(input)), model_(Model::read(*input_->file())) {
        std::set<std::string_view> locations;
        for (Model::Item& item : model_.items) {
            by_name_.emplace(item.tensor.name, &item);
            const RawData* const external = external_data_of(item.tensor);
            if (external == nullptr) continue;
            if (locations.size() < most_files_opened_at_once) locations.insert(external->location);
            if (locations.contains(external->location)) check_external(*external, item.tensor);
        }
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, input_->name() + ": an ONNX file has no groups");
        for (const Model::Item& item : model_.items) {
            throw_if_stopped(stop);
            const TensorRecord& tensor = item.tensor;
            found({.name = tensor.name,
                   .dtype_name = tensor.dtype ? tensor.dtype->name() : fmt::format("type {}", tensor.data_type),
                   .shape = tensor.shape,
                   .error = tensor.error ? abbreviated(tensor.error->what(), SIZE_MAX) : "",
                   .encoding = std::holds_alternative<SparseData>(tensor.data) ? "sparse" : ""});
        }
    }

    StoredTensor open(const std::string& name) const override {
        const TensorRecord& tensor = find(name).tensor;
        StoredTensor stored{.storage_id = name, .storage = source_of(tensor), .storage_text = "a list of values"};
        stored.layout = Layout::row_major(stored.storage->shape());
        if (std::holds_alternative<RawData>(tensor.data)) {
            stored.storage_text = stored.storage->dtype().item_bits() < 8 ? "packed" : "contiguous";
        }
        if (const RawData* const external = external_data_of(tensor)) {
            stored.storage_text += ", in " + external->location;
            stored.read_only_reason = why_read_only(tensor, *external);
        }
        if (const auto* parts = std::get_if<SparseData>(&tensor.data)) {
            stored.storage_text = "sparse";
            stored.read_only_reason = "it is sparse; edit '" + model_.items[parts->values].tensor.name + "' instead";
        }
        return stored;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        const File& file = *input_->file();
        if (name.empty() && !by_name_.contains(name)) {
            return model_.is_bare_tensor ? std::vector<Attribute>{} : model_attributes(file);
        }
        const Model::Item& item = find(name);
        std::vector<Attribute> all = tensor_attributes(file, item.tensor.message);
        if (!item.role.empty()) all.push_back({"role", std::string(item.role)});
        if (item.scope > 0) all.push_back({"subgraph", model_.path_of(item.scope)});
        return all;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        return model_.is_bare_tensor ? Container::obstacle(edit) : model_obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        const File& file = *input_->file();
        std::vector<Splice> splices;
        for (const StorageChange& change : changes.values) {
            if (const auto* list = std::get_if<ValueList>(&find(change.tensor_name).tensor.data)) {
                splice_value_list(file, *list, change.values, splices, progress.stop());
            }
        }
        splice_model_attributes(file, changes.structure, splices);
        add_length_splices(file, splices);

        const FileWriter* rewritten = nullptr;
        if (std::ranges::any_of(splices, [](const Splice& splice) { return splice.growth_bytes() != 0; })) {
            rewritten = &transaction.rewrite(file);
            write_spliced(file, splices, *rewritten, progress);
        } else {
            for (const Splice& splice : splices) progress.expect(splice.size_bytes);
            for (const Splice& splice : splices)
                splice.write(transaction.amend(file), splice.old.offset_bytes, progress);
        }
        for (const StorageChange& change : changes.values) {
            const TensorRecord& tensor = find(change.tensor_name).tensor;
            const auto* raw = std::get_if<RawData>(&tensor.data);
            if (raw == nullptr) continue;
            const bool is_own = raw->location.empty();
            if (const std::string reason = is_own ? "" : why_read_only(tensor, *raw); !reason.empty()) {
                throw Error(ErrorKind::NotImplemented, subject_of(tensor) + ": " + reason);
            }
            const FileWriter& output = is_own && rewritten != nullptr ? *rewritten : transaction.amend(*file_of(*raw));
            const std::int64_t offset_bytes =
                is_own ? spliced_offset(splices, raw->extent.offset_bytes) : raw->extent.offset_bytes;
            if (change.values->dtype().item_bits() < 8) {
                patch_packed(output, offset_bytes, *change.values, change.touches, progress);
            } else {
                patch_row_major(output, {offset_bytes}, *change.values, change.touches, progress);
            }
        }
    }

private:
    const Model::Item& find(const std::string& name) const {
        if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", input_->name(), name));
    }

    std::string subject_of(const TensorRecord& tensor) const {
        return tensor.name.empty() ? input_->name() : fmt::format("{}: tensor '{}'", input_->name(), tensor.name);
    }

    std::shared_ptr<const File> file_of(const RawData& raw) const {
        return raw.location.empty() ? input_->file() : input_->companion(raw.location)->file();
    }

    void check_external(const RawData& external, TensorRecord& tensor) const {
        try {
            if (external.extent.size_bytes == 0 || end_of(external.extent) <= file_of(external)->size_bytes()) return;
            tensor.error = Error(ErrorKind::BadFile, "its external data, '" + external.location + "', is truncated");
        } catch (const Error& error) {
            std::string_view cause = error.what();
            if (cause.starts_with(input_->name() + ": ")) cause.remove_prefix(input_->name().size() + 2);
            // NotFound would say that there is no such tensor.
            tensor.error = Error(error.kind() == ErrorKind::NotFound ? ErrorKind::BadFile : error.kind(),
                                 "its external data cannot be read: " + std::string(cause));
        }
    }

    SourcePtr source_of(const TensorRecord& tensor) const {
        if (tensor.error) throw Error(tensor.error->kind(), subject_of(tensor) + ": " + tensor.error->what());
        const Shape& shape = tensor.shape.value();
        if (const auto* raw = std::get_if<RawData>(&tensor.data)) {
            const auto file = shape.num_elements() == 0 ? input_->file() : file_of(*raw);
            return open_raw(file, raw->extent.offset_bytes, shape, tensor.dtype.value());
        }
        if (const auto* list = std::get_if<ValueList>(&tensor.data)) {
            return open_value_list(input_->file(), *list, shape, tensor.dtype.value());
        }
        const auto& parts = std::get<SparseData>(tensor.data);
        const SourcePtr indices = source_of(model_.items[parts.indices].tensor);
        const CooIndices form = indices->ndim() == 1 ? CooIndices::Positions : CooIndices::EntryByAxis;
        return coo_source(subject_of(tensor), shape, indices, form, source_of(model_.items[parts.values].tensor));
    }

    std::string why_read_only(const TensorRecord& tensor, const RawData& external) const {
        if (input_->is_external(external.location)) return "its data lies outside the model's folder";
        std::call_once(reasons_once_, [this] { find_read_only_reasons(); });
        const auto reason = read_only_reasons_.find(&tensor);
        return reason == read_only_reasons_.end() ? "" : reason->second;
    }

    void find_read_only_reasons() const {
        std::map<std::filesystem::path, std::vector<const TensorRecord*>> by_file;
        for (const Model::Item& item : model_.items) {
            if (const RawData* const external = external_data_of(item.tensor)) {
                by_file[(input_->folder() / path_from_text(external->location)).lexically_normal()].push_back(
                    &item.tensor);
            }
        }
        for (const auto& [path, tensors] : by_file) {
            std::vector<Extent> extents;
            std::string for_all =
                path == input_->path().lexically_normal() ? "its external data is the model's own file" : "";
            for (const TensorRecord* tensor : tensors) {
                extents.push_back(external_data_of(*tensor)->extent);
                if (external_data_of(*tensor)->has_checksum)
                    for_all = "the model holds a checksum of its external data";
            }
            for (const auto& [index, other] : overlapping_extents(extents)) {
                read_only_reasons_[tensors[index]] =
                    "its bytes overlap those of '" + abbreviated(tensors[other]->name, 200) + "'";
            }
            if (for_all.empty()) continue;
            for (const TensorRecord* tensor : tensors) read_only_reasons_[tensor] = for_all;
        }
    }

    InputPtr input_;
    Model model_;
    std::unordered_map<std::string_view, const Model::Item*> by_name_;
    mutable std::once_flag reasons_once_;
    mutable std::unordered_map<const TensorRecord*, std::string> read_only_reasons_;
};

bool is_onnx(const Input& input) {
    return content_of(*input.file()) != Content::Other;
}

std::unique_ptr<Container> open_onnx(InputPtr input) {
    return std::make_unique<OnnxContainer>(std::move(input));
}

}  // namespace
}  // namespace loupe::onnx

namespace loupe {

Format onnx_format() {
    return {"ONNX", "onnx pb", onnx::is_onnx, onnx::open_onnx, onnx::load_in_python};
}

}  // namespace loupe
