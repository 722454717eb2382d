#include "ui/models/editing.h"

#include <algorithm>

#include "core/edit/statement.h"

namespace loupe::ui {
namespace {

std::vector<Statement> parse_statements(const std::vector<std::string>& texts) {
    std::vector<Statement> statements;
    for (const std::string& text : texts) statements.push_back(Statement::parse(text));
    return statements;
}

}  // namespace

Editing::Taken Editing::apply_all(Document& document, const OpenTensor& tensor,
                                  const std::vector<Statement>& statements) {
    Taken taken{.count = 0};
    try {
        for (const Statement& statement : statements) {
            StepEffect effect = document.apply(tensor, statement);
            if (effect.has_changed) taken = {std::move(effect), taken.count + 1};
        }
    } catch (const Error&) {
        for (; taken.count > 0; --taken.count) document.undo();
        throw;
    }
    return taken;
}

void Editing::apply(const DocumentPtr& document, const OpenTensor& tensor, const std::vector<std::string>& statements) {
    const std::vector<Statement> parsed = parse_statements(statements);
    if (std::ranges::any_of(parsed, &Statement::needs_loader))
        return apply(document, tensor, "Loading the values", [statements](Progress&) { return statements; });
    follow_new(document, apply_all(*document, tensor, parsed));
}

void Editing::apply(const DocumentPtr& document, const OpenTensor& tensor, const QString& title,
                    std::function<std::vector<std::string>(Progress&)> write_statements, Ended ended) {
    start(
        document, title,
        [document, tensor, write = std::move(write_statements)](Progress& progress) {
            const std::vector<Statement> statements = parse_statements(write(progress));
            throw_if_stopped(progress.stop());
            return apply_all(*document, tensor, statements);
        },
        std::move(ended));
}

void Editing::take(const DocumentPtr& document, const Step& step, Ended ended) {
    start(
        document, "Editing", [document, step](Progress&) { return Taken{document->apply(step)}; }, std::move(ended));
}

void Editing::undo(const DocumentPtr& document) {
    const std::int64_t present = document->positions().present;
    const auto& groups = groups_[document.get()];
    const auto group = std::ranges::find(groups, present, [](const auto& one) { return one.second; });
    const std::int64_t position = group != groups.end() ? group->first : present - 1;
    move(
        document, [&] { return document->go_to(position); }, Cause::Move);
}

void Editing::redo(const DocumentPtr& document) {
    const std::int64_t present = document->positions().present;
    const auto& groups = groups_[document.get()];
    const std::int64_t position = groups.contains(present) ? groups.at(present) : present + 1;
    move(
        document, [&] { return document->go_to(position); }, Cause::Move);
}

void Editing::go_to(const DocumentPtr& document, std::int64_t position) {
    const bool is_neighbour = std::abs(position - document->positions().present) == 1;
    move(
        document, [&] { return document->go_to(position); }, is_neighbour ? Cause::Move : Cause::Leap);
}

void Editing::revert(const DocumentPtr& document) {
    move(
        document, [&] { return document->revert(); }, Cause::Leap);
}

void Editing::move(const DocumentPtr& document, const std::function<StepEffect()>& step, Cause cause) {
    try {
        follow(document, step(), cause);
    } catch (const Error& error) {
        emit failed(error.what());
    }
}

void Editing::forget(const Document& document) {
    checks_.erase(&document);
    groups_.erase(&document);
}

void Editing::start(const DocumentPtr& document, const QString& title, std::function<Taken(Progress&)> work,
                    Ended ended) {
    const auto taken = std::make_shared<Taken>();
    ++busy_count_;
    tasks_.start(
        title, [taken, work = std::move(work)](Progress& progress) { *taken = work(progress); },
        [this, document, taken, ended = std::move(ended)](const Error* error) {
            --busy_count_;
            if (error == nullptr) follow_new(document, *taken);
            if (ended) return ended(error);
            if (error != nullptr && error->kind() != ErrorKind::Cancelled) emit failed(error->what());
        });
}

void Editing::follow_new(const DocumentPtr& document, const Taken& taken) {
    if (!taken.effect.has_changed) return emit succeeded("That selects no element");
    const std::int64_t end = document->positions().present;
    auto& groups = groups_[document.get()];
    std::erase_if(groups, [&](const auto& group) { return group.second > end - taken.count; });
    if (taken.count > 1) groups[end - taken.count] = end;
    follow(document, taken.effect, Cause::NewStep);
}

void Editing::follow(const DocumentPtr& document, const StepEffect& effect, Cause cause) {
    if (!effect.has_changed) return;
    check_soon(document);
    emit stepped(document, effect, cause);
}

void Editing::check_soon(const DocumentPtr& document) {
    checks_.erase(document.get());
    if (!document->needs_check()) return;
    const auto check = [this, document] {
        checks_.at(document.get())
            .scan.start(
                "Checking the edits", Priority::Scan,
                [document](Progress& progress) {
                    document->check(progress);
                    return true;
                },
                [](bool) {},
                [this, document](const Error& error) {
                    if (error.kind() != ErrorKind::Cancelled) emit check_failed(document, error.what());
                });
    };
    checks_.try_emplace(document.get(), services_, check).first->second.lull.start();
}

}  // namespace loupe::ui
