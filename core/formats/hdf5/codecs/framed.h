#pragma once

#include <span>

#include "core/io/codecs/compression.h"

/// The filters that put a frame of their own around a compression. Each `decode` is a codecs::Decoder once it has the
/// filter's parameters, which must be ones that it `takes`.
namespace loupe::hdf5 {

using FilterParameters = std::span<const unsigned>;

std::optional<std::size_t> decode_lz4(codecs::InBytes from, codecs::OutBytes to);
codecs::Buffer encode_lz4(FilterParameters parameters, codecs::InBytes from);

bool bitshuffle_takes(FilterParameters parameters);
bool bitshuffle_compresses(FilterParameters parameters);
std::optional<std::size_t> decode_bitshuffle(FilterParameters parameters, codecs::InBytes from, codecs::OutBytes to);
codecs::Buffer encode_bitshuffle(FilterParameters parameters, codecs::InBytes from);

bool szip_takes(FilterParameters parameters);
std::optional<std::size_t> decode_szip(FilterParameters parameters, codecs::InBytes from, codecs::OutBytes to);
codecs::Buffer encode_szip(FilterParameters parameters, codecs::InBytes from);

}  // namespace loupe::hdf5
