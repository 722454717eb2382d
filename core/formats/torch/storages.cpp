#include "core/formats/torch/storages.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/formats/text.h"
#include "core/formats/torch/legacy.h"

namespace loupe::torch {
namespace {

using pickle::Value;

constexpr auto types = std::to_array<Type>({
    {"float32", "FloatStorage", DType::Float32},
    {"float16", "HalfStorage", DType::Float16},
    {"bfloat16", "BFloat16Storage", DType::BFloat16},
    {"float64", "DoubleStorage", DType::Float64},
    {"int64", "LongStorage", DType::Int64},
    {"int32", "IntStorage", DType::Int32},
    {"int16", "ShortStorage", DType::Int16},
    {"int8", "CharStorage", DType::Int8},
    {"uint8", "ByteStorage", DType::UInt8},
    {"uint8", "UntypedStorage", DType::UInt8},
    {"uint8", "_UntypedStorage", DType::UInt8},
    {"bool", "BoolStorage", DType::Bool},
    {"complex64", "ComplexFloatStorage", DType::Complex64},
    {"complex128", "ComplexDoubleStorage", DType::Complex128},
    {"qint8", "QInt8Storage", DType::Int8},
    {"quint8", "QUInt8Storage", DType::UInt8},
    {"qint32", "QInt32Storage", DType::Int32},
    {"quint4x2", "QUInt4x2Storage", DType::UInt4},
    {"quint2x4", "QUInt2x4Storage", DType::UInt2},
    {"uint16", "", DType::UInt16},
    {"uint32", "", DType::UInt32},
    {"uint64", "", DType::UInt64},
    {"float8_e4m3fn", "", DType::Float8E4M3Fn},
    {"float8_e4m3fnuz", "", DType::Float8E4M3Fnuz},
    {"float8_e5m2", "", DType::Float8E5M2},
    {"float8_e5m2fnuz", "", DType::Float8E5M2Fnuz},
    {"float8_e8m0fnu", "", DType::Float8E8M0Fnu},
    {"float4_e2m1fn_x2", "", DType::Float4E2M1Fn, true},
    {"complex32", "", DType::Float16, true},
    {"bits1x8", "", DType::UInt8},
    {"bits2x4", "", DType::UInt8},
    {"bits4x2", "", DType::UInt8},
    {"bits8", "", DType::UInt8},
    {"bits16", "", DType::UInt16},
});

const Type& find_type(std::string_view global, std::string_view Type::*field, std::string_view what) {
    const std::string_view name = global.substr(global.rfind('.') + 1);
    if (name.empty()) pickle::throw_malformed(fmt::format("its {} is missing", what));
    const auto found = std::ranges::find(types, name, field);
    if (found != types.end()) return *found;
    throw Error(ErrorKind::NotImplemented, fmt::format("the {} {} is not supported", what, abbreviated(global, 80)));
}

}  // namespace

const Type& Type::named(std::string_view global) {
    return find_type(global, &Type::name, "dtype");
}

const Type& Type::of_storage(std::string_view global) {
    return find_type(global, &Type::storage_class, "storage class");
}

std::shared_ptr<pickle::Buffer> missing_buffer(const std::string& key, std::string error, ErrorKind kind) {
    return std::make_shared<pickle::Buffer>(
        pickle::Buffer{.origin = {"missing " + key}, .error = std::move(error), .error_kind = kind});
}

bool Storages::is_storage_id(Value value) {
    return value.kind() == pickle::Kind::Persistent && value.arguments()[0].is("storage");
}

bool Storages::is_storage(Value value) {
    return is_storage_id(value) || value.function() == "torch.storage._load_from_bytes";
}

Storage Storages::at(Value value) {
    if (!is_storage(value)) pickle::throw_malformed("its storage is missing");
    if (!is_storage_id(value)) return embedded(value);
    const Value id = value.arguments();
    Storage storage{.type = &Type::of_storage(id[1].name()), .count = id[4].integer(), .is_big_endian = is_big_endian_};
    if (const Value part = id[5]; part.is_sequence()) {
        storage.offset = part[1].integer();
        storage.count = part[2].integer();
    }
    const std::string key = id[2].text();
    std::shared_ptr<pickle::Buffer>& buffer = by_key_[key];
    if (!buffer) {
        buffer = finder_ ? finder_(key)
                         : missing_buffer(key, "its data is outside this pickle; open the whole PyTorch file instead");
    }
    storage.buffer = buffer;
    return storage;
}

/// The call's argument is a whole file in the legacy format, which holds only the storage.
Storage Storages::embedded(Value call) {
    const std::optional<pickle::ByteString> string = call.arguments()[0].byte_string();
    if (!string) pickle::throw_malformed("its storage has no data");
    const auto [known, is_new] = embedded_.try_emplace(string->id);
    if (!is_new && !known->second.buffer) pickle::throw_malformed("its storage cannot be read");
    if (!is_new) return known->second;
    const auto whole = pickle::Buffer::in_pickle(call.graph(), origin_, *string, std::nullopt);
    const LegacyFile file = LegacyFile::read(whole->open(), whole->origin);
    if (!is_storage_id(file.root)) pickle::throw_malformed("its storage has no data");
    return known->second = Storages(whole->origin, file.finder).at(file.root);
}

}  // namespace loupe::torch
