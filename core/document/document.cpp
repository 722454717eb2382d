#include "core/document/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/document/names.h"
#include "core/io/io_error.h"
#include "core/io/save/save.h"

namespace loupe {
namespace {

/// Runs `action`, and makes whatever it throws an Error about `subject`.
template <class Action>
auto reporting_about(const std::string& subject, Action action) {
    try {
        return action();
    } catch (...) {
        throw Error::from(std::current_exception()).about(subject);
    }
}

bool is_same_place(const std::filesystem::path& a, const std::filesystem::path& b) {
    std::error_code unknown;
    return a == std::filesystem::absolute(b, unknown) || std::filesystem::equivalent(a, b, unknown);
}

void check_not_written(const File& file, const std::string& consequence) {
    if (!file.was_written()) return;
    throw Error(ErrorKind::Conflict,
                file.name() + ": another program wrote to the file since it was opened, so " + consequence);
}

void check_no_conflict(const File& file, const std::filesystem::path& target) {
    check_not_written(file, "the edits may no longer fit it; open it again");
    if (is_same_place(file.path(), target) && file.has_changed()) {
        throw Error(ErrorKind::Conflict,
                    file.name() + ": another program replaced the file since it was opened; save under another name");
    }
}

}  // namespace

SourcePtr OpenTensor::source(const ViewMap& view) const {
    return draft->snapshot()->view(view);
}

void OpenTensor::fill(const ViewMap& view, const Scalar& value) const {
    if (!read_only_reason.empty())
        throw Error(ErrorKind::NotImplemented, "the tensor is read-only: " + read_only_reason);
    draft->fill(view, value);
}

std::shared_ptr<Document> Document::open(const std::filesystem::path& path, OpenOptions options) {
    const InputPtr input = Input::open(path, std::move(options));
    return reporting_about(input->name(), [&] {
        const Format& format = format_of(*input);
        return std::shared_ptr<Document>(new Document(format, {input, format.open(input)}));
    });
}

Document::Document(const Format& format, Base base) : format_(&format), base_(std::move(base)) {}

InputPtr Document::input() const {
    return base().input;
}

Document::Base Document::base() const {
    const std::lock_guard lock(mutex_);
    return base_;
}

std::map<std::string, Document::Storage> Document::storages() const {
    const std::lock_guard lock(mutex_);
    return storages_;
}

std::filesystem::path Document::path() const {
    return input()->path();
}

std::string Document::name() const {
    return input()->name();
}

std::int64_t Document::size_bytes() const {
    std::int64_t total_bytes = 0;
    for (const auto& file : input()->files()) total_bytes += file->size_bytes();
    return total_bytes;
}

std::shared_ptr<const Container> Document::container() const {
    return base().container;
}

bool Document::is_modified() const {
    return unsaved_edit_count() > 0;
}

std::int64_t Document::unsaved_edit_count() const {
    const std::lock_guard lock(mutex_);
    std::int64_t count = 0;
    for (const auto& [id, storage] : storages_) count += storage.draft->unsaved_count();
    return count;
}

bool Document::is_outdated() const {
    return std::ranges::any_of(input()->files(), &File::has_changed);
}

std::vector<Entry> Document::tensors(const std::stop_token& stop) const {
    return reporting_about(name(), [&] { return all_tensors(*container(), stop); });
}

std::string Document::only_tensor_name() const {
    const std::vector<Entry> all = tensors();
    if (all.size() == 1) return all.front().name;
    if (all.empty()) throw_invalid(name() + ": the file holds no tensor");
    throw_invalid(fmt::format("{}: the file holds {} tensors: {}; name one, as in FILE::NAME", name(), all.size(),
                              some_names(all)));
}

Document::Reading Document::read_tensor(const std::string& tensor_name) const {
    return reporting_about(name(), [&]() -> Reading {
        const StoredTensor stored = container()->open(tensor_name);
        const ViewMap map(stored.storage->shape(), stored.layout, stored.storage->dtype());
        auto draft = std::make_shared<Draft>(stored.storage);
        {
            const std::lock_guard lock(mutex_);
            if (const auto open = storages_.find(stored.storage_id); open != storages_.end())
                draft = open->second.draft;
        }
        return {draft->snapshot()->view(map), stored.storage_id};
    });
}

OpenTensor Document::open_tensor(const std::string& tensor_name) {
    return reporting_about(name(), [&]() -> OpenTensor {
        while (true) {
            const Base opened_in = base();
            const StoredTensor stored = opened_in.container->open(tensor_name);
            ViewMap map(stored.storage->shape(), stored.layout, stored.storage->dtype());
            const Storage fresh{tensor_name, std::make_shared<Draft>(stored.storage), opened_in.input->file()};
            const std::lock_guard lock(mutex_);
            // A save finished meanwhile, and a new draft must start on the saved file.
            if (base_.container != opened_in.container) continue;
            const Storage& storage = storages_.try_emplace(stored.storage_id, fresh).first->second;
            return {tensor_name,          storage.draft,           std::move(map),
                    stored.storage_text,  stored.read_only_reason, stored.warning,
                    stored.dtype_guesses, stored.cell_facts};
        }
    });
}

void Document::save_as(const std::filesystem::path& target, Progress& progress) {
    const std::lock_guard one_save_at_a_time(save_mutex_);
    const Base old = base();
    const std::string target_name = target == old.input->path() ? old.input->name() : path_text(target);
    reporting_about(target_name, [&] {
        std::map<std::string, std::shared_ptr<const Snapshot>> snapshots;
        Changes changes;
        std::vector<std::shared_ptr<const File>> earlier_files;
        for (const auto& [id, storage] : storages()) {
            const auto snapshot = snapshots[id] = storage.draft->snapshot();
            if (snapshot->unsaved_count() == 0) continue;
            if (snapshot->reads_original() && storage.original_file) earlier_files.push_back(storage.original_file);
            changes.values.push_back({storage.tensor_name, snapshot,
                                      [snapshot](const Region& region) { return snapshot->touches(region); }});
        }

        const auto check_files = [&] {
            for (const auto& file : old.input->files()) check_no_conflict(*file, target);
            for (const auto& file : earlier_files) {
                check_not_written(*file,
                                  "the values from before the last save are lost; redo, or open the saved file again");
            }
        };
        check_files();
        auto save = begin_save(old.input->path(), target, target_name, progress);
        if (!changes.values.empty()) old.container->save(changes, *save, progress);
        for (const auto& file : old.input->files()) save->keep(*file);
        save->prepare();
        check_files();
        const auto file = save->commit();
        save.reset();

        const OpenOptions& options = old.input->options();
        const InputPtr saved = file ? Input::of(file, options) : Input::open(target, options);
        adopt({saved, format_->open(saved)}, snapshots);
    });
}

/// Moves the document and all its drafts to the saved file in one step.
void Document::adopt(Base saved, const std::map<std::string, std::shared_ptr<const Snapshot>>& snapshots) {
    std::map<std::string, SourcePtr> reopened;
    std::unique_lock lock(mutex_, std::defer_lock);
    // Reopening does I/O, so it runs without the lock, and more tensors may be opened meanwhile.
    while (!lock) {
        for (const auto& [id, storage] : storages()) {
            if (!reopened.contains(id)) reopened[id] = saved.container->open(storage.tensor_name).storage;
        }
        lock.lock();
        if (reopened.size() < storages_.size()) lock.unlock();
    }
    for (const auto& [id, storage] : storages_) {
        const SourcePtr& source = reopened.at(id);
        // Of a tensor that was opened during the save, the file has none of the edits.
        const auto taken = snapshots.find(id);
        storage.draft->rebase(source, taken != snapshots.end() ? *taken->second : *Draft(source).snapshot());
    }
    std::swap(base_, saved);
}

}  // namespace loupe
