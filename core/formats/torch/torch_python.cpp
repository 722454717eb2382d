#include "core/formats/torch/torch_python.h"

#include <fmt/core.h>

#include "core/formats/torch/checkpoint.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe::torch {

PythonLoader part_of_object(const pickle::Tree& tree, const PythonRequest& request) {
    const pickle::Leaf& leaf = tree.leaf(request.name);
    const std::string object = "x" + tree.python_path(request.name);
    if (!leaf.is_torch) return {.lines = fmt::format("x = {}{}\n", object, request.index())};
    if (request.dtype.item_bits() < 8) {
        throw Error(ErrorKind::NotImplemented, "PyTorch gives no single values of " + request.dtype.name());
    }
    const std::string tensor = leaf.entry.encoding == "complex32" ? "torch.view_as_real(" + object + ")"
                               : leaf.entry.encoding.starts_with("bits")
                                   ? object + ".view(torch." + request.dtype.name() + ")"
                                   : object;
    const std::string part = fmt::format("{}.detach(){}", tensor, request.index());
    if (!needs_ml_dtypes(request.dtype)) return {{"import torch"}, fmt::format("x = {}.numpy(force=True)\n", part)};
    return {{"import torch"},
            fmt::format("x = {}.resolve_neg().view(torch.int{}).numpy().view({})\n", part, request.dtype.item_bits(),
                        quoted_utf8(request.dtype.name()))};
}

PythonLoader checkpoint_in_python(const PythonRequest& request) {
    const Checkpoint checkpoint = Checkpoint::read(File::open(path_from_text(request.path)));
    PythonLoader loader = part_of_object(*checkpoint.tree, request);
    const std::string path = quoted_utf8(request.path);
    std::string load;
    if (checkpoint.kind == Checkpoint::Kind::Pickle) {
        loader.imports.insert("import pickle");
        load = fmt::format("{}with open({}, 'rb') as file:\n    x = {}\n", python_caution, path,
                           checkpoint.pickle_count == 1
                               ? "pickle.load(file)"
                               : fmt::format("[pickle.load(file) for _ in range({})]", checkpoint.pickle_count));
    } else if (checkpoint.kind == Checkpoint::Kind::Joblib) {
        loader.imports.insert("import joblib");
        load = fmt::format("{}x = joblib.load({}, mmap_mode='r')\n", python_caution, path);
    } else if (checkpoint.kind == Checkpoint::Kind::TorchScript) {
        if (request.name.starts_with("constants/")) {
            throw Error(ErrorKind::NotImplemented, "PyTorch gives the constants of a TorchScript module no names");
        }
        load = fmt::format("{}x = torch.jit.load({}, map_location='cpu')\n", python_caution, path);
    } else {
        load = fmt::format(
            "# Classes of the file's own need weights_only=False, which runs code from it.\n"
            "x = torch.load({}, map_location='cpu', weights_only=True{})\n",
            path,
            checkpoint.kind == Checkpoint::Kind::Zip && checkpoint.archive->members().front().is_stored()
                ? ", mmap=True"
                : "");
    }
    if (checkpoint.kind < Checkpoint::Kind::Pickle) loader.imports.insert("import torch");
    loader.lines.insert(0, load);
    return loader;
}

}  // namespace loupe::torch
