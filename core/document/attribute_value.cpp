#include "core/document/attribute_value.h"

#include "core/edit/literal_values.h"
#include "core/edit/operands.h"
#include "core/source/memory_source.h"
#include "core/tensor/literal.h"
#include "core/tensor/utf8.h"

namespace loupe {
namespace {

SourcePtr attribute_of_text(const std::string& text) {
    if (!is_utf8(text)) throw_invalid("the value of an attribute must be UTF-8");
    return std::make_shared<MemorySource>(Tensor::from_data_and_shape(std::vector{text}, Shape{}));
}

SourcePtr attribute_of_dtype(std::string_view text, DType dtype) {
    if (!is_value_list(text, dtype)) return make_constant({}, parse_value(text, dtype));
    return std::make_shared<MemorySource>(parse_value_list(text, {0, text.size()}, dtype));
}

/// Parsing alone would take 1 for True, and 1.0 for an integer.
bool is_spelled_as(std::string_view text, DType dtype) {
    const auto has_only = [&](const char* allowed) {
        return text.find_first_not_of(allowed) == std::string_view::npos;
    };
    if (dtype == DType::Bool) return has_only("[], TtrueFfals");
    if (dtype == DType::String) return text.starts_with('[') && text.find_first_of("'\"") != std::string_view::npos;
    return dtype.is_integer() == has_only("[], +-0123456789");
}

}  // namespace

SourcePtr parse_attribute(const std::string& text, std::optional<DType> old_dtype,
                          const std::function<bool(const SourcePtr&)>& can_hold) {
    const std::string_view bare = trimmed(text);
    if (is_quoted(bare) && bare.size() > 1 && bare.back() == bare.front())
        return attribute_of_text(unquoted_utf8(bare));
    const bool was_text = old_dtype && old_dtype->kind() == DType::Kind::Text;
    if (old_dtype && !was_text) return attribute_of_dtype(bare, *old_dtype);
    for (const DType dtype :
         std::initializer_list<DType>{DType::Bool, DType::Int64, DType::UInt64, DType::Float64, DType::String}) {
        if (bare.empty() || (was_text && dtype != DType::String) || !is_spelled_as(bare, dtype)) continue;
        try {
            if (SourcePtr values = attribute_of_dtype(bare, dtype); can_hold(values)) return values;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::InvalidArgument) throw;
        }
    }
    return attribute_of_text(text);
}

}  // namespace loupe
