#include "core/formats/hdf5/hdf5.h"

#include <fmt/core.h>

#include "core/formats/hdf5/chunk_store.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/dimensions.h"
#include "core/formats/hdf5/errors.h"
#include "core/formats/hdf5/library/escapes.h"
#include "core/formats/hdf5/library/superblock.h"
#include "core/formats/hdf5/listing.h"
#include "core/formats/hdf5/patch.h"
#include "core/formats/python_loader.h"
#include "core/io/transaction.h"
#include "core/source/file_source.h"
#include "core/tensor/literal.h"

namespace loupe::hdf5 {
namespace {

class Hdf5Container final : public Container {
public:
    Hdf5Container(std::shared_ptr<const File> file, std::shared_ptr<ChunkCache> cache)
        : file_(std::move(file)),
          cache_(std::move(cache)),
          session_(about_tensor(*file_, "it cannot be opened as HDF5", [&] { return Session::read(file_); })),
          lister_(session_) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        const std::string name = normal_name(group);
        about_tensor(*file_, name, [&] { lister_.list(name, found, stop); });
    }

    StoredTensor open(const std::string& path) const override {
        const std::string name = normal_name(path);
        const Object object = readable_dataset(name);
        const DatasetInfo& info = object.dataset;
        const SourcePtr storage = about_tensor(*file_, name, [&]() -> SourcePtr {
            if (info.storage != Storage::Contiguous || info.type.is_converted) {
                return chunked_source(file_, session_, name, info, cache_);
            }
            const FilePlacement placement{info.offset_bytes, info.type.byte_order};
            return std::make_shared<FileSource>(file_, placement, info.shape.value(), info.type.dtype.value());
        });
        return {object.id, storage, Layout::row_major(storage->shape()), storage_text(info), read_only_reason(info)};
    }

    std::vector<Attribute> attributes(const std::string& path) const override {
        const std::string name = normal_name(path);
        return about_tensor(*file_, name, [&] { return session_->attributes(name); });
    }

    std::vector<AxisInfo> axes(const std::string& path) const override {
        std::vector<AxisInfo> found;
        for (const Dimension& dimension : read_dimensions(file_, path)) {
            SourcePtr& coordinates = found.emplace_back(AxisInfo{dimension.name}).coordinates;
            try {
                if (!dimension.scale_path.empty()) coordinates = open(dimension.scale_path).storage;
            } catch (const Error& error) {
                // A scale of a dtype that cannot be read still names its axis.
                if (error.kind() != ErrorKind::NotImplemented) throw;
            }
        }
        return found;
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        Patcher patcher(session_, dynamic_cast<const DirectWriter&>(transaction.amend(*file_)).path(), progress);
        for (const StorageChange& change : changes.values) {
            const std::string name = normal_name(change.tensor_name);
            const DatasetInfo info = readable_dataset(name).dataset;
            about_tensor(*file_, name, [&] {
                const std::string reason = read_only_reason(info);
                if (!reason.empty()) throw Error(ErrorKind::NotImplemented, "cannot save it: " + reason);
                patcher.apply(name, info, change);
            });
        }
        about_tensor(*file_, "", [&] { patcher.finish(); });
    }

private:
    Object readable_dataset(const std::string& name) const {
        Object object = about_tensor(*file_, name, [&] { return session_->describe("", {&name, 1}).front(); });
        if (object.error && object.error->kind() != ErrorKind::NotFound) throw explained(*object.error, *file_, name);
        if (object.kind != Object::Kind::Dataset) {
            const char* hint = object.kind == Object::Kind::Group ? ", only a group" : "";
            throw Error(ErrorKind::NotFound, "there is no tensor named '" + name + "'" + hint).about(file_->name());
        }
        if (const auto obstacle = read_obstacle(object.dataset)) throw explained(*obstacle, *file_, name);
        return object;
    }

    std::string read_only_reason(const DatasetInfo& info) const {
        if (!session_->is_marked_open()) return write_obstacle(info);
        return "a program has the file open for writing; close it there, or after a crash run `h5clear -s` on it";
    }

    std::shared_ptr<const File> file_;
    std::shared_ptr<ChunkCache> cache_;
    std::shared_ptr<Session> session_;
    mutable Lister lister_;
};

}  // namespace
}  // namespace loupe::hdf5

namespace loupe {
namespace {

bool is_hdf5(const Input& input) {
    const File& file = *input.file();
    return hdf5::find_superblock(file).has_value();
}

std::unique_ptr<Container> open_hdf5(InputPtr input) {
    return std::make_unique<hdf5::Hdf5Container>(input->file(), input->cache());
}

PythonLoader hdf5_in_python(const PythonRequest& request) {
    const std::string bytes = hdf5::unescaped(request.name);
    const std::string name = bytes == request.name ? quoted_utf8(bytes) : "b" + quoted_bytes(bytes);
    std::string lines = fmt::format("with h5py.File({}, 'r') as file:\n", quoted_utf8(request.path));
    if (!needs_ml_dtypes(request.dtype)) {
        lines += fmt::format("    x = file[{}]{}\n", name, request.is_whole() ? "[...]" : request.index());
        return {{"import h5py"}, lines};
    }
    // h5py would convert these floats as if they all had IEEE's Inf and NaN, so the bits are read as they are.
    lines += fmt::format(
        "    dataset = file[{}].id\n    space, stored = dataset.get_space(), dataset.get_type().copy()\n", name);
    if (request.dtype.item_bytes() > 1) lines += "    stored.set_order(h5py.h5t.ORDER_NATIVE)\n";
    if (!request.is_whole()) {
        const auto tuple = [&](std::int64_t Range::*member) {
            std::string text;
            for (const Range& range : request.region) text += fmt::format("{}, ", range.*member);
            return "(" + text.substr(0, text.size() - (request.region.ndim() == 1 ? 1 : 2)) + ")";
        };
        lines += fmt::format("    space.select_hyperslab({}, {}, {})\n", tuple(&Range::start), tuple(&Range::count),
                             tuple(&Range::step));
    }
    lines +=
        fmt::format("    x = np.empty({}, {})\n    dataset.read(h5py.h5s.create_simple((x.size,)), space, x, stored)\n",
                    request.result_shape().to_string(), quoted_utf8(request.dtype.name()));
    return {{"import h5py"}, lines};
}

}  // namespace

Format hdf5_format() {
    return {"HDF5", "h5 hdf5 hdf he5 nxs nc mat", is_hdf5, open_hdf5, hdf5_in_python};
}

}  // namespace loupe
