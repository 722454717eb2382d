#pragma once

#include <QLabel>
#include <QToolButton>

#include "ui/compare/pair_table_view.h"
#include "ui/compare/side_caption.h"
#include "ui/compare/tolerance_bar.h"
#include "ui/panels/banner.h"
#include "ui/window/guest_page.h"

namespace loupe::ui {

/// The tab with a comparison's table of pairs.
class ComparisonPage : public QWidget, public GuestPage {
    Q_OBJECT

public:
    explicit ComparisonPage(std::shared_ptr<Comparison> comparison);
    ~ComparisonPage() override;

    const std::shared_ptr<Comparison>& comparison() const { return comparison_; }
    PairTable& table() const { return *table_; }
    PairTableView& view() const { return *view_; }
    ToleranceBar& tolerance() const { return *tolerance_; }

    QString title() const override;
    QString address() const override;
    std::shared_ptr<Document> document() const override { return comparison_->plan().a; }
    bool reads(const Document& file) const override {
        return comparison_->plan().a.get() == &file || comparison_->plan().b.get() == &file;
    }

protected:
    void showEvent(QShowEvent* /*event*/) override { comparison_->catch_up(); }

private:
    void lay_out();
    void show_state();
    void show_offers();

    std::shared_ptr<Comparison> comparison_;
    PairTable* table_;
    PairTableView* view_;
    ToleranceBar* tolerance_;
    std::array<SideCaption*, 2> captions_{new SideCaption, new SideCaption};
    QLabel* summary_;
    QToolButton* stop_;
    QLineEdit* filter_ = new QLineEdit;
    Banner* prefix_ = new Banner("prefix");
    Banner* transposition_ = new Banner("transposition");
    /// Whether the user has moved to a row. Until then, the first one is current.
    bool has_chosen_row_ = false;
};

}  // namespace loupe::ui
