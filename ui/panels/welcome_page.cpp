#include "ui/panels/welcome_page.h"

#include <QDir>
#include <QFileInfo>
#include <QPushButton>

#include "core/formats/formats.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/panels/sample_card.h"

namespace loupe::ui {
namespace {

constexpr int card_gap_px = 12;
constexpr int column_px = 5 * SampleCard::width_px + 4 * card_gap_px;

class DropTarget : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QPen dashes(mixed(theme().line, theme().muted, 0.4), 1.5);
        dashes.setDashPattern({4, 4});
        painter.setPen(dashes);
        painter.setBrush(theme().panel);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 12, 12);
    }
};

QString format_names() {
    QStringList names;
    for (const Format& format : formats()) names << text_of(format.name).replace(' ', QChar::Nbsp);
    names.sort(Qt::CaseInsensitive);
    return names.join(", ");
}

QWidget* make_drop_target(QPushButton* open) {
    auto* target = new DropTarget;
    QLabel* logo = make_label();
    logo->setPixmap(logo_picture(92, target->devicePixelRatio()));
    QLabel* title = make_label("Drop a tensor file of any size");
    title->setFont(interface_font(22, QFont::DemiBold));
    QLabel* known = make_label(format_names(), "muted");
    known->setWordWrap(true);
    auto* texts = make_layout<QVBoxLayout>(nullptr, {}, 6);
    texts->addStretch();
    texts->addWidget(title);
    texts->addWidget(known);
    texts->addStretch();
    auto* inside = make_layout<QHBoxLayout>(target, {28, 26, 36, 26}, 22);
    inside->addWidget(logo);
    inside->addLayout(texts, 1);
    inside->addWidget(open);
    return target;
}

QLabel* make_heading(const QString& text) {
    QLabel* heading = make_label(text);
    heading->setFont(interface_font(13, QFont::DemiBold));
    return heading;
}

}  // namespace

WelcomePage::WelcomePage()
    : recent_heading_(make_heading("Recent")), recent_(make_layout<QGridLayout>(nullptr, {}, 4)) {
    set_look(this, "well");
    auto* open = new QPushButton("Open…");
    open->setDefault(true);
    setFocusProxy(open);
    connect(open, &QPushButton::clicked, this, &WelcomePage::open_requested);

    auto* cards = make_layout<QHBoxLayout>(nullptr, {}, card_gap_px);
    for (const BuiltInSample& sample : built_in_samples()) {
        auto* card = new SampleCard(sample);
        cards->addWidget(card);
        connect(card, &SampleCard::clicked, this, [this, mode = sample.mode] { emit sample_requested(mode); });
    }
    recent_->setHorizontalSpacing(32);
    for (const int half : {0, 1}) recent_->setColumnStretch(half, 1);
    QLabel* keys = make_label(
        QKeySequence("Ctrl+Shift+P").toString(QKeySequence::NativeText) + " finds any command, and F1 lists the keys.",
        "muted");
    keys->setFont(interface_font(12));

    auto* content = new QWidget;
    content->setFixedWidth(column_px);
    auto* column = make_layout<QVBoxLayout>(content, {}, 10);
    column->addStretch(2);
    column->addWidget(make_drop_target(open));
    column->addSpacing(14);
    column->addWidget(make_heading("Or try a sample"));
    column->addLayout(cards);
    column->addSpacing(14);
    column->addWidget(recent_heading_);
    column->addLayout(recent_);
    column->addStretch(3);
    column->addWidget(keys, 0, Qt::AlignHCenter);
    make_layout<QHBoxLayout>(this, {16, 16, 16, 14}, 0)->addWidget(content);
}

void WelcomePage::set_recent_files(const QStringList& paths) {
    constexpr int most_shown = 6;
    constexpr int half_px = column_px / 2 - 48;
    while (const QLayoutItem* item = recent_->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    recent_heading_->setHidden(paths.isEmpty());
    for (int place = 0; place < std::min<qsizetype>(paths.size(), most_shown); ++place) {
        const QFileInfo file(paths[place]);
        const QFontMetrics metrics = fontMetrics();
        const QString name = metrics.elidedText(file.fileName(), Qt::ElideMiddle, half_px * 3 / 5);
        // Every checkpoint is called model.safetensors, and only the end of its folder tells which it is.
        const QString folder = metrics.elidedText(QDir::toNativeSeparators(file.path()), Qt::ElideLeft,
                                                  half_px - metrics.horizontalAdvance(name));
        QToolButton* link = make_button(without_mnemonics(name), "link", plain_tooltip(paths[place]));
        link->setAccessibleName(file.fileName() + " in " + file.dir().dirName());
        connect(link, &QToolButton::clicked, this, [this, path = paths[place]] { emit recent_chosen(path); });
        auto* row = new QWidget;
        auto* layout = make_layout<QHBoxLayout>(row, {}, 2);
        layout->addWidget(link);
        layout->addWidget(make_label(folder, "muted"), 1);
        recent_->addWidget(row, place / 2, place % 2);
    }
}

}  // namespace loupe::ui
