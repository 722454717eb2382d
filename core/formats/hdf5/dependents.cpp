#include "core/formats/hdf5/dependents.h"

#include <algorithm>
#include <deque>
#include <span>

#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/scales.h"
#include "core/formats/hdf5/values.h"

namespace loupe::hdf5 {
namespace {

constexpr std::int64_t surveyed_links_per_call = 512;
constexpr std::int64_t most_surveyed_references = 1 << 20;
constexpr std::int64_t most_surveyed_attribute_bytes = 64 << 10;

bool holds_references(const ElementType& type) {
    return type.dtype && (type.has_references || type.has_region_references);
}

/// What is damaged or unknown leads to nothing that could be kept whole.
template <class Action>
void passing_over_damage(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile && error.kind() != ErrorKind::NotImplemented) throw;
    }
}

void note_targets(const Scalar& value, const std::string& holder, std::map<std::string, std::string>& referrers) {
    if (value.dtype() == DType::String) {
        const std::string text = value.text();
        if (!text.starts_with('/')) return;
        referrers.try_emplace(text.substr(1), holder);
        // A region follows the path.
        referrers.try_emplace(text.substr(0, text.rfind('[')).substr(1), holder);
    } else if (value.dtype().has_handles() && value.dtype().kind() != DType::Kind::Bytes) {
        for (std::int64_t i = 0; i < value.item_count(); ++i) note_targets(value.item(i), holder, referrers);
    }
}

void note_targets(const Tensor& values, const std::string& holder, std::map<std::string, std::string>& referrers) {
    const DType dtype = values.dtype();
    for (std::int64_t i = 0, count = values.shape().num_elements(); i < count; ++i)
        note_targets(Scalar::from_bytes(dtype, values.view().data() + i * dtype.item_bytes()), holder, referrers);
}

}  // namespace

Dependents::Survey& Dependents::survey(Session& session) {
    if (survey_) return *survey_;
    Survey found;
    found.hard_links[session.describe("").id] = {""};
    std::deque<std::string> groups{""};
    const auto note_object = [&](const std::string& group, const std::string& name, const Object& object) {
        if (object.error || object.kind == Object::Kind::InOtherFile) return;
        const std::string path = name_within(group, name);
        std::vector<std::string>& names = found.hard_links[object.id];
        names.push_back(path);
        if (names.size() > 1) return;
        if (object.kind == Object::Kind::Group) groups.push_back(path);
        if (object.kind != Object::Kind::Dataset) return;
        if (holds_references(object.dataset.type) && !read_obstacle(object.dataset))
            found.reference_datasets[path] = object.dataset;
        if (object.dataset.storage != Storage::Virtual) return;
        passing_over_damage([&] {
            for (const Mapping& mapping : session.mappings(path, {})) {
                if (mapping.file == ".") found.mentions.push_back({group, name, "/" + mapping.dataset});
            }
        });
    };
    const auto visit = [&](const std::string& group) {
        for (std::int64_t first = 0;; first += surveyed_links_per_call) {
            const LinkBatch batch = session.links(group, first, surveyed_links_per_call, {});
            std::vector<std::string> names;
            for (const Link& link : batch.links) {
                if (link.target.empty()) {
                    names.push_back(link.name);
                } else if (link.file.empty()) {
                    found.mentions.push_back({group, link.name, link.target, true});
                }
            }
            const std::vector<Object> objects = session.describe(group, names);
            for (std::size_t i = 0; i < names.size(); ++i) note_object(group, names[i], objects[i]);
            if (batch.error || std::ssize(batch.links) < surveyed_links_per_call) return;
        }
    };
    for (; !groups.empty(); groups.pop_front()) passing_over_damage([&] { visit(groups.front()); });
    return survey_.emplace(std::move(found));
}

void Dependents::move(Session& session, const std::string& from, const std::string& to) {
    if (!has_mentions_) {
        forget();
        return session.move(from, to);
    }
    const std::size_t slash = from.rfind('/');
    const std::string leaf = from.substr(slash + 1);
    const std::string parent_id = session.describe(slash == std::string::npos ? "" : from.substr(0, slash)).id;
    // A group may have several names, so the link is known by its group's id.
    const auto is_moved = [&](const std::string& group, const std::string& name) {
        return name == leaf && session.describe(group).id == parent_id;
    };
    std::vector<std::pair<std::string, std::string>> new_targets;
    const std::vector<Mention>& mentions = survey(session).mentions;
    for (const Mention& mention : mentions) {
        const std::string holder = name_within(mention.group, mention.name);
        const bool is_relative = !mention.target.starts_with('/');
        std::string path = is_relative ? mention.group : "";
        bool changes = mention.is_link && is_relative && is_moved(mention.group, mention.name);
        std::string new_path = path;
        for (const std::string& part : parts_of_path(mention.target)) {
            const bool is_it = is_moved(path, part);
            changes = changes || is_it;
            new_path = is_it ? to : name_within(new_path, part);
            path = name_within(path, part);
        }
        if (!changes) continue;
        if (!mention.is_link) {
            throw Error(ErrorKind::NotImplemented, "cannot rename it: the virtual dataset '" + holder +
                                                       "' finds its values by that name; duplicate it instead");
        }
        new_targets.emplace_back(holder, "/" + new_path);
    }
    for (const auto& [link, target] : new_targets) session.retarget(link, target);
    session.move(from, to);
    has_mentions_ = !mentions.empty();
    forget();
}

void Dependents::require_replaceable(Session& session, const std::string& id) {
    Survey& found = survey(session);
    const auto names = found.hard_links.find(id);
    if (names == found.hard_links.end()) return;
    const auto refuse = [](const std::string& cause) {
        throw Error(ErrorKind::NotImplemented,
                    "cannot replace it: " + cause + "; assign to x[...] instead, or replace a duplicate");
    };
    if (const auto& all = names->second; all.size() > 1)
        refuse("'" + all[0] + "' and '" + all[1] + "' are one dataset, and only one name would get the new values");
    if (!found.referrers) found.referrers = find_referrers(session, found);
    if (const auto referrer = found.referrers->find(names->second.front()); referrer != found.referrers->end())
        refuse(referrer->second + " refers to it, and would lead nowhere");
}

std::map<std::string, std::string> Dependents::find_referrers(Session& session, const Survey& survey) {
    std::map<std::string, std::string> referrers;
    const auto read_attributes = [&](const std::string& path) {
        std::vector<std::string> keys = session.attribute_names(path).names;
        // Those are made anew.
        std::erase_if(keys, [](const std::string& key) { return key == scales_attribute || key == users_attribute; });
        if (keys.empty()) return;
        const auto values = session.attribute_values(path, keys, most_surveyed_attribute_bytes);
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const AttributeValue& value = values[i];
            if (!holds_references(value.type) || !value.values || !value.shape) continue;
            note_targets(unpacked(*value.values, *value.shape, *value.type.dtype),
                         "the attribute '" + keys[i] + "' of '/" + path + "'", referrers);
        }
    };
    for (const auto& links : survey.hard_links) passing_over_damage([&] { read_attributes(links.second.front()); });

    std::int64_t left_count = most_surveyed_references;
    const auto read_dataset = [&](const std::string& path, const DatasetInfo& info) {
        const BlockGrid grid = grid_of(info);
        for (std::int64_t block = 0; block < grid.count() && left_count > 0; ++block) {
            const Region box = grid[block];
            left_count -= box.num_elements();
            const Buffer bytes = session.read_box(path, box, work_bytes_of(info));
            note_targets(unpacked(bytes, box.shape(), info.type.dtype.value()), "'" + path + "'", referrers);
        }
    };
    for (const auto& one : survey.reference_datasets) passing_over_damage([&] { read_dataset(one.first, one.second); });
    return referrers;
}

}  // namespace loupe::hdf5
