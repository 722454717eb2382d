#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <limits>
#include <set>

#include "core/message/base64.h"
#include "core/message/schema.h"
#include "core/tensor/literal.h"
#include "core/tensor/number_chars.h"

namespace loupe {
namespace {

// This interface gives numbers as their text, so that none passes through a double.
namespace json = simdjson::ondemand;

bool is_json_number(std::string_view text) {
    const auto take = [&](std::string_view marks) {
        const bool found = !text.empty() && marks.find(text.front()) != std::string_view::npos;
        text.remove_prefix(found ? 1 : 0);
        return found;
    };
    const auto take_digits = [&] {
        const auto count = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
        text.remove_prefix(static_cast<std::size_t>(count));
        return count > 0;
    };
    take("-");
    if (!take("0") && !take_digits()) return false;
    if (take(".") && !take_digits()) return false;
    if (!take("eE")) return text.empty();
    take("+-");
    return take_digits() && text.empty();
}

std::string_view token_of(json::value value) {
    return trimmed(value.raw_json_token());
}

bool is_string(json::value value) {
    return token_of(value).starts_with('"');
}

void expect(bool holds, std::string_view what, json::value value) {
    if (!holds) throw_invalid(fmt::format("expected {}, not {}", what, excerpt(token_of(value))));
}

std::string_view string_in(json::value value) {
    expect(is_string(value), "a string", value);
    return value.get_string();
}

std::string bytes_in(json::value value) {
    const std::string_view text = string_in(value);
    if (auto bytes = from_base64(text)) return *std::move(bytes);
    throw_invalid(excerpt(text) + " is not base64");
}

template <class Number>
Number number_in(json::value value) {
    const bool is_quoted = is_string(value);
    const std::string_view text = is_quoted ? string_in(value) : token_of(value);
    if constexpr (std::is_floating_point_v<Number>) {
        using Limits = std::numeric_limits<Number>;
        if (is_quoted && text == "NaN") return Limits::quiet_NaN();
        if (is_quoted && text == "Infinity") return Limits::infinity();
        if (is_quoted && text == "-Infinity") return -Limits::infinity();
    }
    if (!is_json_number(text)) throw_invalid("expected a number, not " + excerpt(text));
    Number number{};
    const auto [end, status] = number_from_chars(text.data(), text.data() + text.size(), number);
    if (status == std::errc{} && end == text.data() + text.size()) return number;
    // What is left is an integer such as 1e2, an underflow, or a value that does not fit.
    return Scalar::parse(text, DType::of<Number>()).template to<Number>();
}

class JsonReader {
public:
    TensorMessage message_in(json::object object) {
        MessageSchema::check_depth(depth_++);
        TensorMessage message;
        std::set<std::string_view> keys;
        for (json::field entry : object) {
            const std::string_view key = entry.unescaped_key();
            if (!keys.insert(key).second) throw_invalid("the key " + excerpt(key) + " appears twice");
            bool is_known = false;
            const auto read_if_named = [&](const MessageField& field, auto& member) {
                if (key != field.name && key != field.json_name) return;
                is_known = true;
                member = {};
                path_.push_back({key});
                if (token_of(entry.value()) != "null") read(field, entry.value(), member);
                path_.pop_back();
            };
            MessageSchema::for_each_field(read_if_named, message);
            if (!is_known) throw_invalid("there is no field " + excerpt(key));
        }
        MessageSchema::check(message);
        --depth_;
        return message;
    }

    /// Where the reading stopped: " at listVal[2].shape".
    std::string place() const {
        std::string text;
        for (const Step& step : path_) {
            const std::string key = excerpt(step.key);
            text += (text.empty() ? " at " : ".") + key.substr(1, key.size() - 2);
            if (step.index >= 0) text += fmt::format("[{}]", step.index);
        }
        return text;
    }

private:
    struct Step {
        std::string_view key;
        std::int64_t index = -1;
    };

    static json::object object_in(json::value value) {
        expect(token_of(value) == "{", "an object", value);
        return value.get_object();
    }

    static void read(const MessageField& /*field*/, json::value value, TensorMessage::DataType& dtype) {
        const std::string_view token = token_of(value);
        if (!is_string(value) || is_json_number(token.substr(1, token.size() - 2))) {
            dtype = static_cast<TensorMessage::DataType>(number_in<std::int32_t>(value));
            return;
        }
        const std::string_view name = string_in(value);
        const auto found = std::ranges::find(MessageSchema::dtype_names, name);
        if (found == MessageSchema::dtype_names.end()) throw_invalid("there is no dtype " + excerpt(name));
        dtype = static_cast<TensorMessage::DataType>(found - MessageSchema::dtype_names.begin());
    }

    static void read(const MessageField& /*field*/, json::value value, std::string& bytes) { bytes = bytes_in(value); }

    void read(const MessageField& /*field*/, json::value value, TensorMessage::Struct& entries) {
        for (json::field entry : object_in(value)) {
            const std::string_view key = entry.unescaped_key();
            const auto [place, is_new] = entries.try_emplace(std::string(key));
            if (!is_new) throw_invalid("the key " + excerpt(key) + " appears twice");
            path_.push_back({key});
            place->second = message_in(object_in(entry.value()));
            path_.pop_back();
        }
    }

    template <class T>
    void read(const MessageField& field, json::value value, std::vector<T>& list) {
        expect(token_of(value) == "[", "an array", value);
        for (json::value item : value.get_array()) {
            path_.back().index = std::ssize(list);
            if constexpr (std::is_same_v<T, TensorMessage>) {
                list.push_back(message_in(object_in(item)));
            } else if constexpr (std::is_same_v<T, std::string>) {
                list.push_back(field.holds_bytes() ? bytes_in(item) : std::string(string_in(item)));
            } else if constexpr (std::is_same_v<T, bool>) {
                expect(token_of(item) == "true" || token_of(item) == "false", "true or false", item);
                list.push_back(token_of(item) == "true");
            } else {
                list.push_back(number_in<T>(item));
            }
        }
    }

    std::vector<Step> path_;
    int depth_ = 0;
};

}  // namespace

TensorMessage TensorMessage::from_json(std::string_view json) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (json.starts_with(byte_order_mark)) json.remove_prefix(byte_order_mark.size());
    const simdjson::padded_string text(json);
    simdjson::ondemand::parser parser;
    JsonReader reader;
    const auto subject = [&] { return "not the JSON of a Vertex AI Tensor" + reader.place(); };
    try {
        if (!trimmed(json).starts_with('{')) throw_invalid("expected an object, not " + excerpt(json));
        simdjson::ondemand::document document = parser.iterate(text);
        TensorMessage message = reader.message_in(document.get_object());
        if (document.current_location().error() == simdjson::SUCCESS) throw_invalid("more text follows the object");
        return message;
    } catch (const simdjson::simdjson_error& error) {
        throw_invalid(subject() + ": " + error.what());
    } catch (const Error& error) {
        throw error.about(subject());
    }
}

}  // namespace loupe
