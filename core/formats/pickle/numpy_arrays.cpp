#include "core/formats/pickle/numpy_arrays.h"

#include <fmt/core.h>

#include "core/formats/pickle/numpy_dtype.h"
#include "core/formats/pickle/object_array.h"
#include "core/source/memory_source.h"

namespace loupe::pickle {
namespace {

/// The state of these two is (version, shape, dtype, is_fortran, data), and a masked array's goes on with its mask.
constexpr std::string_view reconstruct = "numpy._core.multiarray._reconstruct";
constexpr std::string_view reconstruct_masked = "numpy.ma.core._mareconstruct";
/// Protocol 5 calls it with (data, dtype, shape, order[, order of axes]).
constexpr std::string_view from_buffer = "numpy._core.numeric._frombuffer";

Layout layout_from_buffer(Value arguments) {
    const Shape shape(arguments[2].integers());
    if (arguments[3].is("F")) return Layout::column_major(shape);
    if (!arguments[4].is_sequence()) return Layout::row_major(shape);
    std::vector<int> axes;
    for (const std::int64_t axis : arguments[4].integers()) axes.push_back(resolve_axis(axis, shape.ndim()));
    return Layout::row_major(shape).transposed(axes);
}

}  // namespace

bool is_array(Value value) {
    const std::string_view function = value.function();
    return function == reconstruct || function == reconstruct_masked || function == from_buffer ||
           is_joblib_array(value);
}

bool is_joblib_array(Value value) {
    return value.function().ends_with("joblib.numpy_pickle.NumpyArrayWrapper");
}

std::optional<ObjectArray> ObjectArray::of(Value value) {
    const Value items = value.state()[4];
    if (items.kind() != Kind::List || !is_array(value)) return std::nullopt;
    try {
        const Shape shape(value.state()[1].integers());
        return shape.num_elements() == items.size() ? std::optional(ObjectArray{shape, items}) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

Recognition NumpyReader::describe(Value array) {
    if (const std::optional<ObjectArray> objects = ObjectArray::of(array)) return describe_objects(array, *objects);
    if (array.function() == from_buffer) {
        const Value arguments = array.arguments();
        return {{describe_elements(arguments[0], descr_at(arguments[1]), layout_from_buffer(arguments), "")}};
    }
    const Value state = array.state();
    if (is_joblib_array(array)) {
        const Shape shape(state.find("shape").integers());
        const Layout layout = state.find("order").is("F") ? Layout::column_major(shape) : Layout::row_major(shape);
        return {{describe_elements(array[0], descr_at(state.find("dtype")), layout, "")}};
    }
    const Shape shape(state[1].integers());
    const Layout layout = state[3].is_true() ? Layout::column_major(shape) : Layout::row_major(shape);
    const Descr& descr = descr_at(state[2]);
    Recognition recognition{{describe_elements(state[4], descr, layout, "")}};
    if (array.function() == reconstruct_masked && descr.dtype && descr.dtype->kind() != DType::Kind::Record) {
        recognition.leaves.front().python = ".data";
        recognition.leaves.push_back(describe_elements(state[5], Descr::parse("|b1"), layout, " (mask)"));
        recognition.leaves.back().python = ".mask";
    }
    return recognition;
}

const Descr& NumpyReader::descr_at(Value dtype) {
    const auto known = descrs_.find(dtype.id());
    return known != descrs_.end() ? known->second : descrs_.emplace(dtype.id(), descr_of(dtype)).first->second;
}

Leaf NumpyReader::describe_elements(Value data, const Descr& descr, const Layout& layout, std::string suffix) {
    const std::optional<ByteString> string = data.byte_string();
    if (!descr.dtype || descr.dtype->has_handles() || !string) {
        return {{.name = std::move(suffix),
                 .dtype_name = descr.name,
                 .shape = layout.shape(),
                 .error = descr.dtype ? "its data is not in the pickle" : descr.obstacle},
                ErrorKind::NotImplemented};
    }
    std::shared_ptr<Buffer>& buffer = buffers_[string->id];
    const bool is_shared = buffer != nullptr;
    const std::int64_t size_bytes = checked_multiply(layout.num_elements(), descr.dtype->item_bytes());
    if (!is_shared) buffer = Buffer::in_pickle(data.graph(), origin_, *string, size_bytes);
    // Python keeps one object for each single byte, so whatever else has that value refers to this place.
    if (is_shared || size_bytes == 1) {
        buffer->origin.read_only_reason = "the pickle may use the same bytes for other values";
    }
    const Coding coding{*descr.dtype, {.swap = descr.swap}, descr.byte_order == std::endian::big};
    return Leaf::of(Array::over(buffer, coding, layout), std::move(suffix));
}

Recognition NumpyReader::describe_objects(Value array, const ObjectArray& objects) const {
    Leaf leaf{{.dtype_name = "object", .shape = objects.shape}, ErrorKind::NotImplemented};
    const std::optional<DType> dtype = objects.items.size() == 0 ? DType::String : common_dtype(objects.items);
    if (!dtype) {
        leaf.entry.error = "the array holds pickled Python objects, which are never run; its attributes show them";
        return {{std::move(leaf)}, objects.shape.ndim() == 0 ? objects.items[0] : objects.items};
    }
    leaf.entry.dtype_name = dtype->name();
    leaf.entry.encoding = "object";
    leaf.compute = [objects, dtype = *dtype, id = fmt::format("objects:{}@{}", origin_.id, array.id())] {
        return StoredTensor{
            .storage_id = id,
            .storage = std::make_shared<MemorySource>(tensor_of_items(objects.items, objects.shape, dtype)),
            .layout = Layout::row_major(objects.shape),
            .storage_text = "pickled Python objects",
            .read_only_reason = "its elements are pickled Python objects"};
    };
    return {{std::move(leaf)}};
}

}  // namespace loupe::pickle
