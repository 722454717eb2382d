#pragma once

#include <QAbstractButton>
#include <QImage>

#include "ui/models/sample.h"

namespace loupe::ui {

/// A button with a glimpse of a sample in its mode.
class SampleCard : public QAbstractButton {
public:
    static constexpr int width_px = 156;

    explicit SampleCard(const BuiltInSample& sample);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const BuiltInSample& sample_;
    QImage glimpse_;
    bool is_glimpse_dark_ = false;
};

}  // namespace loupe::ui
