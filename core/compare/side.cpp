#include "core/compare/side.h"

#include <algorithm>
#include <unordered_map>

#include "core/document/document.h"
#include "core/document/edited_container.h"
#include "core/document/names.h"
#include "core/view/expression.h"
#include "core/view/view_source.h"

namespace loupe::compare {
namespace {

/// A tensor that cannot be opened has no edits.
bool has_edited_values(const Document& document, const Entry& entry) {
    try {
        return entry.error.empty() && document.read_tensor(entry.name).draft->is_modified();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

Side present_side(std::shared_ptr<const Document> document, const std::stop_token& stop) {
    Side side{document->name(), document->tensors(stop)};
    side.open = [document = std::move(document)](const std::string& name, const std::string& view) {
        const Document::Reading reading = document->read_tensor(name);
        return view.empty() ? reading.values
                            : reading.draft->snapshot()->view(ViewExpression::parse(view).apply(reading.map));
    };
    return side;
}

Side saved_side(const Document& document, const std::stop_token& stop) {
    std::shared_ptr<const Container> container = document.container();
    if (dynamic_cast<const EditedContainer*>(container.get()) != nullptr)
        container = document.format().open(document.input());
    Side side{document.name(), all_tensors(*container, stop)};
    side.open = [container](const std::string& name, const std::string& view) {
        const StoredTensor stored = container->open(name);
        const ViewMap map(stored.storage->shape(), stored.layout, stored.storage->dtype());
        return make_view(stored.storage, ViewExpression::parse(view).apply(map));
    };
    return side;
}

std::vector<Pair> unsaved_pairs(const Document& document, const Side& present, const Side& saved,
                                const std::stop_token& stop) {
    if (!document.is_modified()) return {};
    const auto structure = std::dynamic_pointer_cast<const EditedContainer>(document.container());
    std::unordered_map<std::string_view, const Entry*> unclaimed;
    for (const Entry& entry : saved.entries) {
        if (!entry.is_interpretation) unclaimed.emplace(entry.name, &entry);
    }

    std::vector<Pair> pairs;
    for (const Entry& entry : present.entries) {
        throw_if_stopped(stop);
        if (entry.is_interpretation) continue;
        const auto origin = structure ? structure->origin_of(entry.name) : EditedContainer::Origin{entry.name};
        const auto old = origin.original_name ? unclaimed.find(*origin.original_name) : unclaimed.end();
        if (old == unclaimed.end()) {
            pairs.push_back({entry});
            continue;
        }
        if (origin.made || old->first != entry.name || has_edited_values(document, entry))
            pairs.push_back({entry, *old->second});
        unclaimed.erase(old);
    }
    for (const Entry& entry : saved.entries) {
        if (unclaimed.contains(entry.name)) pairs.push_back({.b = entry});
    }
    return pairs;
}

}  // namespace loupe::compare
