#pragma once

#include <QPointer>

#include "ui/compare/comparison_page.h"
#include "ui/compare/pair_page.h"
#include "ui/window/tab_area.h"

namespace loupe::ui {

/// Opens the tabs of comparisons, and keeps them in step with the open files. A comparison has a tab for its table, and
/// one for a pair, which the next pair takes over.
class ComparisonTabs : public QObject {
    Q_OBJECT

public:
    ComparisonTabs(Services& services, Editing& editing, TabArea& tabs)
        : services_(services), editing_(editing), tabs_(tabs) {}

    /// These are null unless the current tab is such a one.
    ComparisonPage* current_table() const { return qobject_cast<ComparisonPage*>(tabs_.current_widget()); }
    PairPage* current_pair() const { return qobject_cast<PairPage*>(tabs_.current_widget()); }
    std::shared_ptr<Comparison> current() const;

    /// Goes to its table, which is new unless the same is being compared already. A single pair also opens.
    void start(const ComparisonPlan& plan);
    ComparisonPage& show_table(const std::shared_ptr<Comparison>& comparison);
    /// Opens the pair at the figure's place. One that has no picture is lined up, asked about or explained.
    void follow(const std::shared_ptr<Comparison>& comparison, int position, Figure figure = Figure::Mismatches);
    /// To the next pair of the table that has a picture, or the one before.
    void step_to_pair(int step);
    /// About the current pair or row.
    void ask_pair();

    /// After an edit, a save or a reload.
    void follow_document(const Document& document, const std::shared_ptr<Document>& successor);
    void close_all_of(const Document& document);

signals:
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    std::vector<std::shared_ptr<Comparison>> all() const;
    template <class Page>
    Page* page_of(const Comparison& comparison) const;
    void ask_pair_at(const std::shared_ptr<Comparison>& comparison, std::optional<int> position);
    /// Once the table has it, if that is still the current tab then. Without a name, its only pair.
    void open_soon(const std::shared_ptr<Comparison>& comparison, const std::optional<std::string>& name_a);
    void show_pair(const std::shared_ptr<Comparison>& comparison, const std::shared_ptr<const OpenPair>& pair,
                   const std::optional<Dims>& place);

    Services& services_;
    Editing& editing_;
    TabArea& tabs_;
    Job opening_;
    QMetaObject::Connection waiting_;
};

}  // namespace loupe::ui
