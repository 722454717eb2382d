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

StepEffect apply_all(Document& document, const OpenTensor& tensor, const std::vector<Statement>& statements) {
    StepEffect last;
    int taken_count = 0;
    try {
        for (const Statement& statement : statements) {
            StepEffect effect = document.apply(tensor, statement);
            if (!effect.has_changed) continue;
            last = std::move(effect);
            ++taken_count;
        }
    } catch (const Error&) {
        for (; taken_count > 0; --taken_count) document.undo();
        throw;
    }
    return last;
}

}  // namespace

void Editing::apply(const DocumentPtr& document, const OpenTensor& tensor, const std::vector<std::string>& statements) {
    const std::vector<Statement> parsed = parse_statements(statements);
    if (std::ranges::any_of(parsed, &Statement::needs_loader))
        return apply(document, tensor, "Loading the values", [statements](Progress&) { return statements; });
    follow(document, apply_all(*document, tensor, parsed), Cause::NewStep);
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
        document, "Editing", [document, step](Progress&) { return document->apply(step); }, std::move(ended));
}

void Editing::go_to(const DocumentPtr& document, std::int64_t position) {
    const bool is_neighbour = std::abs(position - document->positions().present) == 1;
    follow(document, document->go_to(position), is_neighbour ? Cause::Move : Cause::Leap);
}

void Editing::start(const DocumentPtr& document, const QString& title, std::function<StepEffect(Progress&)> work,
                    Ended ended) {
    const auto effect = std::make_shared<StepEffect>();
    tasks_.start(
        title, [effect, work = std::move(work)](Progress& progress) { *effect = work(progress); },
        [this, document, effect, ended = std::move(ended)](const Error* error) {
            if (error == nullptr) follow(document, *effect, Cause::NewStep);
            if (ended) return ended(error);
            if (error != nullptr && error->kind() != ErrorKind::Cancelled) emit failed(error->what());
        });
}

void Editing::follow(const DocumentPtr& document, const StepEffect& effect, Cause cause) {
    if (!effect.has_changed) {
        if (cause == Cause::NewStep) emit succeeded("That selects no element");
        return;
    }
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
