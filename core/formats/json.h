#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace loupe {

/// JSON as Python writes it, with bare NaN and Infinity, which the JSON libraries refuse. Numbers keep their spelling
/// and objects their order, so that rewriting a file changes only what was edited. Mistakes throw BadFile.
struct Json {
    enum class Kind : std::uint8_t { Null, Bool, Number, Text, List, Object };

    Kind kind = Kind::Null;
    /// Of a Text in UTF-8, and the spelling of a Bool or a Number.
    std::string text;
    /// Of a List, or the values of an Object.
    std::vector<Json> items;
    std::vector<std::string> keys;

    static Json parse(std::string_view source);
    static Json of_bool(bool value) { return {Kind::Bool, value ? "true" : "false"}; }
    static Json of_integer(std::int64_t value) { return {Kind::Number, std::to_string(value)}; }
    static Json of_text(std::string value) { return {Kind::Text, std::move(value)}; }
    static Json of_list(std::vector<Json> values) { return {Kind::List, {}, std::move(values)}; }
    static Json of_integers(const std::vector<std::int64_t>& values);
    static Json of_object(std::initializer_list<std::pair<const char*, Json>> members = {});

    bool is_null() const { return kind == Kind::Null; }
    /// Whether it is a Number without a fraction or an exponent.
    bool is_whole() const { return kind == Kind::Number && text.find_first_not_of("-0123456789") == std::string::npos; }

    /// Null if it is missing, or this is no Object. Of a repeated key, the last counts.
    const Json& operator[](std::string_view key) const;
    /// Throws where that gives Null.
    const Json& at(std::string_view key) const;
    void set(const std::string& key, Json value);
    /// For a key that it lacks.
    void append(std::string key, Json value);
    void erase(std::string_view key);

    // These throw for a value of another kind.
    const std::string& as_text() const;
    std::int64_t as_integer() const;
    double as_double() const;
    const std::vector<Json>& as_list() const;
    std::vector<std::int64_t> as_integers() const;
    /// The fallback stands for Null.
    std::string text_or(std::string_view fallback) const { return is_null() ? std::string(fallback) : as_text(); }
    std::int64_t integer_or(std::int64_t fallback) const { return is_null() ? fallback : as_integer(); }
    [[noreturn]] void refuse(std::string_view expected) const;

    /// On one line.
    std::string to_string() const;
    /// The start of that, in valid UTF-8, for a message.
    std::string excerpt() const;
    /// Indented, and in ASCII, which old readers need.
    std::string to_file_text() const;
};

}  // namespace loupe
