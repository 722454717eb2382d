#pragma once

#include "core/formats/json.h"
#include "core/formats/zarr/codecs/chain.h"

/// The codecs by their names. Settings that make no sense throw BadFile, and unknown names NotImplemented.
namespace loupe::zarr {

/// From the metadata of an array of version 2.
CodecChain chain_of_version_2(const Json& metadata, ChunkForm form, const Swap& swap);
/// From a list of codecs of version 3.
CodecChain chain_of_version_3(const Json& list, ChunkForm form);

/// Of an extension of version 3: a codec, a grid, a data type. It may be a bare name.
const std::string& extension_name(const Json& extension);

/// A compressor, a checksum or the shuffle, by its name without "numcodecs.".
std::optional<Codec> byte_codec(const std::string& name, const Json& settings, ChunkForm& form);

/// One of the filters of numcodecs that work on numbers. In version 3 they leave the byte order to the next codec.
std::optional<Codec> number_filter(const std::string& name, const Json& settings, int version, ChunkForm& form);

/// Stored axis k is axis `order[k]`.
Codec transpose_codec(const Dims& order, ChunkForm& form);
/// Text or bytes of variable length.
Codec length_prefix_codec(const std::string& name, ChunkForm& form);

}  // namespace loupe::zarr
