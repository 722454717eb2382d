#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/document/attribute_value.h"
#include "core/document/document_state.h"
#include "core/edit/operands.h"
#include "core/edit/statement.h"
#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/source/memory_source.h"
#include "core/tensor/literal.h"
#include "core/tensor/utf8.h"

namespace loupe {
namespace {

using EditKind = StructureEdit::Kind;

std::string shown_name(const std::string& name) {
    return "'" + abbreviated(name, 200) + "'";
}

std::string about_name(const std::string& name, const std::string& words) {
    return name.empty() ? words : abbreviated(name, 200) + ": " + words;
}

void require_no_obstacle(const Container& container, const StructureEdit& edit, const std::string& words) {
    if (const std::string reason = container.obstacle(edit); !reason.empty())
        throw Error(ErrorKind::NotImplemented,
                    "cannot " + lower_case(words.substr(0, 1)) + words.substr(1) + ": " + reason);
}

/// A change that puts new values under a name.
std::shared_ptr<const Rearrangement> bringing(EditKind kind, const std::string& name, const SourcePtr& values,
                                              std::shared_ptr<TensorIdentity> identity) {
    const StoredTensor stored{"", values, Layout::row_major(values->shape()), "not saved yet"};
    auto made =
        std::make_shared<OpenTensor>(tensor_over(name, stored, std::make_shared<Draft>(values), std::move(identity)));
    return std::make_shared<Rearrangement>(Rearrangement{{kind, name, "", values}, {}, std::move(made)});
}

/// Opens the statement's operand, if it has one, into the record. Returns its text with an absolute path.
std::string load_operand(const Statement& statement, const OpenOptions& options, StepRecord& record) {
    const auto& load = statement.load();
    if (!load) return statement.text();
    // The step would keep a URL's secrets, and its values could change unseen.
    if (is_elsewhere(path_from_text(load->path))) throw_invalid("load() takes a local file; export the values first");
    record.loaded = std::make_shared<LoadedTensor>(LoadedTensor::open(load->path, load->name, options));
    return statement.text_loading_from(path_text(record.loaded->path));
}

Loader loader_of(const StepRecord& record) {
    return [&record](const std::string&, const std::optional<std::string>&) { return record.loaded->values; };
}

/// An edit through a link to a replaced tensor would go to values that the save throws away. Needs the mutex.
void require_not_replaced(const Document::State& state, const OpenTensor& tensor) {
    for (const auto& change : state.edited->edits()) {
        if (change->edit.kind != EditKind::Replace) continue;
        const auto& original_name = change->made->identity->original_name;
        const auto old = original_name ? state.opened.find(*original_name) : state.opened.end();
        if (old != state.opened.end() && old->second->draft == tensor.draft) {
            throw_invalid(shown_name(tensor.name) + " is another name of " + shown_name(change->edit.name) +
                          ", which was replaced; edit that, or save first");
        }
    }
}

/// Checks a step that is no statement against the structure, and works out its changes.
class StepPlanner {
public:
    StepPlanner(Document& document, const EditedContainer& structure, const Step& step)
        : document_(document), structure_(structure), record_{step} {}

    StepRecord plan() {
        switch (step().kind) {
            case Step::Kind::Rename: rename(); break;
            case Step::Kind::Delete: remove(); break;
            case Step::Kind::Duplicate: duplicate(); break;
            case Step::Kind::Add: add(); break;
            default: change_attribute();
        }
        return std::move(record_);
    }

private:
    Step& step() { return record_.step; }

    Entry existing() {
        step().name = full_name(structure_, step().name);
        std::optional<Entry> entry = structure_.find(step().name);
        if (!entry) throw Error(ErrorKind::NotFound, "there is no tensor or group " + shown_name(step().name));
        if (entry->is_interpretation)
            throw_invalid(shown_name(step().name) + " is not stored; it shows what other entries mean");
        return *std::move(entry);
    }

    void require_free(std::string& name) const {
        if (name.starts_with('/')) name.erase(0, 1);
        if (name.empty() || name.starts_with('/') || name.ends_with('/') || name.find("//") != std::string::npos ||
            name.find('\0') != std::string::npos || !is_utf8(name)) {
            throw_invalid(shown_name(name) + " cannot be a name: it must be UTF-8, with text around each slash");
        }
        if (structure_.find(name)) throw_invalid("the name " + shown_name(name) + " is taken");
        for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
            const auto above = structure_.find(name.substr(0, slash));
            if (above && !above->is_group) throw_invalid(shown_name(above->name) + " is not a group");
        }
    }

    void append(std::shared_ptr<const Rearrangement> change) {
        require_no_obstacle(structure_, change->edit, record_.words);
        record_.rearrangements.push_back(std::move(change));
    }
    void append(Rearrangement change) { append(std::make_shared<Rearrangement>(std::move(change))); }

    void rename() {
        Entry entry = existing();
        require_free(step().text);
        if (is_within(step().text, step().name)) throw_invalid("a group cannot be moved into itself");
        record_.words = fmt::format("Rename {} to {}", shown_name(step().name), shown_name(step().text));
        append({{EditKind::Rename, step().name, step().text}, std::move(entry)});
    }

    void remove() {
        Entry entry = existing();
        record_.words = "Delete " + shown_name(step().name);
        append({{EditKind::Remove, step().name}, std::move(entry)});
    }

    void duplicate() {
        record_.tensor = std::make_shared<OpenTensor>(document_.open_tensor(step().name));
        step().name = record_.tensor->name;
        require_free(step().text);
        record_.words = fmt::format("Duplicate {} as {}", shown_name(step().name), shown_name(step().text));
        append(bringing(EditKind::Add, step().text, record_.tensor->source(record_.tensor->map),
                        std::make_shared<TensorIdentity>()));
        for (const Attribute& attribute : structure_.attributes(step().name)) {
            if (!attribute.exact || attribute.is_json) continue;
            const StructureEdit edit{EditKind::SetAttribute, step().text, attribute.name, held_in_memory(attribute)};
            if (structure_.obstacle(edit).empty()) append({.edit = edit, .is_sequel = true});
        }
    }

    void add() {
        require_free(step().name);
        record_.words = fmt::format("Add {} as {}", shown_name(step().name), abbreviated(step().text, 200));
        const std::string start = "x = ";
        try {
            const Statement statement = Statement::parse(start + step().text);
            step().text = load_operand(statement, document_.input()->options(), record_).substr(start.size());
            // There is no x yet.
            const Draft nothing(make_constant({0}, 0.0F));
            const SourcePtr values = statement.replacement(nothing, ViewMap({0}, DType::Float32), loader_of(record_));
            if (!record_.loaded && trimmed(step().text).starts_with('x'))
                throw_invalid("a new tensor is zeros(...), ones(...), full(...) or load(...)");
            append(bringing(EditKind::Add, step().name, values, std::make_shared<TensorIdentity>()));
        } catch (const Error& error) {
            auto span = error.span();
            if (span) span->offset -= std::min(span->offset, start.size());
            throw Error(error.kind(), error.what(), span);
        }
    }

    void change_attribute() {
        step().name = full_name(structure_, step().name);
        if (!step().name.empty()) existing();
        const std::string& key = step().text;
        const bool sets = step().kind == Step::Kind::SetAttribute;
        if (sets && (key.empty() || !is_utf8(key) || key.find('\0') != std::string::npos))
            throw_invalid("the name of an attribute must be UTF-8, and not empty");
        record_.words = fmt::format("{} the attribute {}{}{}", sets ? "Set" : "Remove", shown_name(key),
                                    step().name.empty() ? "" : " of " + shown_name(step().name),
                                    sets ? " to " + abbreviated(step().value, 60) : "");
        StructureEdit edit{sets ? EditKind::SetAttribute : EditKind::RemoveAttribute, step().name, key};
        require_no_obstacle(structure_, edit, record_.words);
        const std::vector<Attribute> all = structure_.attributes(step().name);
        const auto old = std::ranges::find_if(all, [&](const Attribute& one) { return one.exact && one.name == key; });
        if (!sets && old == all.end()) throw Error(ErrorKind::NotFound, "there is no attribute " + shown_name(key));
        if (sets) {
            const auto can_hold = [&](const SourcePtr& values) {
                return structure_.obstacle({edit.kind, edit.name, key, values}).empty();
            };
            const bool keeps_dtype = old != all.end() && !old->is_json;
            edit.values = reporting_about("the attribute " + shown_name(key), [&] {
                return parse_attribute(step().value, keeps_dtype ? std::optional(old->exact().dtype()) : std::nullopt,
                                       can_hold);
            });
        }
        append({std::move(edit)});
    }

    static SourcePtr held_in_memory(const Attribute& attribute) {
        return std::make_shared<MemorySource>(attribute.exact());
    }

    Document& document_;
    const EditedContainer& structure_;
    StepRecord record_;
};

}  // namespace

std::string Document::obstacle(Step::Kind kind, const std::string& subject) const {
    constexpr std::array kinds{EditKind::Replace, EditKind::Rename,       EditKind::Remove,         EditKind::Add,
                               EditKind::Add,     EditKind::SetAttribute, EditKind::RemoveAttribute};
    if (input()->remote()) return behind_a_url;
    return container()->obstacle({kinds.at(static_cast<std::size_t>(kind)), subject});
}

StepEffect Document::apply(const OpenTensor& tensor, const Statement& statement) {
    return reporting_about(name(), [&]() -> StepEffect {
        if (!tensor.read_only_reason.empty())
            throw Error(ErrorKind::NotImplemented, "the tensor is read-only: " + tensor.read_only_reason);
        StepRecord record{{Step::Kind::Statement, tensor.name}, about_name(tensor.name, statement.in_words())};
        record.step.text = load_operand(statement, input()->options(), record);

        const std::lock_guard lock(state_->mutex);
        state_->require_unlocked_history();
        record.tensor = state_->find_current(tensor);
        if (!record.tensor)
            throw_invalid("the tensor " + shown_name(tensor.name) + " was renamed, replaced or deleted; open it again");
        if (!statement.is_replacement()) require_not_replaced(*state_, tensor);
        if (statement.is_replacement()) {
            const SourcePtr values = statement.replacement(*tensor.draft, tensor.map, loader_of(record));
            record.rearrangements = {bringing(EditKind::Replace, tensor.name, values, tensor.identity)};
            require_no_obstacle(*state_->edited, record.rearrangements.front()->edit, "Replace the tensor");
        } else if (!statement.apply(*tensor.draft, tensor.map, loader_of(record))) {
            return {};
        }
        return state_->record(std::move(record));
    });
}

StepEffect Document::apply(const Step& step) {
    return reporting_about(name(), [&] {
        if (input()->remote()) throw Error(ErrorKind::NotImplemented, std::string("it is read-only: ") + behind_a_url);
        const std::lock_guard opening(state_->opening_mutex);
        if (step.kind == Step::Kind::Statement) {
            const Statement statement = Statement::parse(step.text);
            std::unique_lock lock(state_->mutex);
            const auto known = state_->find_open(step.name);
            lock.unlock();
            OpenTensor tensor = known ? *known : open_tensor(step.name);
            if (known) tensor.name = step.name;
            return apply(tensor, statement);
        }
        while (true) {
            const std::uint64_t revision = positions().revision;
            StepRecord record = StepPlanner(*this, *state_->present_structure(), step).plan();
            const std::lock_guard lock(state_->mutex);
            state_->require_unlocked_history();
            // Else another thread has taken or undone a step meanwhile.
            if (state_->history.positions().revision == revision) return state_->record(std::move(record));
        }
    });
}

}  // namespace loupe
