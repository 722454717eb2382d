#include "core/formats/gguf/gguf.h"

#include <fmt/core.h>

#include <deque>
#include <unordered_map>

#include "core/formats/extents.h"
#include "core/formats/gguf/metadata.h"
#include "core/formats/gguf/python.h"
#include "core/formats/gguf/quantised.h"
#include "core/formats/gguf/rewrite.h"
#include "core/formats/gguf/split_name.h"
#include "core/io/io_error.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"

namespace loupe::gguf {
namespace {

constexpr std::int64_t most_parts = 4096;

/// One file of a model.
struct Part {
    std::shared_ptr<const File> file;
    Header header;
    std::map<std::size_t, std::size_t> overlaps;

    static Part read(const std::shared_ptr<const File>& file) {
        if (file->read_start(std::ssize(magic)) != magic) {
            throw Error(ErrorKind::BadFile, file->name() + ": this is not a GGUF file");
        }
        Part part{file, Header::read(*file)};
        std::vector<platform::Extent> extents;
        for (const TensorInfo& tensor : part.header.tensors) extents.push_back(tensor.data);
        part.overlaps = overlapping_extents(extents);
        return part;
    }

    std::int64_t integer(std::string_view key, std::int64_t otherwise) const {
        return header.integer(*file, key).value_or(otherwise);
    }
};

Entry entry_of(const TensorInfo& tensor) {
    Entry entry{.name = shown_name(tensor.name), .shape = tensor.shape, .error = tensor.damage};
    const TensorType* const type = tensor.type;
    if (type != nullptr && type->plain) {
        entry.dtype_name = type->plain->name();
        return entry;
    }
    entry.encoding = type != nullptr ? std::string(type->name) : fmt::format("type {}", tensor.type_id);
    if (tensor.damage.empty()) entry.encoded_bytes = tensor.data.size_bytes;
    const bool is_readable = type != nullptr && can_dequantise(*type);
    entry.dtype_name = is_readable ? DType(DType::Float32).name() : entry.encoding;
    if (!is_readable && entry.error.empty()) {
        entry.error = type != nullptr ? entry.encoding + " blocks cannot be dequantised"
                                      : "GGUF tensor " + entry.encoding + " is retired, or unknown";
    }
    return entry;
}

class GgufContainer final : public Container {
public:
    explicit GgufContainer(InputPtr input) : input_(std::move(input)) {
        Part opened = Part::read(input_->file());
        part_count_ = opened.integer("split.count", 1);
        if (part_count_ > 1) {
            gather_parts(std::move(opened));
        } else {
            parts_.push_back(std::move(opened));
        }
        for (const Part& part : parts_) {
            for (const TensorInfo& tensor : part.header.tensors) {
                if (!by_name_.try_emplace(shown_name(tensor.name), &part, &tensor).second) repeated_ = &tensor;
            }
        }
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, input_->name() + ": a GGUF file has no groups");
        for (const Part& part : parts_) {
            for (const TensorInfo& tensor : part.header.tensors) {
                throw_if_stopped(stop);
                Entry entry = entry_of(tensor);
                if (repeated_ == nullptr || find(entry.name).second == &tensor) found(std::move(entry));
            }
        }
        for (const Entry& part : absent_parts_) found(part);
    }

    StoredTensor open(const std::string& name) const override {
        const auto [part, tensor] = find(name);
        if (const std::string error = entry_of(*tensor).error; !error.empty()) {
            throw Error(tensor->damage.empty() ? ErrorKind::NotImplemented : ErrorKind::BadFile,
                        fmt::format("{}: tensor '{}': {}", part->file->name(), name, error));
        }
        const TensorType& type = *tensor->type;
        const Shape& shape = tensor->shape.value();
        StoredTensor stored;
        if (type.plain) {
            stored.storage = std::make_shared<FileSource>(part->file, placement_of(*part, *tensor), shape, *type.plain);
            stored.storage_text = "contiguous";
            const auto other = part->overlaps.find(static_cast<std::size_t>(tensor - part->header.tensors.data()));
            if (other != part->overlaps.end()) {
                stored.read_only_reason =
                    "its bytes overlap those of '" + shown_name(part->header.tensors[other->second].name) + "'";
            }
        } else {
            stored = open_quantised(bytes_within(part->file, tensor->data), type, part->header.order, shape);
            stored.storage_text =
                fmt::format("{}, blocks of {} in {} bytes", type.name, type.block_elements, type.block_bytes);
            stored.read_only_reason = fmt::format("it is quantised as {}, whose blocks share their scales", type.name);
        }
        stored.storage_id = name;
        stored.layout = Layout::row_major(shape);
        if (part->header.order == std::endian::big) stored.storage_text += ", big-endian";
        if (part_count_ > 1) stored.storage_text += ", in " + shown_name(path_text(part->file->path().filename()));
        return stored;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        if (!name.empty()) {
            find(name);
            return {};
        }
        const Part& first = parts_.front();
        std::vector<Attribute> all;
        for (const Key& key : first.header.keys) all.push_back(attribute_of(first.file, first.header.order, key));
        all.push_back({"GGUF version", std::to_string(first.header.version)});
        for (const Entry& part : absent_parts_) all.push_back({"warning", part.error});
        if (repeated_ != nullptr) all.push_back({"warning", repeated_name_text() + "; the first of each counts"});
        return all;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        if (part_count_ > 1) return "only values can be changed in a split GGUF model; merge its parts first";
        return repeated_ != nullptr ? repeated_name_text() + ", so only values can be changed"
                                    : structure_obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        if (!changes.structure.empty()) {
            const Part& only = parts_.front();
            return rewrite(*only.file, only.header, changes, transaction.rewrite(*only.file), progress);
        }
        for (const StorageChange& change : changes.values) {
            const auto [part, tensor] = find(change.tensor_name);
            patch_row_major(transaction.amend(*part->file), placement_of(*part, *tensor), *change.values,
                            change.touches, progress);
        }
    }

private:
    using Found = std::pair<const Part*, const TensorInfo*>;

    static FilePlacement placement_of(const Part& part, const TensorInfo& tensor) {
        return {tensor.data.offset_bytes, part.header.order};
    }

    void gather_parts(Part opened) {
        const std::int64_t own_index = opened.integer("split.no", 0);
        if (part_count_ > most_parts) {
            throw Error(ErrorKind::BadFile,
                        fmt::format("{}: split.count is over the limit of {}", input_->name(), most_parts));
        }
        const std::string own_name = path_text(input_->path().filename());
        const std::optional<SplitName> split = SplitName::parse(own_name);
        if (!split || own_index < 0 || own_index >= part_count_ || split->of_part(own_index) != own_name) {
            parts_.push_back(std::move(opened));
            absent_parts_.push_back(
                {.name = "other parts",
                 .error = fmt::format("the other parts are missing: to find them, this file's name must end in "
                                      "-{:05}-of-{:05}.gguf",
                                      static_cast<std::uint64_t>(own_index) + 1, part_count_)});
            return;
        }
        for (std::int64_t index = 0; index < own_index; ++index) add_part(*split, index);
        parts_.push_back(std::move(opened));
        for (std::int64_t index = own_index + 1; index < part_count_; ++index) add_part(*split, index);
    }

    void add_part(const SplitName& split, std::int64_t index) {
        const std::string file_name = split.of_part(index);
        try {
            Part part = Part::read(input_->companion(file_name)->file());
            if (part.integer("split.no", -1) != index || part.integer("split.count", 1) != part_count_) {
                throw Error(ErrorKind::BadFile, "its split.no or split.count contradicts its name");
            }
            parts_.push_back(std::move(part));
        } catch (const Error& error) {
            const std::string cause =
                error.kind() == ErrorKind::NotFound ? "is missing" : "cannot be read: " + shown_name(error.what());
            absent_parts_.push_back({.name = shown_name(file_name),
                                     .error = fmt::format("part {} of {} {}", index + 1, part_count_, cause)});
        }
    }

    Found find(const std::string& name) const {
        if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
        for (const Entry& part : absent_parts_) {
            if (part.name == name) throw Error(ErrorKind::BadFile, input_->name() + ": " + part.error);
        }
        const std::string hint = absent_parts_.empty() ? "" : ", but " + absent_parts_.front().error;
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'{}", input_->name(), name, hint));
    }

    std::string repeated_name_text() const {
        return "names occur twice, such as '" + shown_name(repeated_->name) + "'";
    }

    InputPtr input_;
    std::int64_t part_count_ = 1;
    /// Those that can be read, in their order. There is at least one.
    std::deque<Part> parts_;
    std::vector<Entry> absent_parts_;
    std::unordered_map<std::string, Found> by_name_;
    const TensorInfo* repeated_ = nullptr;
};

bool is_gguf(const Input& input) {
    // Text may start with these letters too, but a version has zero bytes.
    const std::string start = input.file()->read_start(8);
    return start.starts_with(magic) && (start.size() < 8 || start.find('\0') != std::string::npos);
}

std::unique_ptr<Container> open_gguf(InputPtr input) {
    return std::make_unique<GgufContainer>(std::move(input));
}

}  // namespace
}  // namespace loupe::gguf

namespace loupe {

Format gguf_format() {
    return {"GGUF", "gguf", gguf::is_gguf, gguf::open_gguf, gguf::load_in_python};
}

}  // namespace loupe
