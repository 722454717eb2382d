#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/formats/hdf5/facts.h"
#include "core/io/file.h"
#include "core/io/file_writer.h"
#include "core/tensor/tensor.h"

namespace loupe::hdf5 {

class Helper;
class Packer;
struct ServedFile;

/// All that Tensorloupe asks of the HDF5 library about one file. The library runs in a helper process, and its answers
/// are checked here. Safe from several threads: calls take turns. Errors name no file.
/// No call opens another file, whatever this one says. Values are packed as values.h describes.
class Session {
public:
    /// Reads through `file` alone, and takes no lock. It shares the helper of `sibling`, if there is one.
    static std::shared_ptr<Session> read(std::shared_ptr<const File> file, const Session* sibling = nullptr);
    // These have a helper of their own, which `stop` ends. `file` outlives the session, and what it holds is undefined
    // unless `finish` succeeds.
    static std::shared_ptr<Session> update(const FileWriter& file, std::stop_token stop);
    static std::shared_ptr<Session> create(const FileWriter& file, std::stop_token stop);

    Session(std::shared_ptr<Helper> helper, ServedFile file, std::stop_token stop);
    ~Session();

    /// Whether the file says that a writer has not closed it. Only the newer file formats record that.
    bool is_marked_open() const;

    /// In an order that is fixed but arbitrary. Skipping to `first` takes a little time for each link before it.
    LinkBatch links(const std::string& group, std::int64_t first, std::int64_t count, const std::stop_token& stop);
    Link link(const std::string& group, const std::string& name);
    /// What each of these paths from `group` leads to.
    std::vector<Object> describe(const std::string& group, std::span<const std::string> paths,
                                 const std::stop_token& stop = {});
    Object describe(const std::string& path) { return describe("", {&path, 1}).front(); }

    AttributeNames attribute_names(const std::string& path);
    std::vector<AttributeValue> attribute_values(const std::string& path, std::span<const std::string> names,
                                                 std::int64_t most_bytes);
    std::vector<Mapping> mappings(const std::string& dataset, const std::stop_token& stop);

    /// For each chunk, given by the index of its first element: where it is, or nothing if it was never written.
    std::vector<std::optional<ChunkPlace>> locate_chunks(const std::string& dataset, const std::vector<Dims>& origins);
    /// Nothing unless the index is of a kind that lists written chunks without visiting the others. It reads the whole
    /// index.
    std::optional<std::int64_t> count_written_chunks(const std::string& dataset, const std::stop_token& stop);
    /// The origins of some of those, in a fixed order. Each takes a little time for every chunk before it.
    std::vector<Dims> written_chunks(const std::string& dataset, std::int64_t first, std::int64_t count,
                                     const std::stop_token& stop);

    // A box has steps of 1, and passes through the library's filters. That takes about `work_bytes` of decoding.
    Buffer read_box(const std::string& dataset, const Region& box, std::int64_t work_bytes);
    void write_box(const std::string& dataset, const Region& box, const Buffer& values, std::int64_t work_bytes);
    void write_chunk(const std::string& dataset, const Dims& origin, std::uint32_t skipped_filters,
                     const Buffer& encoded);

    // These three make the groups on their way.
    void make_group(const std::string& path);
    DatasetInfo create_dataset(const std::string& path, const NewDataset& dataset);
    void move(const std::string& from, const std::string& to);
    /// Gives a soft link another path to lead to.
    void retarget(const std::string& link, const std::string& target);
    void remove(const std::string& path);
    void set_attribute(const std::string& path, const NewAttribute& attribute);
    /// If it is there.
    void remove_attribute(const std::string& path, const std::string& name);

    /// Closes the file, and throws if any write failed.
    void finish();

private:
    template <class Reply>
    Reply ask(const Packer& request, const std::stop_token& stop = {}, std::int64_t work_bytes = 0);

    std::shared_ptr<Helper> helper_;
    std::unique_ptr<const ServedFile> file_;
    std::stop_token stop_;
};

}  // namespace loupe::hdf5
