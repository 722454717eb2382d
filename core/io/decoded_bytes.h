#pragma once

#include <stop_token>

#include "core/io/bytes.h"

namespace loupe {

/// Bytes that are decoded from a stream. Reading on is cheap, but a jump may have to decode all that lies before it.
class DecodedBytes : public Bytes {
public:
    /// Throws Cancelled soon after `stop` is requested.
    virtual void read_unless_stopped(std::int64_t offset_bytes, std::span<std::byte> bytes,
                                     const std::stop_token& stop) const = 0;

    void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const final {
        read_unless_stopped(offset_bytes, bytes, {});
    }
};

/// Reads any bytes, and heeds `stop` if they may take long.
inline void read_unless_stopped(const Bytes& from, std::int64_t offset_bytes, std::span<std::byte> bytes,
                                const std::stop_token& stop) {
    const auto* const decoded = dynamic_cast<const DecodedBytes*>(&from);
    decoded != nullptr ? decoded->read_unless_stopped(offset_bytes, bytes, stop) : from.read(offset_bytes, bytes);
}

}  // namespace loupe
