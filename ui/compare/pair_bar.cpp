#include "ui/compare/pair_bar.h"

#include "ui/common/flow_layout.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

PairBar::PairBar(Comparison& comparison)
    : lenses_(new Segments({{"A | B", "Side by side (Alt+1). Holding Space swaps them."},
                            {"Flip", "A, and B while you hold Space (Alt+2)"},
                            {"A − B", "The difference (Alt+3)"},
                            {"Relative", "|A − B| / |B| (Alt+4)"},
                            {"Mask", "True beyond the tolerance (Alt+5)"}},
                           true)),
      tolerance_(new ToleranceBar(comparison)) {
    QWidget* steps = make_panel("card");
    auto* links = make_layout<QHBoxLayout>(steps, {8, 0, 8, 0}, 4);
    const auto add_step = [this, links](const QString& text, const QString& purpose, const QString& key, auto take) {
        QToolButton* button = make_button(text, "link", purpose + " (" + key + ")");
        button->setObjectName(text);
        button->setAccessibleName(purpose);
        links->addWidget(button);
        connect(button, &QToolButton::clicked, this, take);
    };
    add_step("Worst", "Worst mismatch", "F7", [this] { emit worst_requested(); });
    add_step("Previous", "Previous mismatch", "Shift+F8", [this] { emit step_requested(true); });
    add_step("Next", "Next mismatch", "F8", [this] { emit step_requested(false); });

    QWidget* tolerance_card = make_panel("card");
    make_layout<QHBoxLayout>(tolerance_card, {10, 0, 6, 0}, 0)->addWidget(tolerance_, 0, Qt::AlignLeft);

    auto* layout = new FlowLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(8);
    for (QWidget* part : std::initializer_list<QWidget*>{lenses_, steps, tolerance_card}) layout->addWidget(part);
    connect(lenses_, &Segments::chosen, this, [this](int index) { emit lens_chosen(static_cast<Lens>(index)); });
}

void PairBar::show_lens(Lens lens, const OpenPair& pair) {
    lenses_->set_current(static_cast<int>(lens));
    for (int i = 0; i < lens_count; ++i) lenses_->button(i)->setEnabled(pair.has(static_cast<Lens>(i)));
}

}  // namespace loupe::ui
