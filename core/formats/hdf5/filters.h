#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/formats/hdf5/session.h"

namespace loupe::hdf5 {

/// "gzip", "Zstd (filter 32015)"
std::string filter_name(const Filter& filter);

/// Whether a value may come back changed.
bool may_be_lossy(const Filter& filter);

/// Whether the functions below handle these filters. They run on any thread, without the library.
bool are_own_filters(std::span<const Filter> filters);

/// Bit k of `skipped` leaves out filter k. Throws BadFile unless the chunk is intact and fills `values` exactly.
void decode_chunk(std::span<const Filter> filters, std::uint32_t skipped, std::span<const std::byte> encoded,
                  std::span<std::byte> values);

std::vector<std::byte> encode_chunk(std::span<const Filter> filters, std::uint32_t skipped,
                                    std::vector<std::byte> values);

/// The third-party filters that these functions run, and that the library lacks.
std::span<const int> own_third_party_filters();

// One filter by itself, as the library runs it. Parameters that are not understood throw NotImplemented.
/// Throws BadFile if the data is damaged, or decodes to more than `most_bytes`.
std::vector<std::byte> decode_filter(const Filter& filter, std::span<const std::byte> encoded,
                                     std::size_t most_bytes = std::size_t{1} << 30);
/// It never fails for values that do not compress.
std::vector<std::byte> encode_filter(const Filter& filter, std::span<const std::byte> values);

}  // namespace loupe::hdf5
