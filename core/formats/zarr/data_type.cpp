#include "core/formats/zarr/data_type.h"

#include <algorithm>
#include <charconv>

#include "core/formats/npy/descr.h"
#include "core/formats/text.h"
#include "core/formats/zarr/codecs/codecs.h"
#include "core/tensor/time_text.h"

namespace loupe::zarr {
namespace {

constexpr std::int64_t largest_item_bytes = 16 << 20;

Swap swap_of_items(DType dtype, const ByteSwap& swap) {
    if (swap.is_empty()) return nullptr;
    return [dtype, swap](std::span<std::byte> items) {
        swap.apply(TensorView(items.data(), Shape{std::ssize(items) / dtype.item_bytes()}, dtype));
    };
}

DType of_bounded_size(DType dtype) {
    if (dtype.item_bytes() <= largest_item_bytes) return dtype;
    throw Error(ErrorKind::NotImplemented, "an element of it has over 16 MiB");
}

PythonLiteral literal_of_json(const Json& json) {
    using Kind = PythonLiteral::Kind;
    if (json.kind == Json::Kind::Text) return {.kind = Kind::Text, .text = json.text};
    if (json.kind == Json::Kind::Number) return {.kind = Kind::Integer, .number = json.as_integer()};
    PythonLiteral list{.kind = Kind::List};
    for (const Json& item : json.as_list()) list.items.push_back(literal_of_json(item));
    return list;
}

/// By the name that both ml_dtypes and Zarr's extensions give it.
std::optional<DType> number_named(const std::string& name) {
    const auto found = std::ranges::find(DType::numeric(), name, &DType::name);
    if (found == DType::numeric().end() || found->component() == DType::LongDouble) return std::nullopt;
    return *found;
}

DType time_type_of(const std::string& name, const Json& settings) {
    std::string unit = settings.at("unit").as_text();
    if (unit == "μs") unit = "us";
    const std::int64_t multiple = settings["scale_factor"].integer_or(1);
    const TimeUnit tick =
        unit == "generic" ? TimeUnit{} : parse_unit_suffix("[" + std::to_string(multiple) + unit + "]");
    return name == "numpy.datetime64" ? DType::datetime(tick) : DType::timedelta(tick);
}

DType record_type_of(const Json& settings) {
    std::vector<DType::Field> fields;
    for (const Json& field : settings.at("fields").as_list()) {
        // Under its old name, a field was a pair.
        const bool is_pair = field.kind == Json::Kind::List && field.items.size() == 2;
        fields.push_back({abbreviated((is_pair ? field.items[0] : field.at("name")).as_text(), SIZE_MAX),
                          data_type_of_version_3(is_pair ? field.items[1] : field.at("data_type"))});
        if (fields.back().dtype.has_handles()) field.refuse("a field of fixed size");
    }
    return DType::record(std::move(fields));
}

DType unbounded_type_of(const Json& type) {
    const std::string& name = extension_name(type);
    const Json& settings = type["configuration"];
    if (const auto number = number_named(name)) return *number;
    if (name == "string") return DType::String;
    if (name == "bytes" || name == "variable_length_bytes") return DType::Blob;
    if (name == "null_terminated_bytes") return DType::bytes(settings.at("length_bytes").as_integer());
    if (name == "raw_bytes") return DType::raw(settings.at("length_bytes").as_integer());
    if (name == "fixed_length_utf32") return DType::text(settings.at("length_bytes").as_integer() / 4);
    if (name == "numpy.datetime64" || name == "numpy.timedelta64") return time_type_of(name, settings);
    if (name == "struct" || name == "structured") return record_type_of(settings);
    std::int64_t bits = 0;
    const char* const end = name.data() + name.size();
    if (name.starts_with('r') && std::from_chars(name.data() + 1, end, bits).ptr == end && bits > 0 && bits % 8 == 0) {
        return DType::raw(bits / 8);
    }
    throw Error(ErrorKind::NotImplemented, "the data type '" + abbreviated(name, 80) + "' is not supported");
}

[[noreturn]] void refuse_dtype(DType dtype, int version) {
    throw Error(ErrorKind::NotImplemented,
                "Zarr " + std::to_string(version) + " has no data type for " + abbreviated(dtype.name(), 200));
}

Json describe_for_version_2(DType dtype) {
    if (dtype.kind() != DType::Kind::Record) {
        if (const auto text = Descr::text_of(dtype)) return Json::of_text(*text);
        if (!dtype.is_numeric()) refuse_dtype(dtype, 2);
        return Json::of_text(dtype.name());
    }
    Json fields = Json::of_list({});
    for (const DType::Field& field : dtype.fields()) {
        const bool is_block = field.dtype.kind() == DType::Kind::SubArray;
        Json item = Json::of_list(
            {Json::of_text(field.name), describe_for_version_2(is_block ? field.dtype.element() : field.dtype)});
        if (is_block) item.items.push_back(Json::of_integers(field.dtype.subarray_shape().dims()));
        fields.items.push_back(std::move(item));
    }
    return fields;
}

Json describe_for_version_3(DType dtype) {
    const auto extension = [](const char* name, const Json& settings) {
        return Json::of_object({{"name", Json::of_text(name)}, {"configuration", settings}});
    };
    const auto sized = [&](const char* name) {
        return extension(name, Json::of_object({{"length_bytes", Json::of_integer(dtype.item_bytes())}}));
    };
    const auto timed = [&](const char* name) {
        const std::string suffix = unit_suffix({dtype.time_unit().base});
        const std::string unit = suffix.empty() ? "generic" : suffix.substr(1, suffix.size() - 2);
        return extension(name, Json::of_object({{"unit", Json::of_text(unit)},
                                                {"scale_factor", Json::of_integer(dtype.time_unit().multiple)}}));
    };
    if (dtype.is_numeric() && dtype.component() != DType::LongDouble) return Json::of_text(dtype.name());
    switch (dtype.kind()) {
        case DType::Kind::Text: return dtype.is_variable() ? Json::of_text("string") : sized("fixed_length_utf32");
        case DType::Kind::Bytes:
            return dtype.is_variable() ? Json::of_text("variable_length_bytes") : sized("null_terminated_bytes");
        case DType::Kind::Raw: return sized("raw_bytes");
        case DType::Kind::DateTime: return timed("numpy.datetime64");
        case DType::Kind::TimeDelta: return timed("numpy.timedelta64");
        default: break;
    }
    if (dtype.kind() != DType::Kind::Record || dtype.has_handles()) refuse_dtype(dtype, 3);
    Json fields = Json::of_list({});
    for (const DType::Field& field : dtype.fields()) {
        fields.items.push_back(
            Json::of_object({{"name", Json::of_text(field.name)}, {"data_type", describe_for_version_3(field.dtype)}}));
    }
    return extension("struct", Json::of_object({{"fields", fields}}));
}

}  // namespace

Swap byte_swap_of(DType dtype, std::endian order) {
    return swap_of_items(dtype, ByteSwap::of(dtype, order));
}

DataType data_type_of_descr(const Json& descr) {
    if (const auto number = number_named(descr.text)) return {*number, byte_swap_of(*number, std::endian::little)};
    const Descr parsed = Descr::from(literal_of_json(descr));
    if (!parsed.dtype) throw Error(ErrorKind::NotImplemented, parsed.obstacle);
    return {of_bounded_size(*parsed.dtype), swap_of_items(*parsed.dtype, parsed.swap)};
}

DataType data_type_of_version_2(const Json& metadata) {
    const Json& descr = metadata.at("dtype");
    if (descr.text != "|O" && descr.text != "O") return data_type_of_descr(descr);
    const std::vector<Json>& filters = metadata["filters"].items;
    const Json& codec = filters.empty() ? metadata["compressor"] : filters.front();
    return {codec["id"].text == "vlen-utf8" ? DType::String : DType::Blob};
}

DType data_type_of_version_3(const Json& type) {
    return of_bounded_size(unbounded_type_of(type));
}

Json describe_data_type(DType dtype, int version) {
    of_bounded_size(dtype);
    if (version == 3) return describe_for_version_3(dtype);
    return dtype == DType::String || dtype == DType::Blob ? Json::of_text("|O") : describe_for_version_2(dtype);
}

DType storable_dtype(DType dtype) {
    if (dtype.kind() == DType::Kind::Enum) return dtype.underlying();
    if (dtype.kind() == DType::Kind::SubArray)
        return DType::subarray(storable_dtype(dtype.element()), dtype.subarray_shape());
    if (dtype.kind() != DType::Kind::Record) return dtype;
    std::vector<DType::Field> fields = dtype.fields();
    for (DType::Field& field : fields) field.dtype = storable_dtype(field.dtype);
    return DType::record(std::move(fields));
}

}  // namespace loupe::zarr
