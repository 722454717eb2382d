#include "core/formats/pickle/printing.h"

#include <algorithm>
#include <cmath>

#include "core/formats/json_quoted.h"
#include "core/formats/pickle/numpy_dtype.h"
#include "core/formats/pickle/object_array.h"
#include "core/formats/text.h"
#include "core/tensor/literal.h"

namespace loupe::pickle {
namespace {

using Role = Member::Role;

constexpr std::size_t deepest_printed = 64;
constexpr std::int64_t longest_key_bytes = 1024;
constexpr std::int64_t longest_exact_bytes = 64 << 20;

class Printer {
public:
    Printer(bool is_json, std::size_t limit_bytes) : is_json_(is_json), limit_bytes_(limit_bytes) {}

    std::string& text() { return text_; }
    bool is_cut() const { return text_.size() > limit_bytes_; }

    void print(Value wrapped) {
        const Value value = unwrapped(wrapped);
        if (value.is_none()) {
            text_ += is_json_ ? "null" : "None";
        } else if (const std::optional<Scalar> number = scalar_of(value)) {
            print_scalar(*number);
        } else if (value.is_text()) {
            const std::string content = value.text(room_bytes());
            text_ += is_json_ ? json_quoted(content) : quoted_utf8(content);
        } else if (const std::optional<ByteString> bytes = value.byte_string()) {
            print_word("b" + quoted_bytes(start_of(value.graph(), *bytes, room_bytes())));
        } else if (value.kind() == Kind::BigInteger) {
            text_ += value.name();
        } else if (!value.name().empty()) {
            print_word(value.name());
        } else if (open_.size() == deepest_printed || std::ranges::count(open_, value.id()) > 0) {
            print_word("...");
        } else {
            open_.push_back(value.id());
            print_members(value);
            open_.pop_back();
        }
    }

private:
    /// Enough of a string to pass the limit, however it is spelled.
    std::int64_t room_bytes() const {
        return is_cut() ? 0 : 10 * static_cast<std::int64_t>(limit_bytes_ - text_.size() + 1);
    }

    void print_word(std::string_view word) { text_ += is_json_ ? json_quoted(word) : std::string(word); }

    void print_scalar(const Scalar& value) {
        const DType::Kind kind = value.dtype().kind();
        if (!is_json_ || value.dtype().is_integer() ||
            (kind == DType::Kind::Float && std::isfinite(value.to<double>()))) {
            text_ += value.to_string();
        } else if (kind == DType::Kind::Bool) {
            text_ += value.to<bool>() ? "true" : "false";
        } else if (kind == DType::Kind::Float) {
            print_word(std::isnan(value.to<double>()) ? "NaN" : value.to<double>() > 0 ? "Infinity" : "-Infinity");
        } else {
            print_word(kind == DType::Kind::Text ? value.text() : value.to_string());
        }
    }

    void print_members(Value value) {
        const std::string_view class_name = class_of(value);
        const bool is_object = !class_name.empty();
        const bool has_keys = is_mapping(value) || (is_object && is_json_);
        const bool is_round = !is_json_ && (is_object || value.kind() == Kind::Tuple);
        if (!is_json_) text_ += class_name;
        text_ += is_round ? '(' : has_keys ? '{' : '[';
        int count = 0;
        if (is_object && is_json_) text_ += "\"__class__\": " + json_quoted(class_name);
        for_each_member(value, [&](const Member& member) {
            if (count++ > 0 || (is_object && is_json_)) text_ += ", ";
            if (is_json_) {
                if (has_keys) text_ += json_quoted(name_of(member)) + ": ";
            } else if (member.role == Role::Key || (member.role == Role::Field && !member.key.is_text())) {
                print(member.key);
                text_ += ": ";
            } else if (member.role != Role::Item) {
                text_ += name_of(member) + "=";
            }
            print(member.value);
            return !is_cut();
        });
        if (is_round && !is_object && count == 1) text_ += ',';
        text_ += is_round ? ')' : has_keys ? '}' : ']';
    }

    bool is_json_;
    std::size_t limit_bytes_;
    std::string text_;
    /// The containers around the present one.
    std::vector<NodeId> open_;
};

std::string as_json(Value value) {
    // Sharing lets a small pickle stand for a vast text.
    const std::int64_t limit_bytes = std::min(
        longest_exact_bytes, 4096 + 64 * value.graph().opcode_count() + 8 * value.graph().bytes()->size_bytes());
    Printer printer(true, static_cast<std::size_t>(limit_bytes));
    printer.print(value);
    return printer.is_cut() ? json_quoted(abbreviated(printer.text(), 4096)) : std::move(printer.text());
}

bool is_python_name(std::string_view name) {
    constexpr std::string_view keywords =
        " False None True and as assert async await break class continue def del elif else except finally for from "
        "global if import in is lambda nonlocal not or pass raise return try while with yield ";
    const auto is_letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    return !name.empty() && is_letter(name.front()) &&
           std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); }) &&
           keywords.find(" " + std::string(name) + " ") == std::string_view::npos;
}

/// Whether `printed` gives a literal for it, and never a name from the file.
bool is_literal_key(Value key) {
    const auto is_simple = [](Value one) {
        return one.kind() <= Kind::Integer || (one.is_text() && one.spelled_bytes() <= longest_key_bytes / 8);
    };
    if (key.kind() != Kind::Tuple || key.size() > 4 || key.pair_count() > 0 || !key.state().is_none()) {
        return is_simple(key) || (key.is_text() && key.spelled_bytes() <= longest_key_bytes);
    }
    return is_simple(key[0]) && is_simple(key[1]) && is_simple(key[2]) && is_simple(key[3]);
}

}  // namespace

std::string printed(Value value, std::size_t limit_bytes) {
    Printer printer(false, limit_bytes);
    printer.print(value);
    return abbreviated(printer.text(), limit_bytes);
}

std::string name_of(const Member& member) {
    if (member.role == Role::Item || member.role == Role::Other) return member.label;
    if (member.key.is_text()) return member.key.text(longest_key_bytes);
    // An optimizer has tensors for keys.
    if (member.key.function().starts_with("torch._utils.")) return member.label;
    return printed(member.key, longest_key_bytes);
}

std::optional<std::string> python_step(const Member& member) {
    if (member.role == Role::Item) return "[" + member.label + "]";
    if (member.role == Role::Other || !is_literal_key(member.key)) return std::nullopt;
    if (member.role == Role::Field && member.key.is_text() && is_python_name(member.key.text())) {
        return "." + member.key.text();
    }
    const std::string key = printed(member.key, 16 * longest_key_bytes);
    return member.role == Role::Key ? "[" + key + "]" : ".__getattr__(" + key + ")";
}

Attribute attribute_of(std::string name, Value value, std::size_t shown_bytes) {
    value = unwrapped(value);
    const std::shared_ptr<const Graph> graph = value.graph().shared_from_this();
    Attribute attribute{std::move(name)};
    attribute.value = value.is_text()
                          ? abbreviated(value.text(10 * static_cast<std::int64_t>(shown_bytes)), shown_bytes)
                          : printed(value, shown_bytes);
    const bool is_list =
        value.is_sequence() && value.size() <= static_cast<std::int64_t>(shown_bytes / 2) && !value[0].is_sequence();
    const Shape shape = is_list ? Shape{value.size()} : Shape{};
    const std::optional<DType> dtype = is_list ? common_dtype(value) : own_dtype(value);
    if (dtype) {
        attribute.exact = [graph, value, is_list, shape, dtype = *dtype] {
            if (is_list) return tensor_of_items(value, shape, dtype);
            Tensor tensor = Tensor::zeros(shape, dtype);
            tensor.view().fill(value.is_text() ? Scalar::from_text(value.text(INT64_MAX)) : scalar_of(value).value());
            return tensor;
        };
    } else {
        attribute.is_json = true;
        attribute.exact = [graph, value] { return Tensor::from_data_and_shape(std::vector{as_json(value)}, Shape{}); };
    }
    return attribute;
}

}  // namespace loupe::pickle
