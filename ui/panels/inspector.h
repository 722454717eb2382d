#pragma once

#include <QPointer>
#include <QScrollArea>
#include <QTimer>

#include "ui/panels/histogram_panel.h"
#include "ui/panels/statistics_panel.h"

namespace loupe::ui {

/// Statistics, a histogram, and the facts about the cursor's cell, its tensor and its file.
class Inspector : public QScrollArea {
    Q_OBJECT

public:
    explicit Inspector(Services& services);

    /// Null shows nothing.
    void set_tab(TabModel* model, Presentation* presentation, Coloring* coloring);

    /// Puts it above the others, and takes ownership.
    void add_section(QWidget* section);

    StatisticsPanel* statistics() const { return statistics_; }
    HistogramPanel* histogram() const { return histogram_; }

private:
    void show_cell();
    void show_tensor();
    void load_attributes(PropertyList* list, Job& job, const std::string& name);

    Background& background_;
    QPointer<TabModel> model_;
    StatisticsPanel* statistics_;
    HistogramPanel* histogram_;
    PropertyList* cell_ = new PropertyList("Cell");
    PropertyList* tensor_ = new PropertyList("Tensor");
    PropertyList* attributes_ = new PropertyList("Attributes");
    PropertyList* group_attributes_ = new PropertyList("Group attributes");
    PropertyList* file_attributes_ = new PropertyList("File attributes");
    Job reading_cell_;
    Job reading_attributes_;
    Job reading_group_attributes_;
    Job reading_file_attributes_;
    /// Shows that the cell is loading, unless its value comes first.
    QTimer patience_;
};

}  // namespace loupe::ui
