#pragma once

#include "ui/compare/pair_bar.h"
#include "ui/compare/pair_text.h"
#include "ui/compare/picture_link.h"
#include "ui/compare/side_caption.h"
#include "ui/window/guest_page.h"
#include "ui/window/tensor_page.h"

namespace loupe::ui {

/// The tab of one pair. Its own picture shows A or what is computed, and a second page in it shows B.
/// It follows its comparison: to new views, another tolerance, and edits to either file.
class PairPage : public TensorPage, public GuestPage {
    Q_OBJECT

public:
    PairPage(Services& services, Editing& editing, std::shared_ptr<Comparison> comparison,
             std::shared_ptr<const OpenPair> pair);
    ~PairPage() override;

    const std::shared_ptr<Comparison>& comparison() const { return comparison_; }
    const std::shared_ptr<const OpenPair>& pair() const { return pair_; }
    /// In the comparison's list.
    std::optional<int> position() const { return position_; }
    /// Null while they are to come.
    const compare::Figures* figures() const;
    TensorPage& side_b() const { return *side_b_; }
    ToleranceBar& tolerance() const { return bar_->tolerance(); }

    Lens lens() const { return lens_; }
    void show_lens(Lens lens);
    /// Whether B is in the place of A.
    bool is_flipped() const { return is_flipped_; }
    /// From a lens that shows neither, it goes to Flip.
    void set_flipped(bool is_flipped);
    /// "A", "B", or the formula of the lens.
    QString name_in_use() const;

    /// Shows the numbers at an element of the pair.
    void go_to(const Dims& index);
    /// As soon as the figures are known.
    void go_to_worst();
    void step_to_mismatch(bool backward);

    QString title() const override;
    QString address() const override;
    std::shared_ptr<Document> document() const override { return comparison_->plan().a; }
    bool reads(const Document& file) const override {
        return comparison_->plan().a.get() == &file || comparison_->plan().b.get() == &file;
    }
    bool is_painted() const override;
    TensorPage& part_in_use() override { return uses_b() ? *side_b_ : *this; }

signals:
    /// `pair()` is another now.
    void reopened();
    /// The comparison no longer has the pair, or its sides no longer fit.
    void lost();
    void news(const QString& text);

protected:
    void showEvent(QShowEvent* /*event*/) override { comparison_->catch_up(); }
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;

private:
    bool shows_sides() const { return lens_ <= Lens::Flip; }
    bool uses_b() const { return lens_ == Lens::Flip ? is_flipped_ : shows_sides() && has_focus_in_b_; }
    void connect_parts();
    void follow_focus(const QWidget* focused);
    void reopen();
    void take_pair(std::shared_ptr<const OpenPair> pair);
    void arrange();
    void restack();
    void show_captions();

    Background& background_;
    std::shared_ptr<Comparison> comparison_;
    std::shared_ptr<const OpenPair> pair_;
    std::optional<int> position_;
    PairBar* bar_;
    TensorPage* side_b_;
    std::array<SideCaption*, 2> captions_{new SideCaption, new SideCaption};
    PictureLink link_;
    Lens lens_ = Lens::SideBySide;
    /// The sides share the first; each other lens has values of another kind.
    std::array<Coloring::Choices, lens_count> colors_;
    bool is_flipped_ = false;
    bool is_holding_key_ = false;
    bool has_focus_in_b_ = false;
    bool wants_worst_ = false;
    Job reopening_;
    Scan search_;
};

}  // namespace loupe::ui
