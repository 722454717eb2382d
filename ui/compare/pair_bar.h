#pragma once

#include <QToolButton>

#include "ui/common/segments.h"
#include "ui/compare/open_pair.h"
#include "ui/compare/tolerance_bar.h"

namespace loupe::ui {

/// The row above a pair's picture: the lenses, the steps from mismatch to mismatch, and the tolerance.
class PairBar : public QWidget {
    Q_OBJECT

public:
    explicit PairBar(Comparison& comparison);

    ToleranceBar& tolerance() const { return *tolerance_; }
    void show_lens(Lens lens, const OpenPair& pair);

signals:
    void lens_chosen(loupe::ui::Lens lens);
    void worst_requested();
    void step_requested(bool backward);

private:
    Segments* lenses_;
    ToleranceBar* tolerance_;
};

}  // namespace loupe::ui
