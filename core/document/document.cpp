#include "core/document/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/document/document_state.h"
#include "core/document/names.h"
#include "core/io/save/save.h"
#include "core/source/neighbours.h"

namespace loupe {

SourcePtr OpenTensor::source(const ViewMap& view) const {
    return draft->snapshot()->view(view);
}

void OpenTensor::fill(const ViewMap& view, const Scalar& value) const {
    if (!read_only_reason.empty())
        throw Error(ErrorKind::NotImplemented, "the tensor is read-only: " + read_only_reason);
    draft->fill(view, value);
}

OpenTensor tensor_over(std::string name, const StoredTensor& stored, std::shared_ptr<Draft> draft,
                       std::shared_ptr<TensorIdentity> identity) {
    return {std::move(name),
            std::move(draft),
            ViewMap(stored.storage->shape(), stored.layout, stored.storage->dtype()),
            stored.storage_text,
            stored.read_only_reason,
            stored.warning,
            stored.dtype_guesses,
            stored.cell_facts,
            std::move(identity)};
}

std::string full_name(const EditedContainer& structure, const std::string& name) {
    return name.starts_with('/') && !structure.find(name) ? name.substr(1) : name;
}

Document::State::Base Document::State::Base::of(const Format& format, InputPtr input) {
    Base base{.input = input, .watch = std::make_shared<DiskWatch>(input), .opened_ns = now_ns()};
    base.container = format.open(std::move(input));
    return base;
}

StoredTensor Document::State::Base::adopt(StoredTensor stored) const {
    if (input->remote()) stored.read_only_reason = behind_a_url;
    stored.storage = keeping_neighbours(stored.storage, input->cache());
    return stored;
}

Document::State::Base Document::State::present_base() {
    const std::lock_guard lock(mutex);
    return base;
}

std::shared_ptr<const EditedContainer> Document::State::present_structure() {
    const std::lock_guard lock(mutex);
    return edited;
}

std::shared_ptr<const OpenTensor> Document::State::find_open(const std::string& name) const {
    const EditedContainer::Origin origin = edited->origin_of(name);
    if (origin.made || !origin.original_name) return origin.made;
    const auto found = opened.find(*origin.original_name);
    return found != opened.end() ? found->second : nullptr;
}

std::shared_ptr<const OpenTensor> Document::State::find_current(const OpenTensor& tensor) const {
    const auto open = find_open(tensor.name);
    const bool is_it =
        open && open->draft == tensor.draft && open->identity == tensor.identity && open->map == tensor.map;
    return is_it ? open : nullptr;
}

std::vector<std::shared_ptr<Draft>> Document::State::drafts() const {
    std::vector<std::shared_ptr<Draft>> all;
    for (const auto& [id, storage] : storages) all.push_back(storage.draft);
    for (const auto& change : edited->edits()) {
        if (change->made) all.push_back(change->made->draft);
    }
    return all;
}

std::shared_ptr<Document> Document::open(const std::filesystem::path& path, OpenOptions options) {
    auto state = std::make_unique<State>();
    if (!is_elsewhere(path)) state->opening_note = finish_interrupted_save(path);
    const InputPtr input = Input::open(path, std::move(options));
    return reporting_about(input->name(), [&] {
        state->format = &format_of(*input);
        state->base = State::Base::of(*state->format, input);
        state->first_path = input->path();
        state->set_structure({});
        return State::document_over(std::move(state));
    });
}

Document::Document(std::unique_ptr<State> state) : state_(std::move(state)) {}

Document::~Document() = default;

InputPtr Document::input() const {
    return state_->present_base().input;
}

std::filesystem::path Document::path() const {
    return input()->path();
}

std::string Document::name() const {
    return input()->name();
}

const Format& Document::format() const {
    return *state_->format;
}

const std::string& Document::opening_note() const {
    return state_->opening_note;
}

std::int64_t Document::size_bytes() const {
    std::int64_t total_bytes = 0;
    for (const auto& file : input()->files()) total_bytes += file->size_bytes();
    return total_bytes;
}

std::shared_ptr<const Container> Document::container() const {
    const std::lock_guard lock(state_->mutex);
    return state_->edited->edits().empty() ? state_->base.container : state_->edited;
}

DiskState Document::disk_state() const {
    return state_->present_base().watch->state();
}

bool Document::is_in_hugging_face_cache() const {
    return loupe::is_in_hugging_face_cache(path());
}

std::optional<std::string> Document::present_name(const OpenTensor& tensor) const {
    const std::lock_guard lock(state_->mutex);
    return tensor.identity ? state_->edited->name_of(*tensor.identity) : std::nullopt;
}

bool Document::is_current(const OpenTensor& tensor) const {
    const std::lock_guard lock(state_->mutex);
    return state_->find_current(tensor) != nullptr;
}

std::vector<Entry> Document::tensors(const std::stop_token& stop) const {
    return reporting_about(name(), [&] { return all_tensors(*container(), stop); });
}

std::string Document::only_tensor_name() const {
    const std::vector<Entry> all = tensors();
    if (const Entry* only = only_tensor(all, format())) return only->name;
    if (all.empty()) throw_invalid(name() + ": the file holds no tensor");
    throw_invalid(fmt::format("{}: the file holds {} tensors: {}; name one, as in FILE::NAME", name(), all.size(),
                              some_names(all)));
}

Document::Reading Document::read_tensor(const std::string& tensor_name) const {
    return reporting_about(name(), [&]() -> Reading {
        while (true) {
            const auto structure = state_->present_structure();
            const std::string full = structure->edits().empty() ? tensor_name : full_name(*structure, tensor_name);
            const StoredTensor stored = structure->open(full);
            const ViewMap map(stored.storage->shape(), stored.layout, stored.storage->dtype());
            const auto made = structure->origin_of(full).made;
            auto draft = made ? made->draft : std::make_shared<Draft>(stored.storage);
            const std::lock_guard lock(state_->mutex);
            // A save may give a storage's id to another.
            if (state_->edited != structure) continue;
            if (const auto open = state_->storages.find(stored.storage_id); open != state_->storages.end())
                draft = open->second.draft;
            return {draft->snapshot()->view(map), stored.storage_id, draft, map, stored.warning};
        }
    });
}

OpenTensor Document::open_tensor(const std::string& tensor_name) {
    return reporting_about(name(), [&] {
        const std::lock_guard opening(state_->opening_mutex);
        const State::Base base = state_->present_base();
        const auto structure = state_->present_structure();
        const std::string full = full_name(*structure, tensor_name);
        const EditedContainer::Origin origin = structure->origin_of(full);
        std::shared_ptr<const OpenTensor> known = origin.made;
        if (!known) {
            if (origin.original_name) base.watch->add_tensor(*origin.original_name);
            const StoredTensor stored = base.adopt(structure->open(full));
            const std::string& original = origin.original_name.value();
            const State::Storage fresh{original, std::make_shared<Draft>(stored.storage), base.input};
            OpenTensor tensor =
                tensor_over(original, stored, nullptr, std::make_shared<TensorIdentity>(TensorIdentity{original}));
            const std::lock_guard lock(state_->mutex);
            tensor.draft = state_->storages.try_emplace(stored.storage_id, fresh).first->second.draft;
            known = state_->opened.try_emplace(original, std::make_shared<OpenTensor>(std::move(tensor))).first->second;
        }
        OpenTensor tensor = *known;
        tensor.name = full;
        return tensor;
    });
}

}  // namespace loupe
