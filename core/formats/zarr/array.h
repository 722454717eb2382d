#pragma once

#include "core/formats/zarr/codecs/sharding.h"
#include "core/formats/zarr/node.h"

namespace loupe::zarr {

/// What the metadata of an array says about its values. A file is the value of one key: a chunk, or a shard of them.
struct Array {
    BlockGrid files;
    /// Set if the files are shards whose chunks can be read one by one.
    std::shared_ptr<const Sharding> sharding;
    /// Of a chunk.
    CodecChain chain;
    /// If not, a missing chunk shows as zeros here, and as anything in other programs.
    bool has_fill_value = true;
    /// "c", or empty.
    std::string key_prefix;
    char key_separator = '/';

    /// Throws BadFile, InvalidArgument, or NotImplemented with the name of what is missing.
    static Array parse(const Node& node);

    const Shape& shape() const { return files.shape(); }
    const Shape& chunk_shape() const { return chain.decoded_form().shape; }
    const Scalar& fill_value() const { return chain.decoded_form().fill_value; }
    DType dtype() const { return fill_value().dtype(); }

    /// Within the array's folder.
    std::string file_key(std::int64_t file) const;
    /// Calls `found` for each file that is there. Gives up, and returns false, after `most_names` names.
    bool list_files(const Store& store, const std::string& path, std::int64_t most_names,
                    const std::function<void(std::int64_t)>& found, const std::stop_token& stop) const;

    std::string storage_text() const;
    std::string read_only_reason() const;
};

}  // namespace loupe::zarr
