#pragma once

#include <QStackedWidget>

#include "ui/common/segments.h"
#include "ui/panels/find_panel.h"
#include "ui/panels/history_panel.h"

namespace loupe::ui {

class LineChart;

/// Under the picture: the profile of the cursor's row or column, Find or History. Each is made when it is first needed.
class BottomPanel : public QWidget {
    Q_OBJECT

public:
    explicit BottomPanel(Services& services);

    /// May be null.
    void set_model(TabModel* model);
    /// Brings it to the front.
    FindPanel& show_find();
    void show_history();
    /// After a step or a save.
    void refresh_history();

signals:
    void went_to_cell();
    void finished();
    void chart_added(QWidget* chart);
    void history_added(loupe::ui::HistoryPanel* history);

protected:
    void showEvent(QShowEvent* /*event*/) override { follow(); }

private:
    enum Part { Row, Column, Find, History };

    /// Row gives way to Column for a vector, which runs down the rows.
    Part part() const;
    void follow();
    void show_profile(bool was_asked_for = false);

    Services& services_;
    QPointer<TabModel> model_;
    Segments* parts_;
    Part chosen_ = Row;
    QStackedWidget* stack_ = new QStackedWidget;
    LineChart* profile_ = nullptr;
    FindPanel* find_ = nullptr;
    HistoryPanel* history_ = nullptr;
    /// The sheet, the direction and the line that the profile has.
    std::tuple<std::uint64_t, Part, std::int64_t> shown_;
    QTimer after_picture_{&services_.background.lulls()};
    Lull lull_{services_.background, [this] { show_profile(); }};
};

}  // namespace loupe::ui
