#pragma once

#include "core/formats/changes.h"
#include "core/formats/zarr/array.h"

namespace loupe::zarr {

/// Encodes the files of one array, in parallel. Those that hold only the fill value are left out.
/// It advances `progress` by elements. All that it is given outlives it.
class ArrayWriter {
public:
    /// `values` are converted to the array's dtype.
    ArrayWriter(const Array& array, std::string path, const Source& values, StoreWriter& writer, Progress& progress)
        : array_(array), path_(std::move(path)), values_(values), writer_(writer), progress_(progress) {}

    /// For an array without files. The caller has announced all its elements.
    void write_all() const;

    /// The files that a change touches. It announces their elements.
    static std::vector<std::int64_t> plan_changes(const Array& array, const StorageChange& change, Progress& progress);
    /// Those files, of an array that `store` has at `old_path`. Throws Conflict if another program changed one.
    void write_changes(std::span<const std::int64_t> files, const StorageChange& change, const Store& store,
                       const std::string& old_path) const;

private:
    /// A shard as the store has it.
    struct OldShard {
        BytesPtr bytes;
        Buffer index;
    };

    void write_box(const Region& files) const;
    void for_each_file(std::int64_t count, const std::function<void(std::int64_t)>& action) const;
    /// Nothing for one that needs no storing.
    std::optional<Buffer> encode_chunk(const Region& box) const;
    // These return whether they wrote a file.
    bool write_chunk(std::int64_t file) const;
    /// `changed` ascends, and counts the chunks that lie inside the array. The others come from `old`, if it has bytes.
    bool write_shard(std::int64_t file, std::span<const std::int64_t> changed, const OldShard& old) const;
    bool rewrite_shard(std::int64_t file, const StorageChange& change, const Store& store,
                       const std::string& old_key) const;

    const Array& array_;
    std::string path_;
    const Source& values_;
    StoreWriter& writer_;
    Progress& progress_;
};

/// The metadata of an array for these values, compressed with zstd in chunks of about 1 MiB, and without attributes.
/// Throws NotImplemented if that version has no such data type.
Node new_array_node(int version, const Source& values, DType stored, const std::stop_token& stop);

}  // namespace loupe::zarr
