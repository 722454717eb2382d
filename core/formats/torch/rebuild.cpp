#include "core/formats/torch/rebuild.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace loupe::torch {
namespace {

using pickle::Array;
using pickle::Leaf;
using pickle::Value;

enum class Recipe : std::uint8_t { Unknown, Storage, Typed, Untyped, Quantised, Sparse, Meta, Nested };

constexpr auto recipes = std::to_array<std::pair<std::string_view, Recipe>>({
    {"torch._utils._rebuild_tensor_v2", Recipe::Typed},
    {"torch._utils._rebuild_tensor_v3", Recipe::Untyped},
    {"torch._utils._rebuild_tensor", Recipe::Typed},
    {"torch._utils._rebuild_qtensor", Recipe::Quantised},
    {"torch._utils._rebuild_sparse_tensor", Recipe::Sparse},
    {"torch._utils._rebuild_sparse_csr_tensor", Recipe::Sparse},
    {"torch._utils._rebuild_meta_tensor_no_storage", Recipe::Meta},
    {"torch._utils._rebuild_nested_tensor", Recipe::Nested},
});

/// The call that makes a tensor, without the parameters and subclasses around it.
struct Rebuild {
    Recipe recipe = Recipe::Unknown;
    /// For a storage, itself.
    Value arguments;
    /// Attributes that were set on the tensor.
    std::optional<Value> state;
};

Rebuild rebuild_of(Value value) {
    if (Storages::is_storage(value)) return {Recipe::Storage, value};
    std::string_view function = value.function();
    Rebuild rebuild{.arguments = value.arguments()};
    constexpr int most_wrappers = 4;
    for (int count = 0; count < most_wrappers && function.starts_with("torch."); ++count) {
        const Value arguments = rebuild.arguments;
        if (function == "torch._tensor._rebuild_from_type_v2" || function == "torch._tensor._rebuild_from_type") {
            function = arguments[0].name();
            rebuild.arguments = arguments[2];
        } else if (function.starts_with("torch._utils._rebuild_parameter") ||
                   function == "torch.nn.parameter.Parameter") {
            function = arguments[0].function();
            rebuild.arguments = arguments[0].arguments();
        } else {
            const auto known = std::ranges::find(recipes, function, &std::pair<std::string_view, Recipe>::first);
            if (known != recipes.end()) rebuild.recipe = known->second;
            break;
        }
        if (arguments[3].has_parts() && !rebuild.state) rebuild.state = arguments[3];
    }
    // TorchScript gives a sparse tensor other arguments. Its parts then show as those of any unknown object do.
    if (rebuild.recipe == Recipe::Sparse && rebuild.arguments[0].kind() != pickle::Kind::Call)
        rebuild.recipe = Recipe::Unknown;
    return rebuild;
}

/// A last axis over the two halves of each element. Those of a float4 pair join the axis before, as in safetensors.
Layout in_halves(const Layout& pairs, bool joins) {
    Dims dims = pairs.dims();
    Dims strides = pairs.strides();
    for (std::int64_t& stride : strides) stride = checked_multiply(stride, 2);
    const bool can_join = joins && !dims.empty() && (strides.back() == 2 || dims.back() <= 1);
    if (can_join) {
        dims.back() = checked_multiply(dims.back(), 2);
        strides.back() = 1;
    } else {
        dims.push_back(2);
        strides.push_back(1);
    }
    return {dims, strides, checked_multiply(pairs.offset(), 2)};
}

Array array_over(const Storage& storage, const Type& type, const Layout& layout, Value metadata) {
    const pickle::Coding coding{type.dtype,
                                {0, storage.is_big_endian ? std::endian::big : std::endian::little},
                                storage.is_big_endian,
                                metadata.find("neg").is_true(),
                                metadata.find("conj").is_true()};
    const DType::Kind kind = type.dtype.kind();
    const bool has_sign = type.dtype.item_bytes() > 1 || type.dtype.is_integer();
    if ((coding.is_conjugated && kind != DType::Kind::Complex) ||
        (coding.is_negated && (!has_sign || type.dtype.item_bits() < 8))) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("a conjugated or negated view of {} is not supported", type.name));
    }
    return Array::over(storage.buffer, coding, type.is_pair ? in_halves(layout, type.dtype.item_bits() < 8) : layout);
}

Leaf meta_leaf(Value arguments) {
    const std::string_view name = arguments[0].name();
    return {{.dtype_name = std::string(name.substr(name.rfind('.') + 1)),
             .shape = Shape(arguments[1].integers()),
             .error = "it is a meta tensor, which has a shape but no values"},
            ErrorKind::NotImplemented};
}

}  // namespace

bool Rebuilder::is_tensor(Value value) const {
    return rebuild_of(value).recipe != Recipe::Unknown;
}

Array Rebuilder::strided(Value arguments, const Type* type, Value metadata) {
    const Storage storage = storages_.at(arguments[0]);
    const Layout layout(arguments[2].integers(), arguments[3].integers(),
                        checked_add(arguments[1].integer(), storage.offset));
    return array_over(storage, type != nullptr ? *type : *storage.type, layout, metadata);
}

Array Rebuilder::array_at(Value value) {
    const Rebuild rebuild = rebuild_of(value);
    const Value arguments = rebuild.arguments;
    switch (rebuild.recipe) {
        case Recipe::Typed: return strided(arguments, nullptr, arguments[6]);
        case Recipe::Untyped: return strided(arguments, &Type::named(arguments[6].name()), arguments[7]);
        case Recipe::Storage: {
            const Storage storage = storages_.at(value);
            return array_over(storage, *storage.type, Layout({storage.count}, {1}, storage.offset), value[-1]);
        }
        default: pickle::throw_malformed("a tensor that it is made of is missing");
    }
}

pickle::Recognition Rebuilder::describe(Value value) {
    const Rebuild rebuild = rebuild_of(value);
    const Value arguments = rebuild.arguments;
    pickle::Recognition recognition{.state = rebuild.state};
    std::vector<Leaf>& leaves = recognition.leaves;
    switch (rebuild.recipe) {
        case Recipe::Quantised: leaves = describe_quantised(*this, arguments); break;
        case Recipe::Sparse: leaves = describe_sparse(*this, arguments); break;
        case Recipe::Nested: leaves = describe_nested(arguments); break;
        case Recipe::Meta: leaves = {meta_leaf(arguments)}; break;
        default: leaves = {Leaf::of(array_at(value))};
    }
    if (rebuild.recipe == Recipe::Untyped) {
        const Type& type = Type::named(arguments[6].name());
        if (type.name != leaves.front().entry.dtype_name) leaves.front().entry.encoding = type.name;
    }
    for (Leaf& leaf : leaves) leaf.is_torch = true;
    return recognition;
}

/// From (buffer, sizes, strides, offsets), where the last three have a row for each part.
std::vector<Leaf> Rebuilder::describe_nested(Value arguments) {
    constexpr std::int64_t most_parts = 100'000;
    const Array whole = array_at(arguments[0]);
    const Array sizes = array_at(arguments[1]);
    const Array strides = array_at(arguments[2]);
    const Array offsets = array_at(arguments[3]);
    const Shape& table = sizes.layout.shape();
    if (table.ndim() != 2 || table[1] > max_rank || strides.layout.shape() != table ||
        offsets.layout.shape() != Shape{table[0]} || !offsets.layout.is_contiguous()) {
        pickle::throw_malformed("the sizes, strides and offsets of its parts do not fit together");
    }
    if (table[0] > most_parts - nested_part_count_) {
        throw Error(ErrorKind::NotImplemented,
                    fmt::format("the nested tensors of a file may have {} parts", most_parts));
    }
    const Dims starts = offsets.values()->read_all().view().to_vector<std::int64_t>();
    nested_part_count_ += table[0];
    const Tensor all_sizes = sizes.values()->read_all();
    const Tensor all_strides = strides.values()->read_all();
    std::vector<Leaf> leaves;
    for (std::int64_t part = 0; part < table[0]; ++part) {
        Array array = whole;
        array.layout = Layout(all_sizes.view().select(0, part).to_vector<std::int64_t>(),
                              all_strides.view().select(0, part).to_vector<std::int64_t>(),
                              checked_add(starts[part], whole.layout.offset()));
        array.layout = pickle::with_plain_strides(array.layout);
        leaves.push_back(Leaf::of(std::move(array), fmt::format("/{}", part), fmt::format("[{}]", part)));
    }
    return leaves;
}

}  // namespace loupe::torch
