#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <string>
#include <utility>

#include "core/io/bytes.h"

namespace loupe::test {

/// Counts what is read of it. It cannot be mapped.
class WatchedBytes final : public Bytes {
public:
    explicit WatchedBytes(std::string content, std::string name = "watched")
        : bytes_(bytes_in_memory(std::move(content), std::move(name))) {}

    const std::string& name() const override { return bytes_->name(); }
    std::int64_t size_bytes() const override { return bytes_->size_bytes(); }
    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const override {
        if ((read_bytes += std::ssize(bytes)) > stop_after_bytes) stop.request_stop();
        bytes_->read(offset_bytes, bytes);
    }
    bool is_cold(platform::Extent /*extent*/) const override { return seems_cold; }

    mutable std::atomic<std::int64_t> read_bytes = 0;
    std::int64_t stop_after_bytes = INT64_MAX;
    mutable std::stop_source stop;
    bool seems_cold = false;

private:
    BytesPtr bytes_;
};

}  // namespace loupe::test
