#include "core/formats/safetensors/safetensors_dtypes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/source/packed_source.h"

namespace loupe::safetensors {
namespace {

struct Spelling {
    std::string_view code;
    DType dtype;
};

/// In the order in which the reference writer places them.
constexpr auto spellings = std::to_array<Spelling>({
    {"U64", DType::UInt64},
    {"I64", DType::Int64},
    {"F64", DType::Float64},
    {"C64", DType::Complex64},
    {"F32", DType::Float32},
    {"U32", DType::UInt32},
    {"I32", DType::Int32},
    {"BF16", DType::BFloat16},
    {"F16", DType::Float16},
    {"U16", DType::UInt16},
    {"I16", DType::Int16},
    {"F8_E5M2FNUZ", DType::Float8E5M2Fnuz},
    {"F8_E4M3FNUZ", DType::Float8E4M3Fnuz},
    {"F8_E8M0", DType::Float8E8M0Fnu},
    {"F8_E4M3", DType::Float8E4M3Fn},
    {"F8_E5M2", DType::Float8E5M2},
    {"I8", DType::Int8},
    {"U8", DType::UInt8},
    {"F6_E3M2", DType::Float6E3M2Fn},
    {"F6_E2M3", DType::Float6E2M3Fn},
    {"F4", DType::Float4E2M1Fn},
    {"BOOL", DType::Bool},
});

}  // namespace

std::optional<DType> dtype_of(std::string_view code) {
    const auto known = std::ranges::find(spellings, code, &Spelling::code);
    return known == spellings.end() ? std::nullopt : std::optional(known->dtype);
}

std::string_view code_of(DType dtype) {
    const auto known = std::ranges::find(spellings, dtype, &Spelling::dtype);
    return known == spellings.end() ? "" : known->code;
}

int placement_rank(std::string_view code, std::int64_t size_bytes) {
    auto like = std::ranges::find(spellings, code, &Spelling::code);
    if (like == spellings.end()) {
        like = std::ranges::find_if(spellings,
                                    [&](const Spelling& one) { return size_bytes % one.dtype.item_bytes() == 0; });
    }
    return static_cast<int>(spellings.end() - like);
}

std::string why_unfit(DType dtype, const Shape& shape) {
    if (code_of(dtype).empty()) return "safetensors has no dtype for " + dtype.name();
    if (shape.num_elements() % 8 * dtype.item_bits() % 8 == 0) return "";
    return fmt::format("safetensors holds whole bytes, which {} values of {} do not fill", shape.num_elements(),
                       dtype.name());
}

std::int64_t size_bytes_of(DType dtype, const Shape& shape) {
    return dtype.item_bits() < 8 ? packed_size_bytes(shape.num_elements(), dtype)
                                 : checked_multiply(shape.num_elements(), dtype.item_bytes());
}

}  // namespace loupe::safetensors
