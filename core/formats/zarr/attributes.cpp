#include "core/formats/zarr/attributes.h"

#include <algorithm>
#include <cmath>

#include "core/formats/text.h"
#include "core/tensor/number_chars.h"

namespace loupe::zarr {
namespace {

using JsonLeaves = std::vector<const Json*>;

/// Returns false unless the lists are even.
bool gather_leaves(const Json& json, std::span<const std::int64_t> dims, JsonLeaves& leaves) {
    if (dims.empty()) {
        leaves.push_back(&json);
        return json.kind == leaves.front()->kind;
    }
    return json.kind == Json::Kind::List && std::ssize(json.items) == dims.front() &&
           std::ranges::all_of(json.items,
                               [&](const Json& item) { return gather_leaves(item, dims.subspan(1), leaves); });
}

template <class Number>
std::optional<Tensor> numbers_of_leaves(const JsonLeaves& leaves, const Dims& dims) {
    std::vector<Number> numbers(leaves.size());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        const char* const end = leaves[i]->text.data() + leaves[i]->text.size();
        const auto result = number_from_chars(leaves[i]->text.data(), end, numbers[i]);
        if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
        const bool is_rounded = std::is_floating_point_v<Number> && std::abs(static_cast<double>(numbers[i])) >= 0x1p53;
        if (is_rounded && leaves[i]->is_whole()) return std::nullopt;
    }
    return Tensor::from_data_and_shape(numbers, dims);
}

std::optional<Tensor> tensor_of_json(const Json& json) {
    Dims dims;
    for (const Json* first = &json; first->kind == Json::Kind::List; first = &first->items.front()) {
        if (first->items.empty() || dims.size() == max_rank) return std::nullopt;
        dims.push_back(std::ssize(first->items));
    }
    JsonLeaves leaves;
    if (!gather_leaves(json, dims, leaves)) return std::nullopt;
    if (leaves.front()->kind == Json::Kind::Text) {
        std::vector<std::string> texts;
        for (const Json* leaf : leaves) texts.push_back(leaf->text);
        if (!std::ranges::all_of(texts, is_utf8)) return std::nullopt;
        return Tensor::from_data_and_shape(texts, dims);
    }
    if (leaves.front()->kind == Json::Kind::Bool) {
        std::vector<bool> flags;
        for (const Json* leaf : leaves) flags.push_back(leaf->text == "true");
        return Tensor::from_data_and_shape(flags, dims);
    }
    if (auto numbers = numbers_of_leaves<std::int64_t>(leaves, dims)) return numbers;
    if (auto numbers = numbers_of_leaves<std::uint64_t>(leaves, dims)) return numbers;
    return numbers_of_leaves<double>(leaves, dims);
}

Json json_of_scalar(const Scalar& value) {
    const DType dtype = value.dtype();
    if (dtype == DType::Bool) return Json::of_bool(value.to<bool>());
    if (dtype.is_integer()) return {Json::Kind::Number, value.to_string()};
    if (dtype.kind() == DType::Kind::Float && is_json_dtype(dtype)) {
        const auto number = value.to<double>();
        if (std::isnan(number)) return {Json::Kind::Number, "NaN"};
        if (std::isinf(number)) return {Json::Kind::Number, number > 0 ? "Infinity" : "-Infinity"};
        return {Json::Kind::Number, Scalar(number).to_string()};
    }
    const bool is_text =
        dtype.kind() == DType::Kind::Text || (dtype.kind() == DType::Kind::Bytes && is_utf8(value.text()));
    return Json::of_text(is_text ? value.text() : value.to_string());
}

}  // namespace

std::vector<Attribute> attributes_of_json(const Json& object) {
    std::vector<Attribute> attributes;
    for (std::size_t i = 0; i < object.keys.size(); ++i) {
        std::string name = abbreviated(object.keys[i], SIZE_MAX);
        if (std::optional<Tensor> values = tensor_of_json(object.items[i])) {
            attributes.push_back(Attribute::of_values(std::move(name), *std::move(values)));
        } else {
            attributes.push_back(Attribute::of_text(std::move(name), object.items[i].to_string()));
            attributes.back().is_json = true;
        }
    }
    return attributes;
}

bool is_json_dtype(DType dtype) {
    return dtype.kind() == DType::Kind::Text ||
           (dtype.is_numeric() && dtype.kind() != DType::Kind::Complex && dtype != DType::LongDouble);
}

Json json_of_values(const ConstTensorView& values) {
    if (values.rank() == 0) return json_of_scalar(values.at({}));
    Json list = Json::of_list({});
    for (std::int64_t i = 0; i < values.shape()[0]; ++i) list.items.push_back(json_of_values(values.select(0, i)));
    return list;
}

std::vector<std::string> axis_names(const Json& metadata, const Json& attributes, int ndim) {
    const Json& listed =
        metadata["dimension_names"].is_null() ? attributes[axis_names_key] : metadata["dimension_names"];
    if (listed.kind != Json::Kind::List || std::ssize(listed.items) != ndim) return {};
    std::vector<std::string> names;
    for (const Json& name : listed.items) names.push_back(abbreviated(name.text, SIZE_MAX));
    return names;
}

}  // namespace loupe::zarr
