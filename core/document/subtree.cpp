#include "core/document/subtree.h"

#include <algorithm>

#include "core/formats/text.h"

namespace loupe {

Subtree Subtree::of(const Container& container, const std::string& name, const std::stop_token& stop) {
    const std::string bare = name.substr(name.starts_with('/') ? 1 : 0);
    Subtree subtree{.prefix = bare.empty() || bare.ends_with('/') ? bare : bare + "/"};
    const std::string& prefix = subtree.prefix;
    // In some formats a name may itself start with a slash.
    const std::string as_given = name.starts_with('/') ? "/" + prefix : prefix;
    // A stack, with the next entry last. A file may nest its groups deeper than recursion could follow.
    std::vector<Entry> pending{{.is_group = true}};
    for (bool is_top = true; !pending.empty(); is_top = false) {
        Entry entry = std::move(pending.back());
        pending.pop_back();
        const std::string path = is_top ? "" : entry.name + "/";
        const bool is_inside = path.starts_with(prefix) || path.starts_with(as_given);
        if (!is_inside && !(entry.is_group && prefix.starts_with(path))) continue;
        if (entry.is_group && entry.error.empty()) {
            try {
                std::vector<Entry> entries;
                container.list(
                    entry.name, [&](Entry found) { entries.push_back(std::move(found)); }, stop);
                if (is_inside) subtree.groups.push_back(entry.name);
                // The files with the most tensors are flat, and their entries need not be moved again.
                if (is_top && prefix.empty() && std::ranges::none_of(entries, &Entry::is_group)) {
                    subtree.tensors = std::move(entries);
                    break;
                }
                pending.insert(pending.end(), std::move_iterator(entries.rbegin()), std::move_iterator(entries.rend()));
                continue;
            } catch (const Error& error) {
                if (is_top || error.kind() == ErrorKind::Cancelled) throw;
                entry.error = abbreviated(error.what(), 4096);
            }
        }
        subtree.tensors.push_back(std::move(entry));
    }
    return subtree;
}

std::string Subtree::relative_name(const std::string& name) const {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
    return name + "/" == prefix ? "" : name;
}

bool is_broken_link(const Entry& entry) {
    return !entry.error.empty() && !entry.shape && !entry.link_target.empty();
}

}  // namespace loupe
