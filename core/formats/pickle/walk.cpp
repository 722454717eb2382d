// Fills a Tree: finds the tensors of a graph, and gives each the names by which it is reached.
#include <fmt/core.h>

#include <algorithm>

#include "core/formats/pickle/numpy_arrays.h"
#include "core/formats/pickle/printing.h"
#include "core/formats/pickle/tree.h"
#include "core/formats/text.h"

namespace loupe::pickle {
namespace {

constexpr std::size_t deepest_nesting = 100;
constexpr std::int64_t most_name_bytes = std::int64_t{1} << 30;
/// What a name costs besides its text.
constexpr std::int64_t item_overhead_bytes = 256;
constexpr std::int64_t value_overhead_bytes = 64;

/// For each node, whether it is a tensor or leads to one.
std::vector<bool> find_holders(const Graph& graph, const std::function<bool(Value)>& is_tensor) {
    // The owners of each node, as linked lists in one array.
    struct Link {
        NodeId owner;
        std::int32_t next;
    };
    std::vector<Link> links;
    std::vector<std::int32_t> first_link(static_cast<std::size_t>(graph.node_count()), -1);
    std::vector<bool> holds(first_link.size());
    std::vector<NodeId> pending;
    for (NodeId id = 0; id < graph.node_count(); ++id) {
        if (!Value(graph, id).has_parts()) continue;
        const auto link = [&](NodeId part) {
            if (!Value(graph, part).has_parts()) return;
            links.push_back({id, first_link[part]});
            first_link[part] = static_cast<std::int32_t>(links.size() - 1);
        };
        const Graph::Parts& parts = graph.parts(id);
        for (const NodeId part : {parts.callee, parts.arguments, parts.keywords, parts.state}) link(part);
        std::ranges::for_each(parts.items, link);
        std::ranges::for_each(parts.pairs, link);
        holds[id] = is_tensor({graph, id});
        if (holds[id]) pending.push_back(id);
    }
    while (!pending.empty()) {
        const NodeId id = pending.back();
        pending.pop_back();
        for (std::int32_t link = first_link[id]; link >= 0; link = links[link].next) {
            if (holds[links[link].owner]) continue;
            holds[links[link].owner] = true;
            pending.push_back(links[link].owner);
        }
    }
    return holds;
}

bool is_scripted(Value value) {
    return value.function().starts_with("__torch__.") && value.state().kind() == Kind::Dict;
}

bool is_module(Value value) {
    return is_scripted(value) ||
           (value.state().find("_parameters").has_parts() && value.state().find("_modules").has_parts());
}

}  // namespace

/// It goes breadth first, so that an object which is shown only once gets its shortest name.
class Tree::Walk {
public:
    Walk(Tree& tree, const Graph& graph, const Origin& origin, Recogniser& recogniser)
        : tree_(tree), graph_(graph), recogniser_(recogniser), numpy_(origin) {
        holds_ = find_holders(graph, [&](Value value) { return is_array(value) || recogniser.is_tensor(value); });
    }

    /// A container shows under each of its names. Where sharing makes those too many, it shows under one.
    void run(const std::string& name, Value root) {
        const Item top = tree_.items_.front();
        const std::size_t item_count = tree_.items_.size();
        for (const bool shows_once : {false, true}) {
            shows_once_ = shows_once;
            room_bytes_ = std::min(most_name_bytes, (4 << 20) + 256 * graph_.opcode_count());
            if (try_from(name, root)) return;
            for (; tree_.items_.size() > item_count; tree_.items_.pop_back())
                tree_.by_name_.erase(tree_.items_.back().name);
            tree_.items_.front() = top;
            visits_.clear();
            first_names_.clear();
            repeats_.clear();
        }
        throw Error(ErrorKind::BadFile, tree_.file_name_ + ": the pickle passes the limit on the names of its objects");
    }

private:
    /// A container that is being shown.
    struct Visit {
        Value value;
        /// The visit around it, or itself for the root.
        std::size_t outer;
        std::size_t depth;
        std::size_t group;
        /// Within a module, what the names of its members start with, and the Python that leads to it.
        std::string prefix;
        std::optional<std::string> python = "";
    };
    /// Where a value is to be shown.
    struct Spot {
        std::size_t visit;
        std::string key;
        std::optional<std::string> python;
    };

    bool try_from(const std::string& name, Value root) {
        const Value content = unwrapped(root);
        const bool is_top = name.empty() && !is_leaf(root) && (holds_[content.id()] || content.pair_count() > 0);
        visits_.push_back({is_top ? content : root[-1], 0, 0, 0});
        if (is_top) {
            tree_.items_.front().python = step_into(root, "");
            note_class(0, "class", content);
            first_names_[content.id()] = "";
        } else {
            place({0, name.empty() && !holds_[root.id()] ? "value" : name, ""}, root);
        }
        for (std::size_t next = 0; next < visits_.size() && room_bytes_ >= 0; ++next) {
            if (visits_[next].prefix.empty()) show_members(next);
        }
        return room_bytes_ >= 0;
    }

    static std::optional<std::string> step_into(Value value, const std::optional<std::string>& python) {
        const std::optional<ObjectArray> array = ObjectArray::of(value);
        return python && array && array->shape.ndim() == 0 ? *python + ".item()" : python;
    }

    bool is_leaf(Value value) const {
        const std::optional<ObjectArray> array = ObjectArray::of(value);
        return array ? !holds_[array->items.id()] : is_array(value) || recogniser_.is_tensor(value);
    }

    void show_members(std::size_t visit) {
        const Value owner = visits_[visit].value;
        const bool in_module = is_module(owner);
        for_each_member(owner, [&](const Member& member) {
            const bool is_table =
                member.key.is("_parameters") || member.key.is("_buffers") || member.key.is("_modules");
            room_bytes_ -= value_overhead_bytes;
            if (in_module && is_table) {
                for_each_member(member.value, [&](Member inner) {
                    inner.role = Member::Role::Field;
                    room_bytes_ -= value_overhead_bytes;
                    if (!inner.value.is_none()) show(visit, inner, true);
                    return room_bytes_ >= 0;
                });
            } else if (!in_module || holds_[member.value.id()] || !name_of(member).starts_with('_')) {
                // The rest is a module's own bookkeeping, such as its empty tables of hooks.
                show(visit, member, in_module && is_scripted(owner));
            }
            return room_bytes_ >= 0;
        });
    }

    /// A module within a module adds to the name with a dot, as in a state_dict.
    void show(std::size_t visit, const Member& member, bool may_be_submodule) {
        Spot spot{visit, visits_[visit].prefix + name_of(member)};
        room_bytes_ -= std::ssize(spot.key);
        if (holds_[member.value.id()]) {
            const std::optional<std::string> step = python_step(member);
            if (step && visits_[visit].python) spot.python = *visits_[visit].python + *step;
        }
        if (!may_be_submodule || !is_module(member.value) || visits_[visit].depth >= deepest_nesting) {
            return place(spot, member.value);
        }
        if (is_repeat(spot, member.value)) return;
        const std::size_t group = visits_[visit].group;
        note_class(group, spot.key, member.value);
        first_names_.try_emplace(member.value.id(), full_name(spot));
        room_bytes_ -= item_overhead_bytes + std::ssize(spot.python.value_or(""));
        visits_.push_back({member.value, visit, visits_[visit].depth + 1, group, spot.key + ".", spot.python});
        show_members(visits_.size() - 1);
    }

    void place(const Spot& spot, Value value) {
        const std::size_t group = visits_[spot.visit].group;
        if (!holds_[value.id()]) return void(tree_.items_[group].values.emplace_back(spot.key, value));
        if (is_leaf(value)) return place_tensor(spot, value);
        const Value content = unwrapped(value);
        if (is_leaf(content)) return place_tensor({spot.visit, spot.key, step_into(value, spot.python)}, content);
        if (is_repeat(spot, content)) return;
        const std::string name = full_name(spot);
        const std::size_t item = add_item(group, name.empty() ? "''" : name, step_into(value, spot.python));
        note_class(item, "class", content);
        first_names_.try_emplace(content.id(), tree_.items_[item].name);
        const std::size_t depth = visits_[spot.visit].depth + 1;
        if (depth > deepest_nesting) {
            tree_.items_[item].error = fmt::format("it passes the limit of {} levels of nesting", deepest_nesting);
        } else {
            visits_.push_back({content, spot.visit, depth, item});
        }
    }

    /// Whether a container is to be left out here, as it shows elsewhere. Objects of other classes than modules often
    /// point at each other, so each shows once.
    bool is_repeat(const Spot& spot, Value value) {
        const auto first = first_names_.find(value.id());
        if (first == first_names_.end()) return false;
        bool repeats = shows_once_ || (!class_of(value).empty() && !is_module(value));
        for (std::size_t visit = spot.visit; !repeats; visit = visits_[visit].outer) {
            repeats = visits_[visit].value.id() == value.id();
            if (visit == 0) break;
        }
        if (!repeats) return false;
        room_bytes_ -= value_overhead_bytes + std::ssize(first->second);
        tree_.items_[visits_[spot.visit].group].remarks.push_back(
            {spot.key, first->second.empty() ? "the whole file again" : "the same as '" + first->second + "'"});
        return true;
    }

    void place_tensor(const Spot& spot, Value value) {
        const Recognition& recognition = recognise(value);
        const std::string name = full_name(spot);
        const std::size_t first = tree_.items_.size();
        for (const Leaf& leaf : recognition.leaves) {
            if (room_bytes_ < 0) return;
            const std::string& suffix = leaf.entry.name;
            const std::string own = name.empty() && !suffix.empty() ? suffix.substr(1) : name + suffix;
            tree_.items_[add_item(visits_[spot.visit].group, own, spot.python)].leaf = &leaf;
        }
        if (!recognition.state || tree_.items_.size() == first) return;
        const Value state = *recognition.state;
        if (holds_[state.id()]) {
            // It may be the tensor itself, which would never end.
            if (is_leaf(unwrapped(state))) return;
            place({spot.visit, spot.key + (spot.key.empty() ? "state" : " state"), std::nullopt}, state);
        } else if (!is_mapping(state)) {
            tree_.items_[first].values.emplace_back("objects", state);
        } else {
            for_each_member(state, [&](const Member& member) {
                const std::string& key = tree_.items_[first].values.emplace_back(name_of(member), member.value).first;
                return (room_bytes_ -= value_overhead_bytes + std::ssize(key)) >= 0;
            });
        }
    }

    const Recognition& recognise(Value value) {
        const Recognition*& known = recognised_[value.id()];
        if (known != nullptr) return *known;
        Recognition recognition;
        try {
            recognition = is_array(value) ? numpy_.describe(value) : recogniser_.describe(value);
        } catch (const Error& error) {
            const bool is_damage = error.kind() != ErrorKind::NotImplemented;
            recognition.leaves = {
                {{.error = abbreviated(error.what(), 1000)}, is_damage ? ErrorKind::BadFile : error.kind()}};
        }
        known = &tree_.recognitions_.emplace_back(std::move(recognition));
        return *known;
    }

    std::string full_name(const Spot& spot) const {
        const std::size_t group = visits_[spot.visit].group;
        return group == 0 ? spot.key : tree_.items_[group].name + "/" + spot.key;
    }

    /// Keys such as 1 and '1' give one name, so a later one gets a number.
    std::size_t add_item(std::size_t parent, const std::string& wanted, const std::optional<std::string>& python) {
        std::string name = wanted;
        while (tree_.by_name_.contains(name)) name = fmt::format("{} #{}", wanted, ++repeats_[wanted] + 1);
        room_bytes_ -= item_overhead_bytes + std::ssize(name) + (python ? std::ssize(*python) : 0);
        const std::size_t item = tree_.items_.size();
        tree_.items_.push_back({std::move(name), parent, python});
        tree_.by_name_.emplace(tree_.items_.back().name, item);
        tree_.items_[parent].children.push_back(item);
        return item;
    }

    void note_class(std::size_t item, const std::string& key, Value value) {
        if (class_of(value).empty()) return;
        room_bytes_ -= value_overhead_bytes + std::ssize(class_of(value));
        tree_.items_[item].remarks.push_back({key, std::string(class_of(value))});
    }

    Tree& tree_;
    const Graph& graph_;
    Recogniser& recogniser_;
    NumpyReader numpy_;
    std::vector<bool> holds_;
    std::unordered_map<NodeId, const Recognition*> recognised_;
    std::deque<Visit> visits_;
    std::unordered_map<NodeId, std::string> first_names_;
    std::unordered_map<std::string, int> repeats_;
    bool shows_once_ = false;
    /// How much more the names may take.
    std::int64_t room_bytes_ = 0;
};

void Tree::add(const std::string& name, Value root, const Origin& origin, Recogniser& recogniser) {
    graphs_.push_back(root.graph().shared_from_this());
    Walk(*this, root.graph(), origin, recogniser).run(name, root);
}

}  // namespace loupe::pickle
