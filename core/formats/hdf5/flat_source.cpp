#include "core/formats/hdf5/flat_source.h"

#include <algorithm>

#include "core/formats/hdf5/dataset.h"

namespace loupe::hdf5 {
namespace {

/// Parts of files, one after the other. As in the library, what a file is too short for reads as zeros.
class JoinedBytes final : public Bytes {
public:
    explicit JoinedBytes(std::string name) : name_(std::move(name)) {}

    void add(BytesPtr file, platform::Extent extent) {
        parts_.push_back({std::move(file), extent, size_bytes_});
        size_bytes_ += extent.size_bytes;
    }

    const std::string& name() const override { return name_; }
    std::int64_t size_bytes() const override { return size_bytes_; }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        while (!bytes.empty()) {
            const Part& part = *std::prev(std::ranges::upper_bound(parts_, offset_bytes, {}, &Part::start_bytes));
            const std::int64_t inside = offset_bytes - part.start_bytes;
            const std::int64_t count = std::min<std::int64_t>(std::ssize(bytes), part.extent.size_bytes - inside);
            const std::int64_t stored = std::max<std::int64_t>(part.file->size_bytes() - part.extent.offset_bytes, 0);
            const std::int64_t present = std::clamp<std::int64_t>(stored - inside, 0, count);
            if (present > 0) part.file->read(part.extent.offset_bytes + inside, bytes.first(present));
            std::fill(bytes.begin() + present, bytes.begin() + count, std::byte{0});
            bytes = bytes.subspan(count);
            offset_bytes += count;
        }
    }

private:
    struct Part {
        BytesPtr file;
        platform::Extent extent;
        std::int64_t start_bytes;
    };

    std::string name_;
    std::vector<Part> parts_;
    std::int64_t size_bytes_ = 0;
};

/// Elements as memory holds them, over the same as the file does.
class FixedUpBytes final : public Bytes {
public:
    FixedUpBytes(BytesPtr stored, ElementType type) : stored_(std::move(stored)), type_(std::move(type)) {}

    const std::string& name() const override { return stored_->name(); }
    std::int64_t size_bytes() const override { return stored_->size_bytes(); }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        const std::int64_t item_bytes = type_.dtype.value().item_bytes();
        const std::int64_t lead_bytes = offset_bytes % item_bytes;
        Buffer items(static_cast<std::size_t>(divide_up(lead_bytes + std::ssize(bytes), item_bytes) * item_bytes));
        stored_->read(offset_bytes - lead_bytes, items);
        to_memory_form(type_, items);
        std::copy_n(items.begin() + lead_bytes, bytes.size(), bytes.begin());
    }

private:
    BytesPtr stored_;
    ElementType type_;
};

BytesPtr external_bytes(const Found& dataset, std::int64_t size_bytes, std::string& warning) {
    const auto joined = std::make_shared<JoinedBytes>(dataset.file->input->name());
    for (auto [name, extent] : dataset.object.dataset.segments) {
        const std::int64_t needed_bytes = size_bytes - joined->size_bytes();
        if (extent.size_bytes < 0 || extent.size_bytes > needed_bytes) extent.size_bytes = needed_bytes;
        if (extent.size_bytes == 0) continue;
        const std::shared_ptr<const File> file = storage_file(dataset, name);
        if (extent.size_bytes > file->size_bytes() - extent.offset_bytes) {
            warning = "its external file '" + name + "' is too short, so the missing values read as zeros";
        }
        joined->add(file, extent);
    }
    if (joined->size_bytes() < size_bytes) throw Error(ErrorKind::BadFile, "its external storage is too small for it");
    return joined;
}

}  // namespace

Values flat_values(const Found& dataset) {
    const DatasetInfo& info = dataset.object.dataset;
    const Shape& shape = info.shape.value();
    const DType dtype = info.type.dtype.value();
    const std::int64_t size_bytes = checked_multiply(shape.num_elements(), dtype.item_bytes());
    Values values{nullptr, info.type.warning};
    BytesPtr bytes = dataset.file->input->file();
    if (info.storage == Storage::External) bytes = external_bytes(dataset, size_bytes, values.warning);
    std::optional<FilePlacement> placement = placement_of(info);
    if (!placement) {
        bytes = std::make_shared<FixedUpBytes>(bytes_within(bytes, {info.offset_bytes, size_bytes}), info.type);
        placement = FilePlacement{0, std::endian::native};
    }
    values.source = std::make_shared<FileSource>(bytes, *placement, shape, dtype);
    return values;
}

}  // namespace loupe::hdf5
