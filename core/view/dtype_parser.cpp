#include "core/view/dtype_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace loupe {
namespace {

using Alias = std::pair<std::string_view, std::string_view>;

constexpr std::array<Alias, 9> aliases{{
    {"int", "int64"},
    {"float", "float64"},
    {"complex", "complex128"},
    {"half", "float16"},
    {"single", "float32"},
    {"double", "float64"},
    {"bool_", "bool"},
    {"b1", "bool"},
    {"?", "bool"},
}};
constexpr std::array<Alias, 4> kind_codes{{{"i", "int"}, {"u", "uint"}, {"f", "float"}, {"c", "complex"}}};

std::optional<DType> exactly_named(std::string_view name) {
    try {
        const DType dtype = DType::parse(name);
        // A subarray is the type of a field, never that of a view's elements.
        return dtype.kind() == DType::Kind::SubArray ? std::nullopt : std::optional(dtype);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<DType> dtype_named(std::string_view name) {
    constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';
    if (name.starts_with(own_order) || name.starts_with('=') || name.starts_with('|')) name.remove_prefix(1);
    const auto alias = std::ranges::find(aliases, name, &Alias::first);
    if (alias != aliases.end()) return exactly_named(alias->second);

    if (name.starts_with("M8") || name.starts_with("m8"))
        return exactly_named(fmt::format("{}{}", name[0] == 'M' ? "datetime64" : "timedelta64", name.substr(2)));

    const auto kind = std::ranges::find(kind_codes, name.substr(0, 1), &Alias::first);
    std::uint8_t bytes = 0;
    const char* end = name.data() + name.size();
    if (kind == kind_codes.end() || std::from_chars(name.data() + 1, end, bytes).ptr != end) return exactly_named(name);
    return exactly_named(fmt::format("{}{}", kind->second, 8 * bytes));
}

}  // namespace

DType parse_dtype(Scanner& scanner) {
    const std::size_t start = scanner.offset();
    std::optional<std::string> name = scanner.take_string();
    if (!name && (scanner.sees("[") || scanner.sees("{"))) {
        const std::string_view fields = scanner.take_bracketed();
        try {
            return DType::parse(fields);
        } catch (const Error& error) {
            Scanner::fail(error.what(), scanner.span_from(start));
        }
    }
    if (!name) {
        const bool is_torch = scanner.take_name("torch");
        if (is_torch || scanner.take_name("np") || scanner.take_name("numpy") || scanner.take_name("ml_dtypes"))
            scanner.expect(".");
        name = scanner.peek_name();
        if (name->empty()) scanner.fail_expecting("a dtype such as 'float16'");
        scanner.take_name(*name);
        // PyTorch's are half as wide as Python's.
        if (is_torch && (name == "float" || name == "int")) *name += "32";
    }
    if (const auto dtype = dtype_named(*name)) return *dtype;
    const bool has_order = name->starts_with('>') || name->starts_with('<');
    Scanner::fail(fmt::format("a view has no dtype '{}'{}: use a name such as 'float16', 'bfloat16' or 'uint8'", *name,
                              has_order ? " in this machine's byte order" : ""),
                  scanner.span_from(start));
}

}  // namespace loupe
