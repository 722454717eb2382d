#pragma once

#include <QLabel>
#include <QPointer>

#include "ui/compare/pair_page.h"
#include "ui/models/statistics_feed.h"
#include "ui/panels/property_list.h"

namespace loupe::ui {

class HistogramChart;

/// The inspector's part on a pair: both values at the cursor, the figures, and a histogram of A − B.
class PairPanel : public QWidget {
    Q_OBJECT

public:
    explicit PairPanel(Services& services);

    /// Null hides it.
    void set_page(PairPage* page);
    QWidget* chart() const;

private:
    void follow_pair();
    void show_values();
    void show_figures();
    void show_histogram();
    void act_on(const QString& name);

    Background& background_;
    QPointer<PairPage> page_;
    QPointer<Comparison> comparison_;
    PropertyList* values_ = new PropertyList("At the cursor");
    PropertyList* figures_ = new PropertyList("Pair");
    QWidget* errors_ = new QWidget;
    HistogramChart* chart_;
    QLabel* subject_;
    StatisticsFeed feed_;
    Job reading_;
};

}  // namespace loupe::ui
