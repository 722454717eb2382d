#include "core/io/bytes.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/tensor/error.h"

namespace loupe {
namespace {

class BytesWithin final : public Bytes {
public:
    BytesWithin(BytesPtr whole, platform::Extent extent) : whole_(std::move(whole)), extent_(extent) {}

    const std::string& name() const override { return whole_->name(); }
    std::int64_t size_bytes() const override { return extent_.size_bytes; }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        whole_->read(extent_.offset_bytes + offset_bytes, bytes);
    }

    bool try_read_mapped(platform::Extent extent, const std::function<void(const std::byte*)>& use) const override {
        require(extent);
        return whole_->try_read_mapped({extent_.offset_bytes + extent.offset_bytes, extent.size_bytes}, use);
    }

    bool is_remote() const override { return whole_->is_remote(); }

    void prefetch(std::span<const platform::Extent> extents) const override {
        std::vector<platform::Extent> shifted(extents.begin(), extents.end());
        for (platform::Extent& extent : shifted) extent.offset_bytes += extent_.offset_bytes;
        whole_->prefetch(shifted);
    }

    bool is_cold(platform::Extent extent) const override {
        return whole_->is_cold({extent_.offset_bytes + extent.offset_bytes, extent.size_bytes});
    }

private:
    BytesPtr whole_;
    platform::Extent extent_;
};

class BytesInMemory final : public Bytes {
public:
    BytesInMemory(std::string content, std::string name) : content_(std::move(content)), name_(std::move(name)) {}

    const std::string& name() const override { return name_; }
    std::int64_t size_bytes() const override { return std::ssize(content_); }

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        require({offset_bytes, std::ssize(bytes)});
        std::copy_n(at(offset_bytes), bytes.size(), bytes.begin());
    }

    bool try_read_mapped(platform::Extent extent, const std::function<void(const std::byte*)>& use) const override {
        require(extent);
        use(at(extent.offset_bytes));
        return true;
    }

private:
    const std::byte* at(std::int64_t offset_bytes) const {
        return reinterpret_cast<const std::byte*>(content_.data()) + offset_bytes;
    }

    std::string content_;
    std::string name_;
};

}  // namespace

std::string Bytes::read_text(platform::Extent extent) const {
    require(extent);
    std::string text(static_cast<std::size_t>(extent.size_bytes), '\0');
    read(extent.offset_bytes, std::as_writable_bytes(std::span(text)));
    return text;
}

std::string Bytes::read_start(std::int64_t limit_bytes) const {
    return read_text({0, std::min(limit_bytes, size_bytes())});
}

void Bytes::require(platform::Extent extent) const {
    if (extent.offset_bytes >= 0 && extent.size_bytes >= 0 && extent.size_bytes <= size_bytes() - extent.offset_bytes) {
        return;
    }
    throw Error(ErrorKind::BadFile,
                fmt::format("{}: the file is truncated or damaged: {} bytes are needed at offset {} of {}", name(),
                            extent.size_bytes, extent.offset_bytes, size_bytes()));
}

BytesPtr bytes_within(BytesPtr whole, platform::Extent extent) {
    whole->require(extent);
    return std::make_shared<BytesWithin>(std::move(whole), extent);
}

BytesPtr bytes_in_memory(std::string content, std::string name) {
    return std::make_shared<BytesInMemory>(std::move(content), std::move(name));
}

}  // namespace loupe
