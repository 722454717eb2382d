#include "ui/models/workspace.h"

#include <algorithm>

#include "core/formats/live/session.h"
#include "core/jobs/parse_watch.h"
#include "core/remote/location.h"
#include "ui/common/text.h"

namespace loupe::ui {
namespace {

/// The one that the file asks for, or else the largest readable one among the first entries. A huge file is not listed
/// just for this.
std::string most_telling_tensor(const Document& document) {
    if (auto wanted = document.container()->default_tensor()) return *std::move(wanted);
    int entries_left = 256;
    std::optional<Entry> best;
    const auto rank = [](const Entry& entry) {
        return std::tuple(entry.error.empty(), entry.shape ? entry.shape->num_elements() : 0, entry.is_interpretation);
    };
    std::deque<std::string> groups{""};
    std::stop_source enough;
    for (; !groups.empty() && !enough.stop_requested(); groups.pop_front()) {
        const auto consider = [&](Entry entry) {
            if (enough.stop_requested()) return;
            if (entry.is_group) {
                groups.push_back(std::move(entry.name));
            } else if (!best || rank(entry) > rank(*best)) {
                best = std::move(entry);
            }
            if (--entries_left <= 0 && best) enough.request_stop();
        };
        try {
            document.container()->list(groups.front(), consider, enough.get_token());
        } catch (const Error&) {
            if (groups.front().empty() && !best) throw;
        }
    }
    return best ? best->name : document.only_tensor_name();
}

/// The newest, if there are several.
std::shared_ptr<Document> find_open(const std::filesystem::path& path,
                                    const std::vector<std::shared_ptr<Document>>& documents) {
    std::error_code ignored;
    const auto same = std::find_if(documents.rbegin(), documents.rend(), [&](const auto& open) {
        return is_elsewhere(path) ? open->input()->address() == path
                                  : std::filesystem::equivalent(open->path(), path, ignored);
    });
    return same != documents.rend() ? *same : nullptr;
}

bool is_of_unknown_format(const OpenRequest& request) {
    if (request.options.raw || is_elsewhere(request.path)) return false;
    InputPtr input;
    try {
        input = Input::open(request.path, request.options);
        format_of(*input);
        return false;
    } catch (const Error&) {
        return input && input->file() && input->file()->size_bytes() > 0;
    }
}

std::shared_ptr<Document> open_watched(const OpenRequest& request, Progress& progress) {
    std::error_code unknown;
    const std::uintmax_t size_bytes = std::filesystem::file_size(request.path, unknown);
    const ParseWatch watch(progress, unknown ? 0 : static_cast<std::int64_t>(size_bytes));
    auto document = Document::open(request.path, request.options);
    throw_if_stopped(progress.stop());
    return document;
}

Workspace::Tensors tensors_named(Document& document, const std::vector<std::string>& names, bool may_lose_some) {
    Workspace::Tensors tensors;
    for (const std::string& name : names) {
        try {
            tensors.emplace(name, document.open_tensor(name));
        } catch (const Error&) {
            if (!may_lose_some) throw;
        }
    }
    return tensors;
}

}  // namespace

/// A file may open although its tensor does not.
struct Workspace::Outcome {
    std::shared_ptr<Document> document;
    std::optional<OpenTensor> tensor;
    QString error;
    /// An earlier state of the same file.
    std::shared_ptr<Document> outdated;
    bool is_unrecognised = false;
    bool needs_download = false;
};

void Workspace::open(const std::vector<OpenRequest>& requests) {
    const bool was_idle = waiting_.empty();
    waiting_.insert(waiting_.end(), requests.begin(), requests.end());
    if (!was_idle || waiting_.empty()) return;
    opened_count_ = 0;
    emit opening_started();
    open_next();
}

void Workspace::open_next() {
    if (waiting_.empty()) {
        emit opening_ended();
        return;
    }
    const QString name = path_text(path_of(text_of(shown_address(waiting_.front().path))).filename());
    emit reading(name);
    opening_.start(
        "Opening " + name, Priority::Request,
        [request = waiting_.front(), documents = documents_, cache = services_.chunks,
         open_gpu_memory = services_.residency->memory_opener()](Progress& progress) {
            Outcome outcome{find_open(request.path, documents)};
            OpenRequest own = request;
            own.options.cache = cache;
            own.options.open_gpu_memory = open_gpu_memory;
            try {
                // The watcher brings a Python array up to date, and closing its older state would end it.
                const bool is_live = outcome.document && outcome.document->input()->live();
                if (!is_live && (!outcome.document || own.document || own.options.raw ||
                                 outcome.document->input()->remote() || outcome.document->is_outdated())) {
                    outcome.outdated =
                        std::exchange(outcome.document, own.document ? own.document : open_watched(own, progress));
                }
            } catch (const remote::NoRanges& error) {
                return Outcome{.error = text_of(error.cause()), .needs_download = true};
            } catch (const Error& error) {
                throw_if_stopped(progress.stop());
                return Outcome{.error = error.what(), .is_unrecognised = is_of_unknown_format(own)};
            }
            if (request.then) return outcome;
            try {
                Document& document = *outcome.document;
                outcome.tensor =
                    document.open_tensor(request.tensor_name ? *request.tensor_name : most_telling_tensor(document));
            } catch (const Error& error) {
                outcome.error = error.what();
            }
            return outcome;
        },
        [this](const Outcome& outcome) { finish_opening(outcome); },
        [this](const Error& error) {
            if (error.kind() != ErrorKind::Cancelled) return finish_opening({.error = error.what()});
            // Restored edits are in those that bring their document.
            std::erase_if(waiting_, [](const OpenRequest& request) { return !request.document; });
            open_next();
        });
}

void Workspace::finish_opening(const Outcome& outcome) {
    if (outcome.document && std::ranges::count(documents_, outcome.document) == 0) {
        documents_.push_back(outcome.document);
        emit document_added(outcome.document);
        if (!outcome.document->opening_note().empty()) emit noted(text_of(outcome.document->opening_note()));
    }
    if (outcome.document && waiting_.front().then) {
        waiting_.front().then(outcome.document);
    } else if (outcome.tensor) {
        emit opened(outcome.document, *outcome.tensor, waiting_.front(), opened_count_++);
    } else if (outcome.needs_download) {
        emit needs_download(waiting_.front().path, outcome.error);
    } else if (outcome.is_unrecognised) {
        emit unrecognised(waiting_.front().path, outcome.error);
    } else {
        emit failed(outcome.error, outcome.document);
    }
    if (outcome.outdated && !outcome.outdated->is_modified()) close(outcome.outdated);
    waiting_.pop_front();
    open_next();
}

void Workspace::pick(const Pick& pick) {
    picking_ = services_.background.run(
        Priority::Request, [pick](Progress&) { return pick.document->open_tensor(pick.name); },
        [this, pick](const OpenTensor& tensor) { emit picked(pick, tensor); },
        [this, pick](const Error& error) {
            if (!pick.may_fail) emit failed(error.what(), pick.document);
        });
}

void Workspace::open_tensors(const std::shared_ptr<Document>& document, const std::vector<std::string>& names,
                             const std::function<void(const Tensors&)>& opened) {
    reopening_[document.get()] = services_.background.run(
        Priority::Request, [document, names](Progress&) { return tensors_named(*document, names, true); }, opened,
        [this, document](const Error& error) { emit failed(error.what(), document); });
}

void Workspace::reload(const std::shared_ptr<Document>& document, const std::vector<std::string>& names,
                       const Reloading& how, const std::function<void(const Error*)>& ended) {
    const auto fail = [this, document, ended](const Error& error) {
        reloading_.erase(document.get());
        ended(&error);
    };
    reloading_[document.get()] = services_.background.run(
        Priority::Task,
        [document, names, how](Progress& progress) {
            const ParseWatch watch(progress, document->size_bytes());
            const auto successor = how.keeps_edits
                                       ? document->reopen_with_edits(how.options)
                                       : Document::open(document->input()->address(), document->input()->options());
            return std::pair(successor, tensors_named(*successor, names, how.may_lose_tensors));
        },
        [this, document, ended, fail, is_in_use = how.is_in_use,
         revision = document->positions().revision](const std::pair<std::shared_ptr<Document>, Tensors>& loaded) {
            if (document->positions().revision != revision)
                return fail(
                    Error(ErrorKind::Conflict, document->name() + ": it was edited while it was being read anew"));
            if (is_in_use())
                return fail(Error(ErrorKind::Cancelled, document->name() + ": it is in use; reload it again"));
            reloading_.erase(document.get());
            reopening_.erase(document.get());
            picking_ = {};
            std::ranges::replace(documents_, document, loaded.first);
            emit document_replaced(*document, loaded.first, loaded.second);
            ended(nullptr);
            services_.background.release(document);
        },
        fail);
}

void Workspace::close(std::shared_ptr<Document> document) {
    if (std::erase(documents_, document) == 0) return;
    picking_ = {};
    reopening_.erase(document.get());
    reloading_.erase(document.get());
    emit document_closed(*document);
    if (const auto& session = document->input()->live()) session->say_goodbye();
    services_.background.release(std::move(document));
}

}  // namespace loupe::ui
