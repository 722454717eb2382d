#include "core/formats/safetensors/safetensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/formats/python_loader.h"
#include "core/formats/safetensors/safetensors_header.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"
#include "core/source/file_source.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

using Item = SafetensorsHeader::Item;

bool overlap(platform::Extent a, platform::Extent b) {
    return std::max(a.offset_bytes, b.offset_bytes) <
           std::min(a.offset_bytes + a.size_bytes, b.offset_bytes + b.size_bytes);
}

class SafetensorsContainer final : public Container {
public:
    explicit SafetensorsContainer(std::shared_ptr<const File> file)
        : file_(std::move(file)), header_(SafetensorsHeader::read(*file_)) {
        by_name_.reserve(header_.items.size());
        for (const Item& item : header_.items) {
            // The format forbids a repeated name, but its own library takes the last entry.
            if (!by_name_.insert_or_assign(item.entry.name, &item).second) repeated_ = &item;
        }
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, file_->name() + ": a safetensors file has no groups");
        for (const Item& item : header_.items) {
            throw_if_stopped(stop);
            if (is_current(item)) found(item.entry);
        }
    }

    StoredTensor open(const std::string& name) const override {
        const Item& item = find(name);
        if (!item.entry.error.empty()) {
            throw Error(item.error_kind, fmt::format("{}: tensor '{}': {}", file_->name(), name, item.entry.error));
        }
        const Shape& shape = item.entry.shape.value();
        return {.storage_id = name,
                .storage = std::make_shared<FileSource>(file_, placement_of(item), shape, item.dtype),
                .layout = Layout::row_major(shape),
                .storage_text = "contiguous",
                .read_only_reason = why_read_only(item)};
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        if (!name.empty()) {
            find(name);
            return {};
        }
        std::vector<Attribute> result = header_.metadata;
        if (repeated_ != nullptr) {
            result.push_back({"warning", fmt::format("names occur twice, such as '{}'; the last entry of each counts",
                                                     repeated_->entry.name)});
        }
        return result;
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        const FileWriter& writer = transaction.amend(*file_);
        for (const StorageChange& change : changes.values) {
            patch_row_major(writer, placement_of(find(change.tensor_name)), *change.values, change.touches, progress);
        }
    }

private:
    static FilePlacement placement_of(const Item& item) { return {item.extent.offset_bytes, std::endian::little}; }

    bool is_current(const Item& item) const { return repeated_ == nullptr || by_name_.at(item.entry.name) == &item; }

    const Item& find(const std::string& name) const {
        const auto found = by_name_.find(name);
        if (found != by_name_.end()) return *found->second;
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'", file_->name(), name));
    }

    /// The format forbids overlaps too. They can be read, but an edit would change the other tensor unseen.
    std::string why_read_only(const Item& item) const {
        std::call_once(overlaps_once_, [this] { find_overlaps(); });
        const auto other = overlaps_.find(&item);
        return other == overlaps_.end() ? ""
                                        : fmt::format("its bytes overlap those of '{}'", other->second->entry.name);
    }

    void find_overlaps() const {
        std::vector<const Item*> by_offset;
        for (const Item& item : header_.items) {
            if (is_current(item)) by_offset.push_back(&item);
        }
        std::ranges::sort(by_offset, {}, [](const Item* item) { return item->extent.offset_bytes; });
        const auto end_of = [](const Item* item) { return item->extent.offset_bytes + item->extent.size_bytes; };
        const Item* farthest = nullptr;
        for (const Item* item : by_offset) {
            if (farthest != nullptr && overlap(farthest->extent, item->extent)) {
                overlaps_.emplace(item, farthest);
                overlaps_.emplace(farthest, item);
            }
            if (farthest == nullptr || end_of(item) > end_of(farthest)) farthest = item;
        }
    }

    std::shared_ptr<const File> file_;
    const SafetensorsHeader header_;
    std::unordered_map<std::string_view, const Item*> by_name_;
    /// One of the items whose name occurs twice, if there are any.
    const Item* repeated_ = nullptr;
    mutable std::once_flag overlaps_once_;
    mutable std::unordered_map<const Item*, const Item*> overlaps_;
};

bool is_safetensors(const Input& input) {
    const File& file = *input.file();
    if (!SafetensorsHeader::text_bytes_of(file)) return false;
    const std::string start = file.read_start(4096);
    const std::size_t first = start.find_first_not_of(" \t\r\n", SafetensorsHeader::length_field_bytes);
    return first != std::string::npos && start[first] == '{';
}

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
    if (needs_ml_dtypes(request.dtype) && request.dtype != DType::BFloat16) {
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

Format safetensors_format() {
    return {"safetensors", "safetensors", is_safetensors, open_safetensors, safetensors_in_python};
}

}  // namespace loupe
