#include "core/formats/pickle/members.h"

#include <algorithm>
#include <array>

#include "core/formats/pickle/numpy_arrays.h"

namespace loupe::pickle {
namespace {

using namespace std::string_view_literals;
using Role = Member::Role;
using Visitor = std::function<bool(const Member&)>;

constexpr std::string_view reconstructor = "copyreg._reconstructor";
constexpr std::array mapping_classes{"collections.OrderedDict"sv, "collections.defaultdict"sv, "collections.Counter"sv,
                                     "builtins.dict"sv};
constexpr std::array sequence_classes{"builtins.set"sv,   "builtins.frozenset"sv, "builtins.list"sv,
                                      "builtins.tuple"sv, "collections.deque"sv,  "torch.Size"sv};

bool only_collects(std::string_view function) {
    return std::ranges::count(mapping_classes, function) + std::ranges::count(sequence_classes, function) > 0;
}

/// Whether it gives back its first argument, at most on another device.
bool passes_on(std::string_view function) {
    return function.starts_with("torch.jit._pickle.") || function == "torch._utils._rebuild_xla_tensor" ||
           function.starts_with("torch._utils._rebuild_device_tensor_from_");
}

bool visit_items(Value list, const Visitor& visit) {
    for (std::int64_t index = 0; index < list.size(); ++index) {
        if (!visit({Role::Item, std::to_string(index), list[-1], list[index]})) return false;
    }
    return true;
}

bool visit_pairs(Value dict, Role role, const Visitor& visit) {
    for (std::int64_t index = 0; index < dict.pair_count(); ++index) {
        if (!visit({role, std::to_string(index), dict.key_at(index), dict.value_at(index)})) return false;
    }
    return true;
}

bool visit_other(const char* label, Value value, const Visitor& visit) {
    return visit({Role::Other, label, value[-1], value});
}

/// What a call was given, which for a collection is its content.
bool visit_arguments(Value call, const Visitor& visit) {
    const Value arguments = call.arguments();
    if (call.function() == reconstructor || only_collects(call.function())) {
        const Value content = arguments[call.function() == reconstructor ? 2 : 0];
        if (!is_mapping(call)) return visit_items(content, visit) && visit_pairs(content, Role::Key, visit);
        // Python 2 gives an OrderedDict a list of pairs.
        for (std::int64_t index = 0; index < content.size(); ++index) {
            if (!visit({Role::Key, std::to_string(index), content[index][0], content[index][1]})) return false;
        }
        return visit_pairs(content, Role::Key, visit);
    }
    if (call.function().empty() && !visit_other("class", call.callee(), visit)) return false;
    // Those of a named tuple are its items.
    if (call.size() == 0 && call.pair_count() == 0) return visit_items(arguments, visit);
    return arguments.size() == 0 || visit_other("args", arguments, visit);
}

bool visit_state(Value state, const Visitor& visit) {
    if (state.is_none()) return true;
    if (state.kind() == Kind::Dict || is_mapping(state)) return visit_pairs(state, Role::Field, visit);
    const bool has_slots = state.kind() == Kind::Tuple && state.size() == 2 && state[1].kind() == Kind::Dict &&
                           (state[0].is_none() || state[0].kind() == Kind::Dict);
    if (!has_slots) return visit_other("state", state, visit);
    return visit_pairs(state[0], Role::Field, visit) && visit_pairs(state[1], Role::Field, visit);
}

/// A subclass of torch.Tensor without storage of its own, such as a quantised weight, has its parts in its state.
bool is_tensor_wrapper(Value call) {
    return call.function() == "torch._tensor._rebuild_from_type_v2" &&
           call.arguments()[0].name() == "torch._utils._rebuild_wrapper_subclass";
}

}  // namespace

Value unwrapped(Value value) {
    constexpr int most_wrappers = 8;
    for (int count = 0; count < most_wrappers && value.kind() == Kind::Call; ++count) {
        const std::optional<ObjectArray> array = ObjectArray::of(value);
        if (array && array->shape.ndim() == 0) {
            value = array->items[0];
        } else if (passes_on(value.function())) {
            value = value.arguments()[0];
        } else {
            break;
        }
    }
    return value;
}

void for_each_member(Value value, const Visitor& visit) {
    if (const std::optional<ObjectArray> array = ObjectArray::of(value)) {
        for (std::int64_t position = 0; position < array->items.size(); ++position) {
            const std::string index = join(array->shape.unravel(position), ",");
            if (!visit({Role::Item, index, value[-1], array->items[position]})) return;
        }
        return;
    }
    if (is_tensor_wrapper(value)) return void(visit_state(value.arguments()[3], visit));
    if (value.kind() == Kind::Persistent) return void(visit_other("persistent id", value.arguments(), visit));
    if (value.kind() == Kind::Call && !visit_arguments(value, visit)) return;
    if (!visit_items(value, visit) || !visit_pairs(value, Role::Key, visit)) return;
    if (!visit_pairs(value.keywords(), Role::Field, visit)) return;
    // A state_dict's own state only gives the version of each module.
    if (is_mapping(value) && value.state().pair_count() == 1 && value.state().key_at(0).is("_metadata")) return;
    visit_state(value.state(), visit);
}

std::string_view class_of(Value value) {
    if (value.kind() == Kind::Persistent) return "persistent_id";
    if (value.kind() != Kind::Call || only_collects(value.function())) return "";
    std::string_view name = value.function();
    if (name == reconstructor) name = value.arguments()[0].name();
    if (is_tensor_wrapper(value)) name = value.arguments()[1].name();
    if (ObjectArray::of(value)) name = "numpy.ndarray";
    return name.empty() ? "object" : name;
}

bool is_mapping(Value value) {
    return value.kind() == Kind::Dict || std::ranges::count(mapping_classes, value.function()) > 0;
}

}  // namespace loupe::pickle
