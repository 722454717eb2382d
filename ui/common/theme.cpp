#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QProxyStyle>
#include <QWidget>

namespace loupe::ui {
namespace {

constexpr Theme dark_theme{
    .dark = true,
    .panel = {0x1b, 0x1d, 0x24},
    .well = {0x14, 0x15, 0x1a},
    .line = {0x2c, 0x30, 0x3a},
    .hover = {0x24, 0x27, 0x30},
    .text = {0xe4, 0xe7, 0xee},
    .muted = {0x8c, 0x93, 0xa4},
    .accent = {0x5a, 0xa7, 0xff},
    .selected = {0x28, 0x3c, 0x58},
    .error = {0xff, 0x7b, 0x72},
    .unsaved = {0xff, 0xcc, 0x4d},
    .alarm = {0xff, 0x6b, 0xb5},
    .negative = {0x36, 0x82, 0xd8},
    .neutral = {0x1e, 0x20, 0x27},
    .positive = {0xd2, 0x66, 0x34},
    .nan = {0xff, 0x4d, 0xa6},
    .positive_infinity = {0xb5, 0xe8, 0x53},
    .negative_infinity = {0xb9, 0x9a, 0xff},
};

constexpr Theme light_theme{
    .dark = false,
    .panel = {0xf5, 0xf6, 0xf8},
    .well = {0xff, 0xff, 0xff},
    .line = {0xda, 0xdd, 0xe4},
    .hover = {0xe9, 0xeb, 0xf0},
    .text = {0x1c, 0x20, 0x29},
    .muted = {0x62, 0x6a, 0x7b},
    .accent = {0x14, 0x69, 0xd6},
    .selected = {0xd5, 0xe5, 0xfb},
    .error = {0xc4, 0x2b, 0x26},
    .unsaved = {0xb8, 0x79, 0x00},
    .alarm = {0xcf, 0x13, 0x72},
    .negative = {0x4f, 0x9a, 0xea},
    .neutral = {0xf4, 0xf5, 0xf7},
    .positive = {0xef, 0x83, 0x4a},
    .nan = {0xff, 0x4d, 0xa6},
    .positive_infinity = {0x8f, 0xd1, 0x22},
    .negative_infinity = {0xa8, 0x83, 0xfa},
};

const Theme* current = &dark_theme;

/// Leaves icons off buttons, and underlines the letters that open menus only while the keyboard is in them.
class CalmStyle : public QProxyStyle {
public:
    CalmStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
        if (hint != SH_UnderlineShortcut) return QProxyStyle::styleHint(hint, option, widget, data);
        return widget != nullptr && (widget->inherits("QMenu") || (widget->inherits("QMenuBar") && widget->hasFocus()));
    }
};

QString style_sheet(const Theme& colors) {
    QFile file(":/themes/window.qss");
    QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const auto& [name, color] : {std::pair{"@panel", colors.panel},
                                      {"@well", colors.well},
                                      {"@line", colors.line},
                                      {"@hover", colors.hover},
                                      {"@text", colors.text},
                                      {"@muted", colors.muted},
                                      {"@accent", colors.accent},
                                      {"@selected", colors.selected},
                                      {"@error", colors.error},
                                      {"@caution", mixed(colors.panel, colors.unsaved, 0.16)},
                                      {"@faint", mixed(colors.line, colors.muted, 0.7)},
                                      {"@handle", mixed(colors.line, colors.muted, 0.35)}}) {
        sheet.replace(name, color.name());
    }
    return sheet;
}

QPalette palette_of(const Theme& colors) {
    QPalette palette(colors.panel, colors.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.muted);
    }
    palette.setColor(QPalette::Base, colors.well);
    palette.setColor(QPalette::AlternateBase, colors.panel);
    palette.setColor(QPalette::Highlight, mixed(colors.selected, colors.accent, 0.2));
    palette.setColor(QPalette::PlaceholderText, colors.muted);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

}  // namespace

const Theme& theme() {
    return *current;
}

ThemeNotifier& theme_notifier() {
    static ThemeNotifier notifier;
    return notifier;
}

void apply_theme(bool dark) {
    const Theme* wanted = dark ? &dark_theme : &light_theme;
    const bool is_styled = !qApp->styleSheet().isEmpty();
    if (is_styled && wanted == current) return;
    current = wanted;
    if (!is_styled) {
        QApplication::setStyle(new CalmStyle);
        QApplication::setFont(interface_font());
    }
    QApplication::setPalette(palette_of(*current));
    qApp->setStyleSheet(style_sheet(*current));
    emit theme_notifier().changed();
}

QFont interface_font(int pixel_size, QFont::Weight weight) {
    QFont font(QStringList{"Inter", "Segoe UI", "Helvetica Neue", "sans-serif"});
    font.setStyleHint(QFont::SansSerif);
    font.setPixelSize(pixel_size);
    font.setWeight(weight);
    return font;
}

QFont number_font(int pixel_size) {
    QFont font(QStringList{"JetBrains Mono NL", "JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas", "monospace"});
    font.setStyleHint(QFont::Monospace);
    font.setPixelSize(pixel_size);
    // Coding fonts would join "::" and "..." into one sign.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

QColor mixed(const QColor& from, const QColor& to, double amount) {
    const auto between = [amount](int a, int b) { return qRound(a + (b - a) * amount); };
    return {between(from.red(), to.red()), between(from.green(), to.green()), between(from.blue(), to.blue())};
}

}  // namespace loupe::ui
