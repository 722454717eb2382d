#include "core/formats/hdf5/attributes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/hdf5/errors.h"
#include "core/formats/hdf5/helper/protocol.h"
#include "core/formats/hdf5/values.h"
#include "core/tensor/utf8.h"

namespace loupe::hdf5 {
namespace {

/// An attribute can only be read whole, so a longer one waits until it is wanted.
constexpr std::int64_t most_listed_bytes = 4 << 20;

/// Text is a String, however the file stores it, unless it is not UTF-8.
Tensor exact_value(const AttributeValue& value) {
    if (value.error) throw Error(*value.error);
    if (!value.type.dtype) throw Error(ErrorKind::NotImplemented, "its type is " + value.type.name);
    const bool is_bytes = value.type.dtype->kind() == DType::Kind::Bytes;
    if (!value.shape) return Tensor::zeros({0}, is_bytes ? DType::String : *value.type.dtype);
    if (!value.values) throw Error(ErrorKind::NotImplemented, "it is larger than 1 GiB");
    Tensor values = unpacked(*value.values, *value.shape, *value.type.dtype);
    if (!is_bytes) return values;
    const std::vector<std::string> texts = values.view().to_vector<std::string>();
    return std::ranges::all_of(texts, is_utf8) ? Tensor::from_data_and_shape(texts, values.shape()) : std::move(values);
}

std::string unreadable_text(const Error& error) {
    return fmt::format("(cannot be read: {})", error.what());
}

Attribute listed_attribute(const std::string& key, const AttributeValue& value, std::function<Tensor()> read_later) {
    if (!value.error && value.type.dtype && value.shape && !value.values) {
        return {key, fmt::format("({} of shape {})", value.type.name, value.shape->to_string()), std::move(read_later)};
    }
    try {
        Tensor values = exact_value(value);
        // Many programs store a single string as an array of one.
        const bool is_one_text = values.dtype() == DType::String && values.view().size() == 1;
        const std::string text = is_one_text ? values.view().to_vector<std::string>().front() : "";
        Attribute attribute = Attribute::of_values(key, std::move(values));
        if (is_one_text) attribute.value = Attribute::of_text(key, text).value;
        if (!value.shape) attribute.value = "(empty " + value.type.name + ")";
        return attribute;
    } catch (const Error& error) {
        return {key, unreadable_text(error), std::move(read_later)};
    }
}

}  // namespace

std::vector<Attribute> attributes_of(const Found& object, const std::shared_ptr<const File>& home,
                                     const std::string& name) {
    const std::shared_ptr<Session> session = object.file->session;
    const AttributeNames keys = session->attribute_names(object.path);
    std::vector<Attribute> attributes;
    for (const AttributeValue& value : session->attribute_values(object.path, keys.names, most_listed_bytes)) {
        const std::string& key = keys.names[attributes.size()];
        attributes.push_back(listed_attribute(key, value, [=, path = object.path] {
            return about_tensor(*home, fmt::format("{}{}the attribute '{}'", name, name.empty() ? "" : ": ", key), [&] {
                return exact_value(session->attribute_values(path, {&key, 1}, helper_memory_bytes).front());
            });
        }));
    }
    if (keys.error)
        attributes.push_back({fmt::format("({} unnamed)", keys.unnamed_count), unreadable_text(*keys.error)});
    return attributes;
}

std::vector<std::optional<Tensor>> attributes_named(Session& session, const std::string& path,
                                                    const std::vector<std::string>& names) {
    std::vector<std::optional<Tensor>> found;
    for (const AttributeValue& value : session.attribute_values(path, names, helper_memory_bytes)) {
        found.push_back(value.values ? std::optional(exact_value(value)) : std::nullopt);
    }
    return found;
}

std::string text_in(const std::optional<Tensor>& value) {
    if (!value || value->dtype() != DType::String || value->view().size() != 1) return "";
    return value->view().to_vector<std::string>().front();
}

void set_attribute(Session& session, const std::string& path, const std::string& name, const ConstTensorView& values,
                   TextForm form) {
    if (name.empty() || name.find('\0') != std::string::npos) throw_invalid("its name is empty, or holds a NUL");
    const Tensor stored = converted(values, storable_as(values.dtype()));
    session.set_attribute(path, {name, stored.dtype(), stored.shape(), packed(stored.view()), form});
}

}  // namespace loupe::hdf5
