#include "core/formats/hdf5/hdf5.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/conventions/conventions.h"
#include "core/formats/hdf5/attributes.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/errors.h"
#include "core/formats/hdf5/export.h"
#include "core/formats/hdf5/listing.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/scales.h"
#include "core/formats/hdf5/sources.h"
#include "core/formats/hdf5/structure.h"
#include "core/formats/hdf5/superblock.h"
#include "core/formats/python_loader.h"
#include "core/io/io_error.h"
#include "core/io/transaction.h"
#include "core/tensor/literal.h"

namespace loupe::hdf5 {
namespace {

constexpr const char* held_by_writer =
    "a program has the file open for writing; close it there, or after a crash run `h5clear -s` on it";

/// h5py stores the types of ml_dtypes as opaque bytes.
std::vector<DType> guesses_for_opaque(DType dtype) {
    if (dtype.kind() != DType::Kind::Raw || dtype.item_bytes() > 2) return {};
    if (dtype.item_bytes() == 2) return {DType::BFloat16};
    return {DType::Float8E4M3Fn, DType::Float8E5M2, DType::Float8E4M3Fnuz, DType::Float8E5M2Fnuz};
}

class Hdf5Container final : public Container {
public:
    explicit Hdf5Container(InputPtr input)
        : file_(input->file()),
          finder_(about_tensor(*file_, "it cannot be opened as HDF5", [&] { return Finder(std::move(input)); })),
          lister_(finder_) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        const std::string name = normal_name(group);
        about_tensor(*file_, name, [&] { lister_.list(name, found, stop); });
    }

    StoredTensor open(const std::string& path) const override {
        const std::string name = normal_name(path);
        const Found found = dataset_named(name);
        const auto [source, warning] = about_tensor(*file_, name, [&] { return open_values(finder_, found, name); });
        return {.storage_id = found.object.id,
                .storage = source,
                .layout = Layout::row_major(source->shape()),
                .storage_text = storage_text(found.object.dataset),
                .read_only_reason = read_only_reason(found),
                .warning = warning,
                .dtype_guesses = guesses_for_opaque(source->dtype())};
    }

    std::vector<Attribute> attributes(const std::string& path) const override {
        const std::string name = normal_name(path);
        return about_tensor(*file_, name, [&] {
            const Found found = finder_.find(finder_.home(), name);
            // The attributes of a dataset may be sound where its type or layout is not.
            if (found.object.error && found.object.error->kind() == ErrorKind::NotFound)
                throw Error(*found.object.error);
            return attributes_of(found, file_, name);
        });
    }

    std::vector<AxisInfo> axes(const std::string& path) const override {
        const std::string name = normal_name(path);
        const Found found = dataset_named(name);
        return about_tensor(*file_, name, [&] { return axes_of(finder_, found); });
    }

    std::string obstacle(const StructureEdit& edit) const override {
        return finder_.home().session->is_marked_open() ? held_by_writer : structure_obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        Patcher patcher(transaction.amend(*file_), progress);
        for (const StructureEdit& edit : changes.structure) progress.expect(bytes_to_write(edit));
        for (const StorageChange& change : changes.values) {
            const std::string name = normal_name(change.tensor_name);
            const Found found = dataset_named(name);
            about_tensor(*file_, name, [&] {
                if (const auto unreadable = read_obstacle(found.object.dataset)) throw Error(*unreadable);
                refuse_for(read_only_reason(found));
                patcher.apply(found.path, found.object.dataset, change);
            });
        }
        Dependents dependents;
        for (const StructureEdit& edit : changes.structure) {
            about_tensor(*file_, edit.name, [&] {
                refuse_for(obstacle(edit));
                apply_structure_edit(edit, patcher, dependents);
            });
        }
        about_tensor(*file_, "", [&] { patcher.finish(); });
    }

private:
    static void refuse_for(const std::string& reason) {
        if (!reason.empty()) throw Error(ErrorKind::NotImplemented, "cannot save it: " + reason);
    }

    Found dataset_named(const std::string& name) const {
        Found found = about_tensor(*file_, name, [&] { return finder_.find(finder_.home(), name); });
        const Object& object = found.object;
        if (object.error && object.error->kind() != ErrorKind::NotFound) throw explained(*object.error, *file_, name);
        if (object.kind == Object::Kind::Dataset) return found;
        const char* hint = object.kind == Object::Kind::Group ? ", only a group" : "";
        throw Error(ErrorKind::NotFound, "there is no tensor named '" + name + "'" + hint).about(file_->name());
    }

    std::string read_only_reason(const Found& found) const {
        if (found.file != &finder_.home()) {
            return "it lies in " + found.file->input->name() +
                   ", and nothing is written through a link; open that file";
        }
        return found.file->session->is_marked_open() ? held_by_writer : write_obstacle(found.object.dataset);
    }

    std::shared_ptr<const File> file_;
    Finder finder_;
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
    const Input& kept = *input;
    return with_conventions(std::make_unique<hdf5::Hdf5Container>(std::move(input)), kept);
}

/// h5py indexes only the axes of the dataspace, and not those that an array type adds.
int item_axes_of(const PythonRequest& request) {
    if (request.is_whole() && !needs_ml_dtypes(request.dtype)) return 0;
    try {
        const hdf5::Finder finder(Input::open(path_from_text(request.path), {}));
        return finder.find(finder.home(), hdf5::normal_name(request.name)).object.dataset.item_axes;
    } catch (const Error&) {
        // Python will say what is wrong with the file.
        return 0;
    }
}

PythonLoader loaded_by_h5py(const PythonRequest& request) {
    const std::string bytes = hdf5::unescaped(request.name);
    const std::string name = bytes == request.name ? quoted_utf8(bytes) : "b" + quoted_bytes(bytes);
    std::string lines = fmt::format("with h5py.File({}, 'r') as file:\n", quoted_utf8(request.path));
    if (!needs_ml_dtypes(request.dtype)) {
        std::string dataset = fmt::format("file[{}]", name);
        if (request.dtype == DType::String) {
            // It may also hold references.
            lines += fmt::format("    dataset = {}\n", dataset);
            dataset = "(dataset.asstr() if h5py.check_string_dtype(dataset.dtype) else dataset)";
        }
        lines += fmt::format("    x = {}{}\n", dataset, request.is_whole() ? "[...]" : request.index());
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

PythonLoader hdf5_in_python(const PythonRequest& request) {
    require_stored_name(request.name);
    const int item_axes = item_axes_of(request);
    if (item_axes == 0) return loaded_by_h5py(request);
    if (needs_ml_dtypes(request.dtype))
        throw Error(ErrorKind::NotImplemented,
                    "there is no Python snippet for an array type of " + request.dtype.name());
    // Whole items are loaded, and NumPy picks from them.
    PythonRequest items = request;
    PythonRequest within = request;
    for (int axis = 0; axis < request.shape.ndim(); ++axis) {
        PythonRequest& other = axis < request.shape.ndim() - item_axes ? within : items;
        other.region[axis] = {0, request.shape[axis], 1};
        other.dropped[axis] = false;
    }
    PythonLoader loader = loaded_by_h5py(items);
    if (within.is_whole()) return loader;
    // The first axes of its index are bare colons, of which the loaded items lack the dropped ones.
    const auto dropped_count = static_cast<std::size_t>(std::ranges::count(items.dropped, true));
    loader.lines += "x = x" + within.index().erase(1, dropped_count * std::string_view(":, ").size()) + "\n";
    return loader;
}

}  // namespace

Format hdf5_format() {
    return {"HDF5", "h5 hdf5 hdf he5 nxs nc mat", is_hdf5, open_hdf5, hdf5_in_python, &hdf5::exporter()};
}

}  // namespace loupe
