#include "app/list_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/json.h"
#include "app/listing.h"
#include "app/terminal.h"
#include "core/document/subtree.h"
#include "core/formats/text.h"

namespace loupe::app {
namespace {

/// Damaged ones are shown as one remark, so that the rest is still listed.
std::vector<Attribute> listed_attributes(const Container& container, const std::string& name) {
    try {
        return container.attributes(name);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::NotFound) return {};
        return {{"(cannot be read)", error.what()}};
    }
}

std::string attribute_json(const Attribute& attribute) {
    if (!attribute.exact) return quoted_text(attribute.value);
    try {
        const Tensor values = attribute.exact();
        if (attribute.is_json && values.shape().ndim() == 0) {
            if (std::string text = values.view().at({}).text(); is_json(text)) return text;
        }
        return nested_values_text(values.view());
    } catch (const Error& error) {
        return fmt::format(R"({{"error": {}}})", quoted_text(error.what()));
    }
}

std::string attributes_json(const Container& container, const std::string& name) {
    std::string text;
    for (const Attribute& attribute : listed_attributes(container, name))
        text +=
            fmt::format("{}{}: {}", text.empty() ? "" : ", ", quoted_text(attribute.name), attribute_json(attribute));
    return "\"attributes\": {" + text + "}";
}

std::string entry_json(const Entry& entry) {
    const auto enumeration = entry.dtype_name.starts_with("enum(") ? dtype_of(entry) : std::nullopt;
    const std::string dtype = enumeration
                                  ? dtype_json(*enumeration)
                                  : "\"dtype\": " + (entry.dtype_name.empty() ? "null" : quoted_text(entry.dtype_name));
    std::string text = fmt::format(R"("name": {}, {}, "shape": {})", quoted_text(entry.name), dtype,
                                   entry.shape ? "[" + join(entry.shape->dims()) + "]" : "null");
    if (!entry.encoding.empty()) text += ", \"encoding\": " + quoted_text(entry.encoding);
    if (entry.encoded_bytes) text += fmt::format(", \"encoded_bytes\": {}", *entry.encoded_bytes);
    if (entry.is_interpretation) text += ", \"interpretation\": true";
    if (!entry.link_target.empty()) text += ", \"link\": " + quoted_text(entry.link_target);
    if (!entry.error.empty()) text += ", \"error\": " + quoted_text(entry.error);
    return text;
}

std::string listing_json(const Container& container, const Subtree& subtree, bool with_attributes) {
    std::string text = "{\"tensors\": [";
    const auto add = [&](const std::string& fields, const std::string& name) {
        text += (text.back() == '[' ? "\n  {" : ",\n  {") + fields;
        text += with_attributes ? ", " + attributes_json(container, name) + "}" : "}";
    };
    const auto close = [&] { text += text.back() == '[' ? "]" : "\n]"; };
    for (const Entry& entry : subtree.tensors) add(entry_json(entry), entry.name);
    close();
    if (with_attributes) {
        text += ", \"groups\": [";
        for (const std::string& group : subtree.groups) add("\"name\": " + quoted_text(group), group);
        close();
    }
    return text + "}\n";
}

std::string attributes_text(const Container& container, const Subtree& subtree) {
    std::vector<std::string> names = subtree.groups;
    for (const Entry& entry : subtree.tensors) {
        if (!entry.name.empty() || subtree.groups.empty()) names.push_back(entry.name);
    }
    std::string text;
    for (const std::string& name : names) {
        const std::vector<Attribute> attributes = listed_attributes(container, name);
        if (!attributes.empty()) text += "\n" + (name.empty() ? "(file)" : printable(name)) + "\n";
        for (const Attribute& one : attributes) text += "  " + printable(one.name + " = " + one.value) + "\n";
    }
    return text.empty() ? "\nno attributes\n" : text;
}

}  // namespace

void run_list(const OpenedFile& file) {
    const Subtree subtree = file.named_subtree();
    const auto container = file.document().container();
    const bool with_attributes = file.options().shows_attributes;
    if (file.options().json) return write_output(listing_json(*container, subtree, with_attributes));
    write_output(listing_table(subtree.tensors) + (with_attributes ? attributes_text(*container, subtree) : ""));
}

}  // namespace loupe::app
