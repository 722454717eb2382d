#include "core/formats/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/formats/text.h"
#include "core/tensor/error.h"
#include "core/tensor/number_chars.h"

namespace loupe {
namespace {

/// As the parser keeps one that has no partner.
std::optional<char32_t> take_surrogate(std::string_view& text) {
    const auto byte = [&](std::size_t i) { return static_cast<char32_t>(static_cast<unsigned char>(text[i])); };
    if (text.size() < 3 || byte(0) != 0xed || byte(1) >> 5U != 5 || byte(2) >> 6U != 2) return std::nullopt;
    const char32_t unit = 0xd000U | (byte(1) & 0x3fU) << 6U | (byte(2) & 0x3fU);
    text.remove_prefix(3);
    return unit;
}

void write_json_text(std::string& out, std::string_view text, bool is_ascii) {
    const auto escape = [&](std::uint32_t unit) { out += fmt::format("\\u{:04x}", unit); };
    out += '"';
    while (!text.empty()) {
        if (const auto unit = take_surrogate(text)) {
            escape(*unit);
            continue;
        }
        const char32_t c = take_utf8(text).value_or(U'\ufffd');
        if (c == '"' || c == '\\' || c == '\n') {
            out += {'\\', c == '\n' ? 'n' : static_cast<char>(c)};
        } else if (c >= ' ' && (c < 0x80 || !is_ascii)) {
            append_utf8(out, c);
        } else if (c < 0x10000) {
            escape(c);
        } else {
            escape(0xd800 + ((c - 0x10000) >> 10U));
            escape(0xdc00 + (c & 0x3ffU));
        }
    }
    out += '"';
}

/// Without a depth, on one line.
void write_json(std::string& out, const Json& json, std::optional<std::size_t> depth) {
    using Kind = Json::Kind;
    if (json.kind == Kind::Text) return write_json_text(out, json.text, depth.has_value());
    if (json.kind != Kind::List && json.kind != Kind::Object) {
        out += json.is_null() ? "null" : json.text;
        return;
    }
    const bool is_list = json.kind == Kind::List;
    const auto inner = depth ? std::optional(*depth + 1) : std::nullopt;
    out += is_list ? '[' : '{';
    for (std::size_t i = 0; i < json.items.size(); ++i) {
        if (i > 0) out += depth ? "," : ", ";
        if (inner) out += '\n' + std::string(2 * *inner, ' ');
        if (!is_list) {
            write_json_text(out, json.keys[i], depth.has_value());
            out += ": ";
        }
        write_json(out, json.items[i], inner);
    }
    if (depth && !json.items.empty()) out += '\n' + std::string(2 * *depth, ' ');
    out += is_list ? ']' : '}';
}

}  // namespace

Json Json::of_integers(const std::vector<std::int64_t>& values) {
    Json list{Kind::List};
    for (const std::int64_t value : values) list.items.push_back(of_integer(value));
    return list;
}

Json Json::of_object(std::initializer_list<std::pair<const char*, Json>> members) {
    Json object{Kind::Object};
    for (const auto& [key, value] : members) object.append(key, value);
    return object;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json nothing;
    for (std::size_t i = keys.size(); i-- > 0;) {
        if (keys[i] == key) return items[i];
    }
    return nothing;
}

const Json& Json::at(std::string_view key) const {
    const Json& value = (*this)[key];
    if (value.is_null()) throw Error(ErrorKind::BadFile, fmt::format("its metadata lacks '{}'", key));
    return value;
}

void Json::set(const std::string& key, Json value) {
    for (std::size_t i = keys.size(); i-- > 0;) {
        if (keys[i] != key) continue;
        items[i] = std::move(value);
        return;
    }
    append(key, std::move(value));
}

void Json::append(std::string key, Json value) {
    if (kind != Kind::Object && kind != Kind::Null) refuse("an object");
    kind = Kind::Object;
    keys.push_back(std::move(key));
    items.push_back(std::move(value));
}

void Json::erase(std::string_view key) {
    for (std::ptrdiff_t i = std::ssize(keys); i-- > 0;) {
        if (keys[i] != key) continue;
        keys.erase(keys.begin() + i);
        items.erase(items.begin() + i);
    }
}

const std::string& Json::as_text() const {
    if (kind != Kind::Text) refuse("text");
    return text;
}

std::int64_t Json::as_integer() const {
    std::int64_t value = 0;
    if (is_whole() && number_from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) return value;
    // Some writers have only floats.
    const double number = kind == Kind::Number ? as_double() : 0.5;
    if (std::trunc(number) != number || std::abs(number) > 0x1p53) refuse("a 64-bit integer");
    return static_cast<std::int64_t>(number);
}

double Json::as_double() const {
    double value = 0;
    if (kind != Kind::Number || number_from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
        refuse("a number in the range of float64");
    }
    return value;
}

const std::vector<Json>& Json::as_list() const {
    if (kind != Kind::List) refuse("a list");
    return items;
}

std::vector<std::int64_t> Json::as_integers() const {
    std::vector<std::int64_t> values;
    for (const Json& item : as_list()) values.push_back(item.as_integer());
    return values;
}

void Json::refuse(std::string_view expected) const {
    throw Error(ErrorKind::BadFile, fmt::format("its metadata has {} in place of {}", excerpt(), expected));
}

std::string Json::to_string() const {
    std::string out;
    write_json(out, *this, std::nullopt);
    return out;
}

std::string Json::excerpt() const {
    return abbreviated(to_string(), 80);
}

std::string Json::to_file_text() const {
    std::string out;
    write_json(out, *this, 0);
    return out + '\n';
}

}  // namespace loupe
