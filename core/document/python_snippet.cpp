#include "core/document/python_snippet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/formats/python_loader.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

using Kind = ViewStep::Kind;
using Steps = std::vector<ViewStep>;

/// The same view with each element-wise step as late as it can be, since NumPy does it to all that it is given.
Steps narrowing_first(const Steps& steps, ViewMap view) {
    Steps ordered;
    std::ptrdiff_t waiting = 0;
    for (const ViewStep& step : steps) {
        const ViewMap next = step.apply(view);
        const bool is_barrier = next.derivation() != view.derivation();
        ordered.insert(ordered.end() - (step.changes_values() ? 0 : waiting), step);
        if (step.changes_values()) waiting = is_barrier ? 0 : waiting + 1;
        view = next;
    }
    return ordered;
}

/// Narrows `request` by an index without new axes. `axes` holds the tensor's axis for each one of the view so far.
void narrow(PythonRequest& request, std::vector<int>& axes, const std::vector<IndexItem>& items) {
    std::size_t place = 0;
    for (const IndexItem& item : items) {
        if (std::holds_alternative<Ellipsis>(item.value)) {
            place += axes.size() + 1 - items.size();
            continue;
        }
        const int axis = axes[place++];
        Range& range = request.region[axis];
        const auto* index = std::get_if<std::int64_t>(&item.value);
        const Range part = index != nullptr ? Range{resolve_index(*index, axis, range.count)}
                                            : std::get<Slice>(item.value).resolve(range.count);
        range = {part.count > 0 ? range.at(part.start) : 0, part.count, part.count > 1 ? range.step * part.step : 1};
        request.dropped[axis] = index != nullptr;
    }
    std::erase_if(axes, [&](int axis) { return request.dropped[axis]; });
}

/// Moves the leading indices into `request`, and leaves in `steps` what remains to be done.
void hand_over_indices(PythonRequest& request, Steps& steps) {
    std::vector<int> axes(request.dropped.size());
    std::iota(axes.begin(), axes.end(), 0);
    auto step = steps.begin();
    for (; step != steps.end() && (step->only_narrows() || step->reorders_axes()); ++step) {
        if (step->only_narrows()) {
            narrow(request, axes, step->items);
            continue;
        }
        std::vector<int> order = step->axis_order(static_cast<int>(axes.size()));
        for (int& axis : order) axis = axes[axis];
        axes = std::move(order);
    }
    steps.erase(steps.begin(), step);

    if (!std::ranges::is_sorted(axes)) {
        ViewStep turn{.kind = axes.size() == 2 ? Kind::T : Kind::Transpose};
        for (const int axis : axes)
            turn.arguments.push_back(std::ranges::count_if(axes, [&](int a) { return a < axis; }));
        steps.insert(steps.begin(), turn);
    }
    ViewStep flip;
    std::size_t needed = 0;
    for (int axis = 0; axis < request.shape.ndim(); ++axis) {
        Range& range = request.region[axis];
        if (!request.dropped[axis]) flip.items.push_back({Slice{.step = range.step < 0 ? -1 : 1}});
        if (range.step > 0) continue;
        range = {range.last(), range.count, -range.step};
        needed = flip.items.size();
    }
    flip.items.resize(needed);
    if (needed > 0) steps.insert(steps.begin(), flip);
}

/// `step` on `operand`, which is of `dtype`, spelled so that NumPy gives the values that a view has.
std::string exact_text(const ViewStep& step, const std::string& operand, DType dtype) {
    if (step.kind == Kind::View) {
        // The file may be in another byte order, and NumPy regroups only contiguous bytes.
        const char* function = step.dtype.item_bytes() == dtype.item_bytes() ? "asarray" : "ascontiguousarray";
        const std::string native =
            dtype.is_numeric() ? quoted_utf8(dtype.name()) : operand + ".dtype.newbyteorder('=')";
        return step.to_string(fmt::format("np.{}({}, {})", function, operand, native));
    }
    const bool adds = step.kind == Kind::Reduce && !Reduction::picks_one(step.reduction);
    const DType part = dtype.component();
    if (!adds || part.kind() != DType::Kind::Float || part.item_bytes() >= 8) return step.to_string(operand);

    // NumPy would add in the narrow dtype, where 768 bfloat16 ones make 256.
    const char* wide = part == dtype ? "'float64'" : "'complex128'";
    const std::string result = quoted_utf8(Reduction{step.reduction}.result(dtype).name());
    if (step.reduction == Reduction::Kind::Std) {
        return fmt::format("{}.astype({})", step.to_string(fmt::format("{}.astype({})", operand, wide)), result);
    }
    std::string call = step.to_string(operand);
    call.pop_back();
    return fmt::format("{}{}dtype={}).astype({})", call, call.ends_with('(') ? "" : ", ", wide, result);
}

std::string snippet_of(const Document& document, const std::string& name, const Shape& shape, DType dtype,
                       const ViewExpression& expression) {
    const Format& format = document.format();
    if (!document.input()->is_local())
        throw Error(ErrorKind::NotImplemented, document.name() + ": there are Python snippets for local files only");
    if (format.python_loader == nullptr) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("{}: there is no Python snippet for the format {}", document.name(), format.name));
    }
    Steps steps = narrowing_first(expression.steps, ViewMap(shape, dtype));
    PythonRequest request{path_text(document.path()),     name, dtype, shape, Region::all(shape), {},
                          document.input()->options().raw};
    request.dropped.resize(shape.dims().size());
    hand_over_indices(request, steps);
    PythonLoader loader = format.python_loader(request);

    ViewMap view(request.result_shape(), dtype);
    std::string text = "x";
    bool uses_ml_dtypes = needs_ml_dtypes(dtype);
    for (const ViewStep& step : steps) {
        text = exact_text(step, text, view.dtype().value());
        view = step.apply(view);
        uses_ml_dtypes |= needs_ml_dtypes(view.dtype().value());
    }
    if (!steps.empty()) loader.lines += "x = " + text + "\n";
    if (uses_ml_dtypes) loader.imports.insert("import ml_dtypes  # Gives NumPy the narrow dtypes.");
    if (uses_ml_dtypes || loader.lines.find("np.") != std::string::npos) loader.imports.insert("import numpy as np");
    std::vector<std::string> imports(loader.imports.begin(), loader.imports.end());
    std::stable_partition(imports.begin(), imports.end(),
                          [](const std::string& line) { return line.starts_with("import"); });
    return fmt::format(
        "{}\n\n{}{}", fmt::join(imports, "\n"),
        document.is_modified() ? "# The file lacks the edits that were unsaved when this was copied.\n" : "",
        loader.lines);
}

}  // namespace

std::string python_snippet(const Document& document, const OpenTensor& tensor, const ViewExpression& view) {
    return snippet_of(document, tensor.name, tensor.map.shape(), tensor.draft->snapshot()->dtype(), view);
}

std::string python_snippet(const Document& document, const std::string& tensor_name, const ViewExpression& view) {
    const StoredTensor stored = document.container()->open(tensor_name);
    return snippet_of(document, tensor_name, stored.layout.shape(), stored.storage->dtype(), view);
}

}  // namespace loupe
