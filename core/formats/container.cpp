#include "core/formats/container.h"

#include <algorithm>

#include "core/formats/text.h"

namespace loupe {
namespace {

constexpr std::size_t longest_value_bytes = 2000;
constexpr std::int64_t most_shown_items = 32;

std::string shown_value(const ConstTensorView& values) {
    const auto item = [&](std::int64_t position) {
        return Scalar::from_bytes(values.dtype(), values.data() + position * values.dtype().item_bytes());
    };
    if (values.rank() == 0) return values.dtype().kind() == DType::Kind::Text ? item(0).text() : item(0).to_string();
    std::string text = "[";
    for (std::int64_t position = 0; position < std::min(values.size(), most_shown_items); ++position) {
        text += (position == 0 ? "" : ", ") + item(position).to_string();
    }
    const bool is_cut = values.size() > most_shown_items;
    text += is_cut ? ", …]" : "]";
    return is_cut || values.rank() > 1 ? text + " " + values.shape().to_string() : text;
}

}  // namespace

Attribute Attribute::of_text(std::string name, std::string text) {
    std::string shown = abbreviated(text, longest_value_bytes);
    return {std::move(name), std::move(shown), [whole = std::move(text)] {
                return Tensor::from_data_and_shape(std::vector{abbreviated(whole, SIZE_MAX)}, Shape{});
            }};
}

Attribute Attribute::of_values(std::string name, Tensor values) {
    const auto kept = std::make_shared<const Tensor>(std::move(values));
    return {std::move(name), abbreviated(shown_value(kept->view()), longest_value_bytes),
            [kept] { return kept->to(Device::cpu()); }};
}

std::string Container::obstacle(const StructureEdit& /*edit*/) const {
    return "only values can be changed in this format; export to another one first";
}

}  // namespace loupe
