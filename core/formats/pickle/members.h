#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/formats/pickle/graph.h"

/// What a pickled value holds, as a person sees it: the items, keys and fields, without pickle's scaffolding.
namespace loupe::pickle {

struct Member {
    enum class Role : std::uint8_t {
        Item,   ///< `value[label]`
        Key,    ///< `value[key]`
        Field,  ///< `value.key`
        Other,  ///< Something that an object was made from. `label` says what.
    };

    Role role;
    /// The position, also among the keys or fields.
    std::string label;
    Value key;
    Value value;
};

/// What a wrapper stands for, such as a NumPy array of no axes that holds a dict; any other value itself.
Value unwrapped(Value value);

/// Until `visit` returns false.
void for_each_member(Value value, const std::function<bool(const Member&)>& visit);

/// The class of an object. Empty for a plain container, and for a class that only collects, such as OrderedDict.
std::string_view class_of(Value value);
/// Whether such a container has keys.
bool is_mapping(Value value);

}  // namespace loupe::pickle
