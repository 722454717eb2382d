#include "core/formats/zarr/zarr.h"

#include <fmt/core.h>

#include "core/formats/conventions/conventions.h"
#include "core/formats/python_loader.h"
#include "core/formats/zarr/container.h"
#include "core/formats/zarr/exporter.h"
#include "core/formats/zarr/node.h"
#include "core/formats/zarr/save.h"
#include "core/io/io_error.h"
#include "core/remote/location.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

bool is_zarr_metadata(const std::filesystem::path& path) {
    return zarr::is_metadata_file(path_text(path.filename()));
}

zarr::StorePtr store_in_folder(const Input& input) {
    return input.remote() ? zarr::remote_store(input.remote_folder(), input.cache())
                          : zarr::folder_store(input.folder());
}

bool is_zarr(const Input& input) {
    if (input.file() && !is_zarr_metadata(input.path())) return zarr::zip_store(input) != nullptr;
    if (input.remote() && input.file()) return true;
    const zarr::StorePtr store = store_in_folder(input);
    bool is_node = false;
    bool is_model = false;
    for (const char* name : {"zarr.json", ".zarray", ".zgroup"}) is_node = is_node || store->contains(name);
    if (is_node || input.file() || input.remote()) return is_node;
    // A model's folder is a model, whatever else lies further down.
    int names_left = 4096;
    store->list("", [&](const std::string& name, bool /*is_folder*/) {
        is_model = name.ends_with(".safetensors") || name.ends_with(".index.json");
        return !is_model && --names_left > 0;
    });
    return !is_model && zarr::holds_nodes(*store, "");
}

std::unique_ptr<Container> open_zarr(InputPtr input) {
    if (input->file() && !is_zarr_metadata(input->path())) {
        zarr::StorePtr store = zarr::zip_store(*input);
        if (!store) throw Error(ErrorKind::BadFile, input->name() + ": this is not a Zarr store");
        return zarr::open_store(std::move(input), std::move(store), "");
    }
    const bool is_copied = input->is_local() && zarr::is_consolidated_above(input->folder());
    zarr::StorePtr store = store_in_folder(*input);
    return zarr::open_store(
        std::move(input), std::move(store),
        is_copied ? "a group above has a consolidated copy of this metadata; open that group to change it" : "");
}

PythonLoader zarr_in_python(const PythonRequest& request) {
    require_stored_name(request.name);
    std::filesystem::path path = path_from_text(request.path);
    std::error_code unknown;
    const bool is_zip = !is_zarr_metadata(path) && std::filesystem::is_regular_file(path, unknown);
    if (is_zarr_metadata(path)) path = path.parent_path();
    if (!is_zip && !request.name.empty()) path /= path_from_text(request.name);
    const std::string place = quoted_utf8(path_text(path));
    const std::string index = request.is_whole() ? "[...]" : request.index();

    PythonLoader loader;
    if (is_zip) {
        // The archive may wrap the store in a folder.
        const std::string folder = request.name.empty() ? "/" : "/" + request.name + "/";
        loader.imports.insert("import zipfile");
        loader.lines = fmt::format(
            "keys = [k for k in zipfile.ZipFile({}).namelist() if ('/' + k).endswith(({}, {}))]\n"
            "key = min(keys, key=len).rpartition('/')[0]\n",
            place, quoted_utf8(folder + "zarr.json"), quoted_utf8(folder + ".zarray"));
    }
    if (!needs_ml_dtypes(request.dtype)) {
        loader.imports.insert("import zarr");
        const std::string store = is_zip ? fmt::format("zarr.storage.ZipStore({}, mode='r'), path=key", place) : place;
        loader.lines += fmt::format("x = zarr.open_array({}, mode='r'){}\n", store, index);
        return loader;
    }
    // Only TensorStore knows these dtypes.
    loader.imports.insert("import tensorstore");
    const std::string store =
        is_zip ? fmt::format("{{'driver': 'zip', 'base': {{'driver': 'file', 'path': {}}}, 'path': key and key + '/'}}",
                             place)
               : fmt::format("{{'driver': 'file', 'path': {} + '/'}}", place);
    loader.lines += fmt::format(
        "store = {}\n"
        "is_new = tensorstore.KvStore.open(store).result().read('zarr.json').result().state == 'value'\n"
        "x = tensorstore.open({{'driver': 'zarr3' if is_new else 'zarr', 'kvstore': "
        "store}}).result(){}.read().result()\n",
        store, index);
    return loader;
}

}  // namespace

Format zarr_format() {
    return {"Zarr", "zarr zip zarray zgroup", is_zarr, open_zarr, zarr_in_python, &zarr::zarr_exporter(), true};
}

}  // namespace loupe
