#include "core/formats/onnx/tensor_proto.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "core/formats/onnx/schema.h"
#include "core/source/file_source.h"
#include "core/source/packed_source.h"
#include "core/tensor/literal.h"

namespace loupe::onnx {
namespace {

namespace proto = schema::tensor;

/// So that offsets and sizes can be added.
constexpr std::int64_t largest_extent_bytes = std::int64_t{1} << 60;

/// What the fields of a TensorProto say about its data.
struct DataFields {
    std::optional<Extent> raw;
    bool is_external = false;
    bool is_segment = false;
    /// By the number of a field: how often it appears, and the last time.
    std::array<std::int64_t, proto::uint64_data + 1> counts{};
    std::array<Field, proto::uint64_data + 1> last{};
};

ValueList list_for(DType dtype, Extent message) {
    if (dtype.component() == DType::Float32) return {message, proto::float_data, WireType::Fixed32};
    if (dtype.component() == DType::Float64) return {message, proto::double_data, WireType::Fixed64};
    if (dtype == DType::String) return {message, proto::string_data, WireType::Length};
    if (dtype == DType::Int64) return {message, proto::int64_data};
    return {message, dtype == DType::UInt32 || dtype == DType::UInt64 ? proto::uint64_data : proto::int32_data};
}

std::int64_t decimal_of(const std::string& key, const std::string& text) {
    const std::string_view digits = trimmed(text);
    std::int64_t value = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (failure != std::errc() || end != digits.data() + digits.size() || value < 0 || value > largest_extent_bytes) {
        throw_invalid(fmt::format("the {} of its external data is {}, not a number of bytes", key, excerpt(text)));
    }
    return value;
}

RawData external_data(Wire& wire, Extent message, std::int64_t size_bytes) {
    RawData data{.extent = {0, size_bytes}};
    wire.for_each(message, [&](const Field& field) {
        if (!field.is_delimited(proto::external_data)) return;
        const std::string key = wire.name_in(field.payload, schema::pair::key);
        const std::string value = wire.name_in(field.payload, schema::pair::value);
        if (key == "location") data.location = value;
        if (key == "offset") data.extent.offset_bytes = decimal_of(key, value);
        if (key == "checksum") data.has_checksum = !value.empty();
        // ONNX takes a length of 0 for none.
        if (const std::int64_t length = key == "length" ? decimal_of(key, value) : 0;
            length > 0 && length != size_bytes) {
            throw_invalid(fmt::format("its external data has {} bytes, but its shape needs {}", length, size_bytes));
        }
    });
    if (data.location.empty()) throw_invalid("its external data has no location");
    return data;
}

/// Throws InvalidArgument where the fields contradict each other.
void find_data(Wire& wire, const DataFields& fields, TensorRecord& tensor) {
    const DType dtype = tensor.dtype.value();
    const Shape& shape = tensor.shape.value();
    const ValueList list = list_for(dtype, tensor.message);
    const std::int64_t appearances = fields.counts[list.number];
    const Field& last = fields.last[list.number];
    const std::int64_t size_bytes = raw_size_bytes(shape, dtype);
    const bool has_raw = fields.raw && (fields.raw->size_bytes > 0 || appearances == 0);
    const bool is_one_fixed_run = appearances == 1 && last.type == WireType::Length &&
                                  (list.item_type == WireType::Fixed32 || list.item_type == WireType::Fixed64);
    if (dtype != DType::String && fields.is_external) {
        tensor.data = external_data(wire, tensor.message, size_bytes);
    } else if (dtype != DType::String && (has_raw || is_one_fixed_run)) {
        const Extent extent = has_raw ? *fields.raw : last.payload;
        if (extent.size_bytes != size_bytes) {
            throw_invalid(fmt::format("its data has {} bytes, but its shape needs {}", extent.size_bytes, size_bytes));
        }
        tensor.data = RawData{.extent = extent};
    } else if (appearances > 0 || size_bytes == 0) {
        tensor.data = list;
    } else {
        throw_invalid("it has no data");
    }
}

}  // namespace

std::optional<DType> dtype_of(std::int64_t data_type) {
    constexpr std::array dtypes{
        DType::Float32,  DType::UInt8,        DType::Int8,           DType::UInt16,        DType::Int16,
        DType::Int32,    DType::Int64,        DType::String,         DType::Bool,          DType::Float16,
        DType::Float64,  DType::UInt32,       DType::UInt64,         DType::Complex64,     DType::Complex128,
        DType::BFloat16, DType::Float8E4M3Fn, DType::Float8E4M3Fnuz, DType::Float8E5M2,    DType::Float8E5M2Fnuz,
        DType::UInt4,    DType::Int4,         DType::Float4E2M1Fn,   DType::Float8E8M0Fnu, DType::UInt2,
        DType::Int2,
    };
    if (data_type < 1 || data_type > std::ssize(dtypes)) return std::nullopt;
    return dtypes[static_cast<std::size_t>(data_type - 1)];
}

std::int64_t raw_size_bytes(const Shape& shape, DType dtype) {
    if (shape.num_elements() > largest_extent_bytes / dtype.item_bytes()) {
        throw_invalid("no file can hold its shape, " + shape.to_string());
    }
    return dtype.item_bits() < 8 ? packed_size_bytes(shape.num_elements(), dtype)
                                 : shape.num_elements() * dtype.item_bytes();
}

SourcePtr open_raw(BytesPtr file, std::int64_t offset_bytes, const Shape& shape, DType dtype) {
    if (dtype.item_bits() < 8) return make_packed_source(std::move(file), offset_bytes, shape, dtype);
    return std::make_shared<FileSource>(std::move(file), FilePlacement{offset_bytes}, shape, dtype);
}

void read_shape(Wire& wire, Extent message, std::uint32_t dims_number, TensorRecord& tensor) {
    Dims dims;
    wire.for_each(message, [&](const Field& field) {
        if (field.number != dims_number) return;
        wire.for_each_integer(field, [&](std::int64_t size) {
            if (std::ssize(dims) <= max_rank) dims.push_back(size);
        });
    });
    try {
        tensor.shape = Shape(dims);
    } catch (const Error& error) {
        tensor.error = Error(ErrorKind::BadFile, error.what());
    }
}

TensorRecord read_tensor_proto(Wire& wire, Extent message) {
    TensorRecord tensor{.message = message};
    DataFields fields;
    wire.for_each(message, [&](const Field& field) {
        if (field.is_integer(proto::data_type)) tensor.data_type = field.integer();
        if (field.is_delimited(proto::name)) tensor.name = wire.name(field);
        if (field.is_delimited(proto::raw_data)) fields.raw = field.payload;
        if (field.is_delimited(proto::segment)) fields.is_segment = true;
        if (field.is_integer(proto::data_location)) fields.is_external = field.value == 1;
        if (field.number >= fields.counts.size()) return;
        ++fields.counts[field.number];
        fields.last[field.number] = field;
    });
    tensor.dtype = dtype_of(tensor.data_type);
    read_shape(wire, message, proto::dims, tensor);
    if (!tensor.dtype) {
        tensor.error = Error(ErrorKind::NotImplemented, fmt::format("ONNX data type {} is unknown", tensor.data_type));
    } else if (fields.is_segment) {
        tensor.error = Error(ErrorKind::NotImplemented, "it is only a segment of a larger tensor");
    }
    try {
        if (!tensor.error) find_data(wire, fields, tensor);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument) throw;
        tensor.error = Error(ErrorKind::BadFile, error.what());
    }
    return tensor;
}

}  // namespace loupe::onnx
