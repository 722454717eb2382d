#pragma once

#include <functional>

#include "ui/common/spoken.h"
#include "ui/models/tab_model.h"

namespace loupe::ui {

/// Tells a screen reader the exact value and the place of the cursor's cell. It reads nothing while none listens.
class CellSpeaker : public Spoken {
public:
    /// `place` gives the cell's area in the picture; without it, that is the whole picture.
    CellSpeaker(QWidget* picture, Background& background, TabModel& model, std::function<QRect()> place = {});

private:
    void follow();

    QWidget& picture_;
    Background& background_;
    TabModel& model_;
    std::function<QRect()> cell_place_;
    Job reading_;
};

}  // namespace loupe::ui
