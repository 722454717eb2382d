#include "core/formats/conventions/nexus.h"

#include <algorithm>

#include "core/formats/conventions/derived_source.h"
#include "core/formats/text.h"
#include "core/tensor/literal.h"

namespace loupe::conventions {
namespace {

constexpr int longest_default_chain = 16;
constexpr std::size_t most_searched_at_top = 16;
constexpr std::size_t most_searched_within = 256;

/// Old files mark it on the dataset, with a number or with text.
bool is_marked_as_signal(const Node& dataset) {
    return dataset.text("signal") == "1" || dataset.number("signal").value_or(0).to<double>() == 1;
}

std::optional<Node> signal_of(const Node& group) {
    if (const std::string name = group.text("signal"); !name.empty()) {
        if (Node signal = group.child(name); signal.try_values()) return signal;
    }
    for (const Entry& entry : first_entries(group.container(), group.name(), most_searched_within)) {
        if (entry.is_group) continue;
        if (Node dataset(group.container(), entry.name); is_marked_as_signal(dataset)) return dataset;
    }
    return std::nullopt;
}

std::optional<Node> next_towards_plot(const Node& group) {
    if (const std::string name = group.text("default"); !name.empty()) {
        if (Node named = group.child(name); named.has("NX_class") || named.has("default")) return named;
    }
    const bool is_top = group.name().empty();
    for (const Entry& entry :
         first_entries(group.container(), group.name(), is_top ? most_searched_at_top : most_searched_within)) {
        if (!entry.is_group) continue;
        Node child(group.container(), entry.name);
        const std::string nx_class = child.text("NX_class");
        if (nx_class == "NXdata" || (is_top && nx_class == "NXentry")) return child;
    }
    return std::nullopt;
}

/// From an array of names, or from one text such as "y:x" or "[y, x]".
std::vector<std::string> axis_names(const Node& node) {
    std::vector<std::string> names;
    for (const Scalar& item : node.items("axes")) {
        if (!is_textual(item.dtype())) return {};
        const std::string text = abbreviated(item.text(), 4096);
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find_first_of(":,[]", start), text.size());
            const std::string_view name = trimmed(std::string_view(text).substr(start, end - start));
            if (!name.empty() && names.size() < max_rank) names.emplace_back(name);
            start = end + 1;
        }
    }
    return names;
}

Tensor centres_of(const ConstTensorView& pairs) {
    const std::vector<double> edges = pairs.to_vector<double>();
    std::vector<double> centres(edges.size() / 2);
    for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = (edges[2 * i] + edges[2 * i + 1]) / 2;
    return Tensor::from_data_and_shape(centres, without_last_axis(pairs.shape()));
}

AxisInfo axis_from(const Node& dataset, std::int64_t size) {
    AxisInfo axis{leaf_of(dataset.name()), dataset.text("units")};
    const SourcePtr values = dataset.try_values();
    if (!values || values->ndim() != 1) return axis;
    if (values->shape()[0] == size) axis.coordinates = values;
    if (values->shape()[0] - 1 == size && size > 0 && is_real_number(values->dtype())) {
        const Layout pairs(Shape{size, std::int64_t{2}}, {1, 1});
        axis.coordinates = derive_from_rows(rearranged(values, pairs), DType::Float64, centres_of);
    }
    return axis;
}

}  // namespace

std::optional<std::string> nexus_default(const Node& top) {
    std::optional<Node> group = top;
    for (int step = 0; group && step < longest_default_chain; ++step, group = next_towards_plot(*group)) {
        if (group->text("NX_class") != "NXdata") continue;
        const std::optional<Node> signal = signal_of(*group);
        return signal ? std::optional(signal->name()) : std::nullopt;
    }
    return std::nullopt;
}

void add_nexus_axes(const Node& tensor, const Shape& shape, std::vector<AxisInfo>& axes) {
    const Node group = tensor.parent();
    const bool is_in_plot = group.text("NX_class") == "NXdata";
    std::vector<std::string> names =
        is_in_plot || is_marked_as_signal(tensor) ? axis_names(tensor) : std::vector<std::string>();
    if (names.empty() && is_in_plot) {
        // Errors and auxiliary signals share the axes of the signal.
        const std::optional<Node> signal = signal_of(group);
        const SourcePtr values = signal ? signal->try_values() : nullptr;
        if (!values || values->shape() != shape) return;
        names = axis_names(group.has("axes") ? group : *signal);
    }
    for (std::size_t place = 0; place < names.size(); ++place) {
        if (names[place] == ".") continue;
        // Coordinates that span several axes stay at their place in the list, which they only name.
        const std::vector<Scalar> indices = group.items(names[place] + "_indices");
        const bool has_one_index = indices.size() == 1 && indices.front().dtype().is_integer();
        const std::size_t axis = has_one_index ? indices.front().to<std::uint64_t>() : place;
        if (axis >= shape.dims().size()) continue;
        axes.resize(shape.dims().size());
        axes[axis] = axis_from(group.child(names[place]), shape.dims()[axis]);
    }
}

}  // namespace loupe::conventions
