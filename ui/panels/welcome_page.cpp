#include "ui/panels/welcome_page.h"

#include <QDir>
#include <QFileInfo>
#include <QPushButton>

#include "core/formats/formats.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

constexpr int column_px = 520;

/// A dashed frame with the logo at its top.
class DropTarget : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QPen dashes(mixed(theme().line, theme().muted, 0.4), 1.5);
        dashes.setDashPattern({4, 4});
        painter.setPen(dashes);
        painter.setBrush(theme().panel);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 14, 14);
        paint_logo(painter, {width() / 2.0 - 38, 40, 76, 76});
    }
};

QString format_names() {
    QStringList names;
    for (const Format& format : formats()) names << text_of(format.name).replace(' ', QChar::Nbsp);
    names.sort(Qt::CaseInsensitive);
    return names.join(", ");
}

}  // namespace

WelcomePage::WelcomePage() : recent_(make_layout<QVBoxLayout>(nullptr, {6, 0, 6, 0}, 4)) {
    set_look(this, "well");
    QLabel* title = make_label("Drop a tensor file of any size");
    title->setFont(interface_font(20, QFont::DemiBold));
    auto* open = new QPushButton("Open…");
    auto* sample = new QPushButton("Try the sample");
    sample->setObjectName("sample");
    open->setDefault(true);
    auto* buttons = make_layout<QHBoxLayout>(nullptr, {0, 16, 0, 0}, 10);
    buttons->addStretch();
    buttons->addWidget(open);
    buttons->addWidget(sample);
    buttons->addStretch();

    auto* target = new DropTarget;
    target->setFixedWidth(column_px);
    auto* inside = make_layout<QVBoxLayout>(target, {24, 138, 24, 40}, 8);
    inside->addWidget(title, 0, Qt::AlignHCenter);
    QLabel* known = make_label(format_names(), "muted");
    known->setWordWrap(true);
    known->setAlignment(Qt::AlignHCenter);
    inside->addWidget(known);
    inside->addLayout(buttons);

    auto* column = make_layout<QVBoxLayout>(nullptr, {}, 24);
    column->addStretch(2);
    column->addWidget(target);
    column->addLayout(recent_);
    column->addStretch(3);
    auto* layout = make_layout<QHBoxLayout>(this, {16, 16, 16, 16}, 0);
    layout->addStretch(1);
    layout->addLayout(column);
    layout->addStretch(1);

    connect(open, &QPushButton::clicked, this, &WelcomePage::open_requested);
    connect(sample, &QPushButton::clicked, this, &WelcomePage::sample_requested);
}

void WelcomePage::set_recent_files(const QStringList& paths) {
    constexpr qsizetype most_shown = 6;
    while (const QLayoutItem* item = recent_->takeAt(0)) {
        item->widget()->deleteLater();
        delete item;
    }
    if (!paths.isEmpty()) recent_->addWidget(make_label(" Recent", "muted"));
    for (const QString& path : paths.mid(0, most_shown)) {
        const auto within = [this](const QString& text) {
            return fontMetrics().elidedText(text, Qt::ElideMiddle, column_px / 2 - 20);
        };
        QToolButton* link =
            make_button(without_mnemonics(within(QFileInfo(path).fileName())), "link", plain_tooltip(path));
        connect(link, &QToolButton::clicked, this, [this, path] { emit recent_chosen(path); });
        auto* row = new QWidget;
        auto* layout = make_layout<QHBoxLayout>(row, {}, 8);
        layout->addWidget(link);
        layout->addStretch();
        layout->addWidget(make_label(within(QDir::toNativeSeparators(QFileInfo(path).path())), "muted"));
        recent_->addWidget(row);
    }
}

}  // namespace loupe::ui
