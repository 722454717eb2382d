#pragma once

#include <functional>
#include <span>

#include "core/formats/hdf5/library/references.h"
#include "core/formats/hdf5/library/types.h"
#include "core/tensor/region.h"

/// Between packed values and the library's buffers. Every call needs a Turn.
namespace loupe::hdf5 {

/// `read` fills a buffer of `count` items in the map's memory type.
Buffer read_packed(const TypeMap& map, std::int64_t count, References& references,
                   const std::function<herr_t(void*)>& read);
/// `write` is given one.
void write_packed(const TypeMap& map, std::int64_t count, const References& references,
                  std::span<const std::byte> values, const std::function<herr_t(const void*)>& write);

// The box may go on with the whole axes of an array type.
Buffer read_box(hid_t dataset, const TypeMap& map, const Region& box, References& references);
void write_box(hid_t dataset, const TypeMap& map, const Region& box, const References& references,
               std::span<const std::byte> values);

/// Zeroed items, which free what the library makes them point to.
class LibraryBuffer {
public:
    LibraryBuffer(hid_t memory_type, std::int64_t count);
    LibraryBuffer(const LibraryBuffer&) = delete;
    LibraryBuffer& operator=(const LibraryBuffer&) = delete;
    ~LibraryBuffer();

    std::byte* data() { return bytes_.data(); }

private:
    hid_t type_;
    Id space_;
    Buffer bytes_;
};

}  // namespace loupe::hdf5
