#include "core/formats/hdf5/listing.h"

#include <algorithm>
#include <tuple>

#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/sources.h"

namespace loupe::hdf5 {
namespace {

/// A few milliseconds of the library's time.
constexpr std::int64_t links_per_call = 4096;
constexpr std::size_t objects_per_call = 64;
/// A few groups that link to each other have more paths than could ever be listed.
constexpr std::size_t most_further_names = 2048;

/// In the order that h5py gives: of creation where the group tracks that, and otherwise of names.
LinkBatch all_links(Session& session, const std::string& group, const std::stop_token& stop) {
    LinkBatch all;
    while (true) {
        throw_if_stopped(stop);
        // Each call first skips the links before it, so batches grow to keep the total linear. They overlap by one
        // link, because starting at the very end is an error.
        const std::int64_t overlap = all.links.empty() ? 0 : 1;
        const std::int64_t count = std::max<std::int64_t>(links_per_call, std::ssize(all.links) / 16);
        LinkBatch batch = session.links(group, std::ssize(all.links) - overlap, count, stop);
        const bool is_last = std::ssize(batch.links) < count;
        if (!batch.links.empty())
            std::move(batch.links.begin() + overlap, batch.links.end(), std::back_inserter(all.links));
        all.error = batch.error;
        if (is_last || all.error) break;
    }
    std::ranges::sort(all.links, {}, [](const Link& link) { return std::tie(link.creation_order, link.name); });
    return all;
}

Entry entry_for(const std::string& group, const Link& link, const Found& found, const Finder& finder,
                const std::stop_token& stop) {
    const Object& object = found.object;
    Entry entry{.name = name_within(group, link.name)};
    if (!link.file.empty()) {
        entry.link_target = link.file + "::" + link.target;
    } else if (!link.target.empty()) {
        entry.link_target = normal_name(link.target.starts_with('/') ? link.target : group + "/" + link.target);
        if (entry.link_target.empty()) entry.link_target = "/";
    }
    entry.is_group = object.kind == Object::Kind::Group;
    if (object.error) {
        const bool dangles = !link.target.empty() && object.error->kind() == ErrorKind::NotFound;
        entry.error =
            dangles ? "it is a link to " + entry.link_target + ", which does not exist" : object.error->what();
    } else if (object.kind == Object::Kind::Dataset) {
        entry.dtype_name = object.dataset.type.name;
        entry.shape = object.dataset.shape;
        try {
            entry.shape = shape_to_list(finder, found, stop);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled) throw;
            entry.error = error.what();
        }
    }
    return entry;
}

}  // namespace

void Lister::list(const std::string& group, const std::function<void(Entry)>& found, const std::stop_token& stop) {
    const auto lineage = lineage_of(group, stop);
    if (!lineage) return;
    const LinkBatch all = all_links(*lineage->group.file->session, lineage->group.path, stop);
    for (std::size_t begin = 0; begin < all.links.size(); begin += objects_per_call) {
        const auto links = std::span(all.links).subspan(begin, std::min(objects_per_call, all.links.size() - begin));
        std::vector<std::string> names;
        for (const Link& link : links) names.push_back(link.name);
        const std::vector<Found> objects = finder_.find(*lineage->group.file, lineage->group.path, names, stop);
        for (std::size_t i = 0; i < links.size(); ++i) {
            throw_if_stopped(stop);
            if (objects[i].object.kind == Object::Kind::NamedType) continue;
            Entry entry = entry_for(group, links[i], objects[i], finder_, stop);
            // Only a damaged file has such a name, which would lead to some other object.
            if (entry.name != normal_name(entry.name) || links[i].name.empty() ||
                links[i].name.find('/') != std::string::npos) {
                entry = {.name = entry.name, .error = "its name is damaged"};
            } else if (entry.is_group) {
                const std::string& id = objects[i].object.id;
                const auto ancestor = lineage->names.find(id);
                const auto other = ancestor != lineage->names.end() ? ancestor->second : stand_in_for(id, entry.name);
                if (other && entry.link_target.empty()) entry.link_target = other->empty() ? "/" : *other;
            }
            found(std::move(entry));
        }
    }
    if (all.error) throw Error(all.error->kind(), std::string("not all entries can be listed: ") + all.error->what());
}

std::optional<Lister::Lineage> Lister::lineage_of(const std::string& group, const std::stop_token& stop) {
    std::vector<std::string> names{""};
    for (std::size_t end = 1; end <= group.size(); ++end) {
        if (end == group.size() || group[end] == '/') names.push_back(group.substr(0, end));
    }
    const std::vector<Found> objects = finder_.find(finder_.home(), "", names, stop);
    Lineage lineage{objects.back()};
    for (std::size_t i = 0; i < names.size(); ++i) {
        const Object& object = objects[i].object;
        if (object.error && object.error->kind() != ErrorKind::NotFound) throw Error(*object.error);
        if (object.kind != Object::Kind::Group) throw Error(ErrorKind::NotFound, "there is no such group");
        if (!lineage.names.emplace(object.id, names[i]).second) return std::nullopt;
    }
    if (stand_in_for(lineage.group.object.id, group)) return std::nullopt;
    return lineage;
}

std::optional<std::string> Lister::stand_in_for(const std::string& id, const std::string& name) {
    const std::lock_guard lock(mutex_);
    const std::string& first_name = first_names_.try_emplace(id, name).first->second;
    if (first_name == name) return std::nullopt;
    if (further_names_.size() < most_further_names) further_names_.insert(name);
    return further_names_.contains(name) ? std::nullopt : std::optional(first_name);
}

}  // namespace loupe::hdf5
