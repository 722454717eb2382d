#include "core/document/edited_container.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace loupe {
namespace {

using EditKind = StructureEdit::Kind;

/// In a flat format, "a" and "a/b" may both be tensors.
bool is_meant_by(const Rearrangement& change, const std::string& subject, const std::string& name) {
    return change.entry.is_group ? is_within(name, subject) : name == subject;
}

Entry entry_of_made(std::string name, const OpenTensor& made) {
    return {.name = std::move(name), .dtype_name = made.map.dtype().value().name(), .shape = made.map.shape()};
}

[[noreturn]] void throw_rearranged_away(const std::string& name) {
    throw Error(ErrorKind::NotFound, "there is no tensor named '" + name + "' any more");
}

}  // namespace

bool is_within(const std::string& name, const std::string& group) {
    return name.starts_with(group) && (name.size() == group.size() || name[group.size()] == '/');
}

EditedContainer::Origin EditedContainer::origin_of(std::string name) const {
    Origin origin;
    for (auto newest = edits_.rbegin(); newest != edits_.rend(); ++newest) {
        const Rearrangement& change = **newest;
        const StructureEdit& edit = change.edit;
        if (edit.kind == EditKind::Rename && is_meant_by(change, edit.text, name)) {
            name.replace(0, edit.text.size(), edit.name);
        } else if (edit.kind == EditKind::Rename || edit.kind == EditKind::Remove) {
            if (is_meant_by(change, edit.name, name)) return origin;
        } else if (edit.name == name) {
            if (!change.made) origin.attribute_edits.push_back(&edit);
            if (!origin.made) origin.made = change.made;
            if (edit.kind == EditKind::Add) return origin;
        }
    }
    origin.original_name = std::move(name);
    return origin;
}

std::optional<EditedContainer::Fate> EditedContainer::fate_of(std::string name, std::size_t first) const {
    Fate fate{std::move(name)};
    for (const auto& change : std::span(edits_).subspan(first)) {
        const StructureEdit& edit = change->edit;
        if (!is_meant_by(*change, edit.name, fate.name)) continue;
        if (edit.kind == EditKind::Remove) return std::nullopt;
        if (edit.kind == EditKind::Replace) fate.made = change->made.get();
        if (edit.kind != EditKind::Rename) continue;
        fate.is_moved |= fate.name == edit.name;
        fate.name.replace(0, edit.name.size(), edit.text);
    }
    return fate;
}

std::optional<std::string> EditedContainer::name_of(const TensorIdentity& identity) const {
    std::optional<Fate> fate;
    if (identity.original_name) fate = fate_of(*identity.original_name);
    for (std::size_t i = 0; i < edits_.size(); ++i) {
        if (edits_[i]->edit.kind == EditKind::Add && edits_[i]->made->identity.get() == &identity)
            fate = fate_of(edits_[i]->edit.name, i + 1);
    }
    return fate ? std::optional(fate->name) : std::nullopt;
}

void EditedContainer::list(const std::string& group, const std::function<void(Entry)>& found,
                           const std::stop_token& stop) const {
    if (edits_.empty()) return base_->list(group, found, stop);
    const std::string prefix = group.empty() ? "" : group + "/";
    // What steps have brought here, or into groups that they made on the way.
    std::vector<Entry> arrivals;
    for (std::size_t i = 0; i < edits_.size(); ++i) {
        const StructureEdit& edit = edits_[i]->edit;
        if (edit.kind != EditKind::Add && edit.kind != EditKind::Rename) continue;
        const auto fate = fate_of(edit.kind == EditKind::Add ? edit.name : edit.text, i + 1);
        if (!fate || fate->is_moved || !fate->name.starts_with(prefix)) continue;
        Entry& entry = arrivals.emplace_back(edits_[i]->entry);
        entry.name = fate->name;
        if (const std::size_t slash = entry.name.find('/', prefix.size() + 1); slash != std::string::npos) {
            entry = {.name = entry.name.substr(0, slash), .is_group = true};
        } else if (const OpenTensor* made = fate->made != nullptr ? fate->made : edits_[i]->made.get()) {
            entry = entry_of_made(fate->name, *made);
        }
    }

    std::set<std::string> listed;
    const auto list_original = [&](Entry entry) {
        const auto fate = fate_of(entry.name);
        if (!fate) return;
        // One that is renamed within its group keeps its place.
        if (fate->is_moved &&
            (!fate->name.starts_with(prefix) || fate->name.find('/', prefix.size() + 1) != std::string::npos))
            return;
        if (entry.is_interpretation) {
            const auto meant = fate_of(entry.name.substr(0, entry.name.rfind(" (")));
            if (!meant || meant->is_moved || meant->made != nullptr) return;
        }
        entry.name = fate->name;
        if (!arrivals.empty()) listed.insert(entry.name);
        found(fate->made != nullptr ? entry_of_made(fate->name, *fate->made) : std::move(entry));
    };
    try {
        const auto original = origin_of(group).original_name;
        if (!original && !group.empty()) throw Error(ErrorKind::NotFound, "there is no group '" + group + "' any more");
        base_->list(group.empty() ? group : *original, list_original, stop);
    } catch (const Error& error) {
        if (arrivals.empty() || error.kind() != ErrorKind::NotFound) throw;
    }
    for (Entry& entry : arrivals) {
        if (listed.insert(entry.name).second) found(std::move(entry));
    }
}

std::optional<Entry> EditedContainer::find(const std::string& name) const {
    for (std::optional<std::string> group = ""; group;) {
        std::optional<Entry> match;
        const auto consider = [&](Entry entry) {
            if (entry.name == name && (!match || match->is_group)) {
                match = std::move(entry);
            } else if (entry.is_group && entry.error.empty() && is_within(name, entry.name)) {
                group = std::move(entry.name);
            }
        };
        list(*std::exchange(group, std::nullopt), consider, {});
        if (match) return match;
    }
    return std::nullopt;
}

StoredTensor EditedContainer::open(const std::string& name) const {
    const Origin origin = origin_of(name);
    if (origin.made) {
        const SourcePtr values = origin.made->draft->saved().values;
        return {std::string(1, '\0') + name, values, Layout::row_major(values->shape()), origin.made->storage_text};
    }
    if (!origin.original_name) throw_rearranged_away(name);
    return base_->open(*origin.original_name);
}

std::vector<Attribute> EditedContainer::attributes(const std::string& name) const {
    const Origin origin = origin_of(name);
    std::vector<Attribute> result;
    try {
        if (!origin.original_name) throw_rearranged_away(name);
        result = base_->attributes(*origin.original_name);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound || edits_.empty() || !(origin.made || find(name))) throw;
    }
    for (auto oldest = origin.attribute_edits.rbegin(); oldest != origin.attribute_edits.rend(); ++oldest) {
        const StructureEdit& edit = **oldest;
        auto place =
            std::ranges::find_if(result, [&](const Attribute& one) { return one.exact && one.name == edit.text; });
        if (place != result.end()) place = result.erase(place);
        if (edit.kind == EditKind::SetAttribute)
            result.insert(place, Attribute::of_values(edit.text, edit.values->read_all()));
    }
    return result;
}

std::vector<AxisInfo> EditedContainer::axes(const std::string& name) const {
    const Origin origin = origin_of(name);
    if (origin.made) return {};
    if (!origin.original_name) throw_rearranged_away(name);
    return base_->axes(*origin.original_name);
}

std::optional<std::string> EditedContainer::default_tensor() const {
    return name_of({base_->default_tensor()});
}

}  // namespace loupe
