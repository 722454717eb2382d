#include "core/analysis/field_columns.h"

#include <fmt/core.h>

#include "core/tensor/literal.h"

namespace loupe {
namespace {

void add_columns(const FieldColumn& part, std::vector<FieldColumn>& columns) {
    constexpr std::int64_t longest_spread_vector = 16;
    const DType dtype = part.dtype;
    if (dtype.kind() == DType::Kind::Record && !dtype.fields().empty()) {
        for (const DType::Field& field : dtype.fields()) {
            add_columns(
                {part.steps.empty() ? field.name : part.label + "." + field.name,
                 part.steps + "[" + quoted_utf8(field.name) + "]", field.dtype, part.offset_bytes + field.offset_bytes},
                columns);
        }
    } else if (dtype.kind() == DType::Kind::SubArray && dtype.subarray_shape().ndim() == 1 &&
               dtype.element().kind() != DType::Kind::Record && dtype.subarray_shape()[0] > 0 &&
               dtype.subarray_shape()[0] <= longest_spread_vector) {
        for (std::int64_t i = 0; i < dtype.subarray_shape()[0]; ++i) {
            columns.push_back({fmt::format("{}[{}]", part.label, i), fmt::format("{}[..., {}]", part.steps, i),
                               dtype.element(), part.offset_bytes + i * dtype.element().item_bytes()});
        }
    } else {
        columns.push_back(part);
    }
}

}  // namespace

std::vector<FieldColumn> field_columns(DType dtype) {
    std::vector<FieldColumn> columns;
    if (dtype.kind() == DType::Kind::Record && !dtype.fields().empty()) add_columns({.dtype = dtype}, columns);
    return columns;
}

}  // namespace loupe
