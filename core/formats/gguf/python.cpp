#include "core/formats/gguf/python.h"

#include <fmt/core.h>

#include "core/formats/gguf/split_name.h"
#include "core/tensor/literal.h"

namespace loupe::gguf {

PythonLoader load_in_python(const PythonRequest& request) {
    PythonLoader loader{{"import gguf"}};
    std::string tensors = fmt::format("t in gguf.GGUFReader({}).tensors", quoted_utf8(request.path));
    if (const auto split = SplitName::parse(request.path)) {
        loader.imports.insert("import glob");
        loader.lines = fmt::format("parts = glob.glob(glob.escape({}) + 5 * '[0-9]' + glob.escape({}))\n",
                                   quoted_utf8(split->before), quoted_utf8(split->after));
        tensors = "part in parts for t in gguf.GGUFReader(part).tensors";
    }
    loader.lines += fmt::format("tensor = next(t for {} if t.name == {})\n", tensors, quoted_utf8(request.name));
    if (request.dtype != DType::Float32 || request.shape.ndim() == 0) {
        const char* const view = request.dtype == DType::BFloat16 ? ".view('bfloat16')" : "";
        loader.lines += fmt::format("x = tensor.data{}{}\n", view, request.index());
        return loader;
    }
    // Only the wanted rows are dequantised.
    const int last = request.shape.ndim() - 1;
    PythonRequest rows = request;
    rows.region[last] = {0, request.shape[last], 1};
    rows.dropped.back() = false;
    const PythonRequest columns{
        .shape = {request.shape[last]}, .region = {request.region[last]}, .dropped = {request.dropped.back()}};
    const std::string rest = columns.is_whole() ? "" : "[..., " + columns.index().substr(1);
    loader.lines += fmt::format(
        "x = tensor.data{}\nif x.dtype == np.uint8:\n    x = gguf.dequantize(x, tensor.tensor_type)\n", rows.index());
    if (!rest.empty()) loader.lines += "x = x" + rest + "\n";
    return loader;
}

}  // namespace loupe::gguf
