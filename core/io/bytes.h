#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "core/io/platform.h"

namespace loupe {

/// Bytes that can be read at any offset: a file, a part of one, a member of an archive.
/// Safe from several threads. Errors start with `name()`.
class Bytes {
public:
    virtual ~Bytes() = default;

    /// For messages, in UTF-8.
    virtual const std::string& name() const = 0;
    virtual std::int64_t size_bytes() const = 0;

    /// Fills `bytes`, or throws BadFile if these end first.
    virtual void read(std::int64_t offset_bytes, std::span<std::byte> bytes) const = 0;
    /// It checks the extent before it allocates.
    std::string read_text(platform::Extent extent) const;
    /// Up to `limit_bytes` from the start.
    std::string read_start(std::int64_t limit_bytes) const;

    /// Calls `use` with the address of an extent in memory, where only the pages that it touches are read. It may
    /// share the address with other threads until it returns. Throws BadFile, even after calling `use`, if those bytes
    /// are not there. Returns false, without calling `use`, if they cannot be mapped.
    virtual bool try_read_mapped(platform::Extent /*extent*/,
                                 const std::function<void(const std::byte*)>& /*use*/) const {
        return false;
    }

    /// Whether each read may be a trip over a network.
    virtual bool is_remote() const { return false; }
    /// Tells of scattered extents that will be read, so that a server or a disk can fetch them together.
    virtual void prefetch(std::span<const platform::Extent> /*extents*/) const {}
    /// Whether reading the extent would wait for a disk. It is a guess, and false where nothing tells.
    virtual bool is_cold(platform::Extent /*extent*/) const { return false; }

    /// Throws BadFile unless the extent lies within these bytes.
    void require(platform::Extent extent) const;
};

using BytesPtr = std::shared_ptr<const Bytes>;

/// An extent of `whole`, under its name. Throws BadFile if it sticks out.
BytesPtr bytes_within(BytesPtr whole, platform::Extent extent);

BytesPtr bytes_in_memory(std::string content, std::string name);

}  // namespace loupe
