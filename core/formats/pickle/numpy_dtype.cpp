#include "core/formats/pickle/numpy_dtype.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/source/file_source.h"

namespace loupe::pickle {
namespace {

using LiteralKind = PythonLiteral::Kind;

constexpr int deepest_dtype = 32;
constexpr std::int64_t largest_scalar_bytes = 4096;

PythonLiteral text_literal(std::string text) {
    return {.kind = LiteralKind::Text, .text = std::move(text)};
}

PythonLiteral tuple_literal(PythonLiteral first, PythonLiteral second) {
    PythonLiteral tuple{.kind = LiteralKind::Tuple};
    tuple.items.push_back(std::move(first));
    tuple.items.push_back(std::move(second));
    return tuple;
}

/// Puts a dtype the way a .npy header does. Its state is
/// (version, byte order, (type, shape) or None, names, fields, item size, alignment, flags[, metadata]).
class DescrSpeller {
public:
    explicit DescrSpeller(const Graph& graph) : room_(graph.opcode_count()) {}

    PythonLiteral spell(Value dtype, int depth) {
        if (dtype.function() != "numpy.dtype") throw_malformed("a dtype is missing");
        if (depth > deepest_dtype || --room_ < 0) throw_malformed("its dtype has no end");
        const Value state = dtype.state();
        if (state[2].has_parts()) return subarray(state[2], depth);
        if (state[3].has_parts()) return record(state, depth);
        const Value type = dtype.arguments()[0];
        // The types of ml_dtypes are given as classes.
        const std::string_view class_name = type.name();
        std::string code = type.is_text() ? type.text() : std::string(class_name.substr(class_name.rfind('.') + 1));
        if (const Value unit = state[8][1]; (code == "M8" || code == "m8") && unit.has_parts()) {
            const std::optional<ByteString> bytes = unit[0].byte_string();
            const std::string base = bytes ? start_of(dtype.graph(), *bytes, 16) : unit[0].text();
            const std::int64_t multiple = unit[1].integer();
            if (base != "generic") code += fmt::format("[{}{}]", multiple == 1 ? "" : std::to_string(multiple), base);
        }
        return text_literal((state[1].is(">") ? ">" : "<") + code);
    }

private:
    PythonLiteral subarray(Value pair, int depth) {
        PythonLiteral shape{.kind = LiteralKind::Tuple};
        for (const std::int64_t size : pair[1].integers()) shape.items.push_back({LiteralKind::Integer, size});
        return tuple_literal(spell(pair[0], depth + 1), std::move(shape));
    }

    /// Each of `fields` is name: (dtype, offset[, title]), and a title is a key too.
    PythonLiteral record(Value state, int depth) {
        const Value fields = state[4];
        if ((room_ -= fields.pair_count()) < 0) throw_malformed("its dtype has no end");
        std::vector<std::pair<std::int64_t, std::int64_t>> by_offset;
        for (std::int64_t index = 0; index < fields.pair_count(); ++index) {
            const Value field = fields.value_at(index);
            const bool is_title = field[2].is_text() && field[2].text() == fields.key_at(index).text();
            if (!is_title) by_offset.emplace_back(field[1].integer(), index);
        }
        std::ranges::sort(by_offset);
        PythonLiteral list{.kind = LiteralKind::List};
        std::int64_t end_bytes = 0;
        const auto pad_to = [&](std::int64_t offset_bytes) {
            if (offset_bytes < end_bytes) throw Error(ErrorKind::NotImplemented, "the fields of its records overlap");
            if (offset_bytes == end_bytes) return;
            list.items.push_back(
                tuple_literal(text_literal(""), text_literal(fmt::format("|V{}", offset_bytes - end_bytes))));
        };
        for (const auto& [offset_bytes, index] : by_offset) {
            pad_to(offset_bytes);
            PythonLiteral type = spell(fields.value_at(index)[0], depth + 1);
            end_bytes = checked_add(offset_bytes, Descr::from(type).item_bytes.value_or(0));
            list.items.push_back(tuple_literal(text_literal(fields.key_at(index).text()), std::move(type)));
        }
        pad_to(state[5].integer());
        return list;
    }

    /// Fields may share a dtype, but no real one is larger than the pickle.
    std::int64_t room_;
};

std::optional<Scalar> numpy_scalar(Value call) {
    const Value dtype = call.arguments()[0];
    const std::optional<ByteString> data = call.arguments()[1].byte_string();
    if (!data || dtype.state()[2].has_parts() || dtype.state()[3].has_parts()) return std::nullopt;
    const Descr descr = descr_of(dtype);
    if (!descr.dtype || descr.dtype->item_bytes() > largest_scalar_bytes) return std::nullopt;
    const BytesPtr bytes = bytes_in_memory(start_of(call.graph(), *data, descr.dtype->item_bytes()), "");
    return FileSource(bytes, {.swap = descr.swap}, {}, *descr.dtype).read_all().view().at({});
}

}  // namespace

Descr descr_of(Value dtype) {
    return Descr::from(DescrSpeller(dtype.graph()).spell(dtype, 0));
}

std::optional<Scalar> scalar_of(Value value) {
    switch (value.kind()) {
        case Kind::Bool: return Scalar(value.is_true());
        case Kind::Integer: return Scalar(value.integer());
        case Kind::Float: return Scalar(value.number());
        case Kind::BigInteger: {
            std::uint64_t number = 0;
            const std::string_view digits = value.name();
            const bool fits = std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
            return fits ? std::optional(Scalar(number)) : std::nullopt;
        }
        default: try { return value.function() == "numpy._core.multiarray.scalar" ? numpy_scalar(value) : std::nullopt;
            } catch (const Error&) {
                // It then shows as the call that it is.
                return std::nullopt;
            }
    }
}

std::string start_of(const Graph& graph, const ByteString& string, std::int64_t limit_bytes) {
    constexpr std::int64_t longest_escape_bytes = 10;
    const platform::Extent extent{string.extent.offset_bytes,
                                  std::min(string.extent.size_bytes, longest_escape_bytes * limit_bytes)};
    const std::string_view pooled = graph.pooled(string.id);
    const BytesPtr spelled = pooled.empty() ? bytes_within(graph.bytes(), extent)
                                            : bytes_in_memory(std::string(pooled), graph.bytes()->name());
    return unescaped_bytes(spelled, string.spelling, std::nullopt)->read_start(limit_bytes);
}

}  // namespace loupe::pickle
