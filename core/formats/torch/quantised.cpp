// Quantised tensors, whose values are (code - zero point) × scale.
#include <fmt/core.h>

#include "core/formats/pickle/mapped_blocks.h"
#include "core/formats/pickle/object_array.h"
#include "core/formats/torch/rebuild.h"
#include "core/source/memory_source.h"
#include "core/source/packed_source.h"

namespace loupe::torch {
namespace {

using pickle::Array;
using pickle::Leaf;
using pickle::Value;

struct Quantiser {
    /// Along which the scale and the zero point change; negative if they do not.
    int axis = -1;
    /// Vectors, with a value for each index of that axis, or else with one.
    SourcePtr scales;
    SourcePtr zero_points;

    std::vector<double> of_region(const Source& vector, const Region& region, const std::stop_token& stop) const {
        return vector.read({axis < 0 ? Range{} : region[axis]}, stop).view().to_vector<double>();
    }

    /// It rounds where PyTorch does, so that the bits agree.
    void dequantise(const Source& codes, const Region& region, float* values, const std::stop_token& stop) const {
        const std::vector<std::int32_t> block = codes.read(region, stop).view().to_vector<std::int32_t>();
        const std::vector<double> scale = of_region(*scales, region, stop);
        const std::vector<double> zero = of_region(*zero_points, region, stop);
        if (axis < 0) {
            const auto narrow_scale = convert_element<float>(scale[0]);
            for (const std::int32_t code : block) *values++ = convert_element<float>(code - zero[0]) * narrow_scale;
            return;
        }
        const std::int64_t run = Layout::row_major(region.shape()).strides()[axis];
        std::size_t channel = 0;
        for (std::int64_t start = 0; start < std::ssize(block); start += run, channel = (channel + 1) % scale.size()) {
            const auto narrow_zero = convert_element<float>(zero[channel]);
            for (std::int64_t at = start; at < start + run; ++at) {
                values[at] = convert_element<float>((static_cast<float>(block[at]) - narrow_zero) * scale[channel]);
            }
        }
    }
};

using SourceMaker = std::function<SourcePtr()>;

SourceMaker vector_in_memory(Tensor values) {
    return [source = std::make_shared<MemorySource>(std::move(values))] { return source; };
}

/// One value for each channel: a tensor, which gets a leaf of its own, or in old files a list.
SourceMaker channel_vector(Rebuilder& rebuilder, Value value, std::int64_t count, std::vector<Leaf>& leaves,
                           const char* suffix, const char* python) {
    if (value.is_sequence()) {
        if (value.size() != count) pickle::throw_malformed("it has other channels than its scales");
        return [value, count] {
            return std::make_shared<MemorySource>(pickle::tensor_of_items(value, {count}, DType::Float64));
        };
    }
    const Array array = rebuilder.array_at(value);
    if (array.layout.shape() != Shape{count}) pickle::throw_malformed("it has other channels than its scales");
    leaves.push_back(Leaf::of(array, suffix, python));
    return [array] { return array.values(); };
}

StoredTensor open_dequantised(const Array& array, const Quantiser& quantiser, std::string id, std::string text) {
    const SourcePtr codes = array.values();
    const auto fill = [codes, quantiser](const Region& region, const TensorView& block, const std::stop_token& stop) {
        quantiser.dequantise(*codes, region, block.as_float(), stop);
    };
    const auto facts = [codes, quantiser](std::int64_t position) {
        const Region element = Region::element(codes->shape().unravel(position));
        const Region channel{quantiser.axis < 0 ? Range{} : element[quantiser.axis]};
        const auto shown = [](const Tensor& one) {
            return Scalar::from_bytes(one.dtype(), one.view().data()).to_string();
        };
        return std::vector<Attribute>{{"code", shown(codes->read(element))},
                                      {"scale", shown(quantiser.scales->read(channel))},
                                      {"zero point", shown(quantiser.zero_points->read(channel))}};
    };
    return {
        .storage_id = std::move(id),
        .storage = pickle::make_mapped_source(codes, DType::Float32, fill),
        .layout = Layout::row_major(codes->shape()),
        .storage_text = std::move(text),
        .read_only_reason = "its values are computed from codes and scales; edit the \"(codes)\" beside it and save",
        .cell_facts = facts};
}

}  // namespace

/// The fifth argument is (per_tensor_affine, scale, zero point) or (per_channel_affine, scales, zero points, axis).
std::vector<Leaf> describe_quantised(Rebuilder& rebuilder, Value arguments) {
    const Array codes = rebuilder.strided(arguments, nullptr, arguments[-1]);
    const Shape& shape = codes.layout.shape();
    if (!codes.dtype().is_integer()) pickle::throw_malformed("its codes are not integers");
    std::vector<Leaf> leaves{Leaf{}, Leaf::of(codes, " (codes)", ".int_repr()")};

    const Value parameters = arguments[4];
    const std::string_view scheme = parameters[0].name();
    int axis = -1;
    SourceMaker scales;
    SourceMaker zero_points;
    std::string text(rebuilder.storages().at(arguments[0]).type->name);
    Leaf own{{.dtype_name = "float32", .shape = shape, .error = codes.error(), .encoding = text}};
    if (scheme == "torch.per_tensor_affine") {
        scales = vector_in_memory(Tensor::from_data_and_shape(std::vector{parameters[1].number()}, {1}));
        zero_points = vector_in_memory(Tensor::from_data_and_shape(std::vector{parameters[2].integer()}, {1}));
        text += fmt::format(", scale {}, zero point {}", parameters[1].number(), parameters[2].integer());
    } else if (scheme.starts_with("torch.per_channel_affine")) {
        axis = resolve_axis(parameters[3].integer(), shape.ndim());
        scales = channel_vector(rebuilder, parameters[1], shape[axis], leaves, " (scales)", ".q_per_channel_scales()");
        zero_points = channel_vector(rebuilder, parameters[2], shape[axis], leaves, " (zero points)",
                                     ".q_per_channel_zero_points()");
        text += fmt::format(", a scale for each index of axis {}", axis);
    } else {
        own.entry.error = fmt::format("the quantisation scheme '{}' is not supported", scheme);
        own.error_kind = ErrorKind::NotImplemented;
    }
    const DType dtype = codes.dtype();
    own.entry.encoded_bytes = dtype.item_bits() < 8 ? packed_size_bytes(shape.num_elements(), dtype)
                                                    : checked_multiply(shape.num_elements(), dtype.item_bytes());
    own.python = ".dequantize()";
    own.compute = [=, id = fmt::format("dequantised {}:{}", arguments.id(), codes.buffer->origin.id)] {
        return open_dequantised(codes, {axis, scales(), zero_points()}, id, text);
    };
    leaves.front() = std::move(own);
    return leaves;
}

}  // namespace loupe::torch
