#include "ui/compare/pair_forms.h"

#include <QPointer>

#include <algorithm>

#include "ui/common/text.h"
#include "ui/panels/form_dialog.h"

namespace loupe::ui {
namespace {

using PairAnswers = std::vector<std::string>;

/// Those without a partner first.
QStringList names_on(const PairList& list, bool is_b) {
    QStringList single;
    QStringList others;
    for (const compare::Pair& pair : list.pairs) {
        const auto& entry = is_b ? pair.b : pair.a;
        if (entry && !(pair.a && pair.b)) single << text_of(entry->name);
    }
    for (const Entry& entry : (is_b ? list.b : list.a)->entries) others << text_of(entry.name);
    QStringList all = single + others;
    all.removeDuplicates();
    return all;
}

/// Of the tensors that are only on the other side, the one of the same shape whose name ends most alike.
std::string likely_partner(const PairList& list, const Entry& entry, bool is_in_b) {
    std::string best;
    std::ptrdiff_t best_length = -1;
    for (const compare::Pair& pair : list.pairs) {
        const auto& other = is_in_b ? pair.b : pair.a;
        if (!other || (pair.a && pair.b) || other->shape != entry.shape) continue;
        const std::string& name = other->name;
        const auto length =
            std::mismatch(name.rbegin(), name.rend(), entry.name.rbegin(), entry.name.rend()).first - name.rbegin();
        if (length > best_length) std::tie(best, best_length) = std::tie(name, length);
    }
    return best;
}

ChosenPair proposal_for(const Comparison& comparison, int position) {
    const PairList& list = *comparison.list();
    const compare::Pair& pair = list.pairs[position];
    const auto& outcome = comparison.results().of(position);
    return {pair.a ? pair.a->name : likely_partner(list, pair.b.value(), false),
            pair.b ? pair.b->name : likely_partner(list, pair.a.value(), true), pair.view_a,
            outcome && !outcome->suggested_view_b.empty() ? outcome->suggested_view_b : pair.view_b};
}

SourcePtr open_side(const compare::Side& side, const std::string& letter, const std::string& name,
                    const std::string& view) {
    if (std::ranges::find(side.entries, name, &Entry::name) == side.entries.end())
        throw Error(ErrorKind::NotFound, letter + " has no tensor '" + name + "'");
    try {
        return side.open(name, view);
    } catch (const Error& error) {
        throw error.about(letter);
    }
}

void require_fit(const PairList& list, const ChosenPair& pair) {
    const SourcePtr a = open_side(*list.a, "A", pair.a, pair.view_a);
    const SourcePtr b = open_side(*list.b, "B", pair.b, pair.view_b);
    if (a->shape() != b->shape()) {
        const auto view = compare::suggested_view(pair.view_b, b->shape(), a->shape());
        throw_invalid("A is " + shape_text(a->shape()).toStdString() + " and B is " +
                      shape_text(b->shape()).toStdString() + "; " +
                      (view ? "the view " + *view + " lines B up" : "give them views of one shape"));
    }
    if (const std::string obstacle = compare::obstacle(a->dtype(), b->dtype()); !obstacle.empty())
        throw_invalid(obstacle);
}

std::string typed_view(const std::string& text) {
    const QString view = text_of(text).trimmed();
    return view == "x" ? "" : view.toStdString();
}

}  // namespace

void ask_pair(QWidget& window, Background& background, Comparison& comparison, std::optional<int> position,
              const std::function<void(const std::string&)>& made) {
    const std::shared_ptr<const PairList> list = comparison.list();
    if (!list->a) return;
    const ChosenPair start = position ? proposal_for(comparison, *position) : ChosenPair();
    const auto shown = [](const std::string& view) { return view.empty() ? "x" : text_of(view); };
    // The check ends with the dialog.
    const auto checking = std::make_shared<Job>();
    const auto submit = [&background, open = QPointer(&comparison), list, checking, made](
                            const PairAnswers& answers, const FormDialog::Ended& ended) {
        const ChosenPair pair{answers[0], answers[2], typed_view(answers[1]), typed_view(answers[3])};
        *checking = background.run(
            Priority::Request,
            [list, pair](Progress&) {
                require_fit(*list, pair);
                return true;
            },
            [open, pair, ended, made](bool) {
                ended(nullptr);
                if (!open) return;
                open->choose({pair});
                made(pair.a);
            },
            [ended](const Error& error) { ended(&error); });
    };
    FormDialog::ask(&window, {"Pair and Views",
                              "A is " + comparison.side_name(false) + ", and B is " + comparison.side_name(true) +
                                  ". A view such as x.T or x[:100] lines a side up.",
                              {{"Tensor in A", text_of(start.a), names_on(*list, false)},
                               {"View of A", shown(start.view_a)},
                               {"Tensor in B", text_of(start.b), names_on(*list, true)},
                               {"View of B", shown(start.view_b)}},
                              submit});
}

void ask_prefixes(QWidget& window, Comparison& comparison) {
    const auto& hint = comparison.list()->hint;
    const compare::Prefixes start = hint ? hint->prefixes : comparison.plan().prefixes;
    FormDialog::ask(&window,
                    {"Prefixes",
                     "Names pair if they are equal after these prefixes. Either may be empty.",
                     {{"Prefix in A", text_of(start.a)}, {"Prefix in B", text_of(start.b)}},
                     [open = QPointer(&comparison)](const PairAnswers& answers, const FormDialog::Ended& ended) {
                         if (open) open->set_prefixes({answers[0], answers[1]});
                         ended(nullptr);
                     }});
}

}  // namespace loupe::ui
