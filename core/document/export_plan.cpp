#include "core/document/export_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/document/names.h"
#include "core/document/subtree.h"
#include "core/document/view_facts.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/text.h"

namespace loupe {
namespace {

class ExportPlanner {
public:
    ExportPlanner(const Document& document, const ExportRequest& request, const ExportTarget& target,
                  const std::stop_token& stop)
        : document_(document), request_(request), target_(target), stop_(stop), container_(document.container()) {}

    ExportPlan plan() && {
        if (const auto tensor = named_tensor()) {
            add(*tensor, tensor->name.substr(tensor->name.starts_with('/') ? 1 : 0));
        } else {
            add_subtree(Subtree::of(*container_, request_.name.value_or(""), stop_));
        }
        for (std::string& note : conversion_notes(plan_.tensors, target_)) plan_.notes.push_back(std::move(note));
        if (lost_attribute_count_ > 0) {
            plan_.notes.push_back(fmt::format("a .{} file holds no attributes, so it lacks {}, such as '{}'",
                                              target_.extension, counted(lost_attribute_count_, "attribute"),
                                              abbreviated(first_lost_attribute_, 80)));
        }
        note_about(lost_axes_, "the names and coordinates of the axes are left out");
        note_about(unwritten_, "elements that were never written are exported as the fill value");
        note_about(references_, "references are exported as text: the paths that they lead to");
        note_about(broken_links_, "a link that leads to no tensor is left out");
        return std::move(plan_);
    }

private:
    std::optional<OpenTensor> named_tensor() const {
        if (!request_.name) return std::nullopt;
        try {
            return peek_tensor(document_, *request_.name);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotFound) throw;
            return std::nullopt;
        }
    }

    void add_subtree(Subtree subtree) {
        std::erase_if(subtree.tensors, [&](const Entry& entry) {
            if (is_broken_link(entry)) broken_links_.push_back(entry);
            return entry.is_interpretation || is_broken_link(entry);
        });
        if (subtree.tensors.empty()) {
            throw Error(ErrorKind::NotFound,
                        request_.name ? "there is no tensor in '" + *request_.name + "'" : "the file holds no tensor");
        }
        if (!request_.skips_unsupported) check_count(subtree.tensors);
        std::vector<Entry> taken;
        for (const Entry& entry : subtree.tensors) {
            throw_if_stopped(stop_);
            if (subtree.tensors.size() == 1) {
                add(peek_tensor(document_, entry.name), subtree.relative_name(entry.name));
            } else if (try_add(entry, subtree.relative_name(entry.name))) {
                taken.push_back(entry);
            }
        }
        check_count(taken);
        // The attributes of a file's one unnamed tensor are the file's.
        if (subtree.tensors.front().name.empty() && subtree.tensors.size() == 1) return;
        for (const std::string& group : subtree.groups) {
            if (auto attributes = attributes_of(group); !attributes.empty())
                plan_.attributes[subtree.relative_name(group)] = std::move(attributes);
        }
    }

    void check_count(const std::vector<Entry>& entries) const {
        if (entries.size() <= 1 || target_.exporter->holds_several) return;
        throw_invalid(fmt::format(
            "the {} holds {} tensors: {}; a .{} file takes one, so name one, as in FILE::NAME, or export to .npz",
            request_.name ? "group" : "file", entries.size(), some_names(entries), target_.extension));
    }

    bool try_add(const Entry& entry, const std::string& new_name) {
        std::string reason = entry.error;
        try {
            if (reason.empty()) return add(peek_tensor(document_, entry.name), new_name);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Device) throw;
            reason = without_subject(without_subject(error.what(), document_.name()), entry.name);
        }
        plan_.obstacles.push_back({entry.name, std::move(reason)});
        return false;
    }

    bool add(const OpenTensor& tensor, const std::string& new_name) {
        const ViewMap view = request_.view.apply(tensor.map);
        if (request_.prepare) request_.prepare(*tensor.draft);
        const auto snapshot = tensor.draft->snapshot();
        ExportedTensor exported{new_name, snapshot->view(view)};
        try {
            exported.stored = target_.exporter->stored_as(*exported.values);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotImplemented) throw;
            plan_.obstacles.push_back({tensor.name, error.what()});
            return false;
        }
        if (snapshot->needs_check()) plan_.unchecked.push_back(snapshot);
        const Entry named{.name = tensor.name};
        if (!tensor.warning.empty()) note_about({named}, tensor.warning);
        if (has_unwritten(*tensor.draft, view, stop_)) unwritten_.push_back(named);
        if (exported.values->dtype().has_handles() &&
            container_->open(tensor.name).storage_text.ends_with(references_as_paths))
            references_.push_back(named);
        exported.attributes = attributes_of(tensor.name);
        exported.axes = axes_of(tensor);
        if (plan_.tensors.empty()) plan_.device = tensor.draft->residence()->device();
        plan_.tensors.push_back(std::move(exported));
        return true;
    }

    /// Values are worth exporting even where what describes them is damaged.
    template <class Facts>
    Facts facts_or_note(const std::string& name, std::string_view what,
                        Facts (Container::*get)(const std::string&) const) {
        try {
            return (*container_.*get)(name);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled) throw;
            if (error.kind() == ErrorKind::NotFound) return {};
            note_about({{.name = name}}, fmt::format("the {} cannot be read, and are left out: {}", what,
                                                     without_subject(error.what(), document_.name())));
            return {};
        }
    }

    std::vector<Attribute> attributes_of(const std::string& name) {
        std::vector<Attribute> attributes = facts_or_note(name, "attributes", &Container::attributes);
        std::erase_if(attributes, [](const Attribute& attribute) { return !attribute.exact; });
        if (target_.exporter->holds_attributes || attributes.empty()) return attributes;
        if (lost_attribute_count_ == 0) first_lost_attribute_ = attributes.front().name;
        lost_attribute_count_ += std::ssize(attributes);
        return {};
    }

    std::vector<AxisInfo> axes_of(const OpenTensor& tensor) {
        const std::vector<AxisInfo> all = facts_or_note(tensor.name, "axes", &Container::axes);
        if (std::ranges::none_of(all, says_something)) return {};
        std::vector<AxisInfo> axes =
            axes_in_view(all, request_.view.apply(ViewMap(tensor.map.shape(), tensor.map.dtype())));
        if (axes.empty() || !target_.exporter->holds_axes) lost_axes_.push_back({.name = tensor.name});
        return axes;
    }

    void note_about(const std::vector<Entry>& entries, const std::string& note) {
        if (entries.empty()) return;
        const bool is_unnamed = entries.size() == 1 && entries.front().name.empty();
        plan_.notes.push_back(is_unnamed ? note : some_names(entries) + ": " + note);
    }

    const Document& document_;
    const ExportRequest& request_;
    const ExportTarget& target_;
    std::stop_token stop_;
    std::shared_ptr<const Container> container_;
    ExportPlan plan_;
    std::int64_t lost_attribute_count_ = 0;
    std::string first_lost_attribute_;
    std::vector<Entry> lost_axes_;
    std::vector<Entry> unwritten_;
    std::vector<Entry> references_;
    std::vector<Entry> broken_links_;
};

}  // namespace

ExportPlan plan_export(const Document& document, const ExportRequest& request, const ExportTarget& target,
                       const std::stop_token& stop) {
    try {
        return ExportPlanner(document, request, target, stop).plan();
    } catch (...) {
        throw Error::from(std::current_exception()).about(document.name());
    }
}

std::vector<std::string> conversion_notes(const std::vector<ExportedTensor>& tensors, const ExportTarget& target) {
    std::map<std::pair<std::string, std::string>, std::int64_t> counts;
    for (const ExportedTensor& tensor : tensors) {
        const DType own = tensor.values->dtype();
        if (own == tensor.stored) continue;
        ++counts[{own.name(), (own.is_numeric() ? "widened to " : "stored as ") + tensor.stored.name()}];
    }
    std::vector<std::string> notes;
    for (const auto& [conversion, count] : counts) {
        notes.push_back(fmt::format(
            "a .{} file has no {}, so the values{} were {}", target.extension, abbreviated(conversion.first, 200),
            tensors.size() > 1 ? " of " + counted(count, "tensor") : "", abbreviated(conversion.second, 200)));
    }
    return notes;
}

}  // namespace loupe
