#include "ui/canvas/glyph_batch.h"

#include <QCoreApplication>
#include <QGlyphRun>

#include <algorithm>
#include <cmath>
#include <map>

#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace loupe::ui {
namespace {

std::map<int, NumberFont>& known_fonts() {
    static std::map<int, NumberFont> fonts;
    return fonts;
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

const NumberFont& NumberFont::of_size(int pixel_size) {
    // Fonts must go before the application does.
    if (known_fonts().empty()) qAddPostRoutine([] { known_fonts().clear(); });
    const auto [place, is_new] = known_fonts().try_emplace(pixel_size);
    NumberFont& font = place->second;
    if (!is_new) return font;

    font.font = number_font(pixel_size);
    font.raw = QRawFont::fromFont(font.font);
    for (char c = ' '; c <= '~'; ++c) font.glyphs[c] = font.raw.glyphIndexesForString(QString(QLatin1Char(c))).value(0);
    font.advance_px = font.raw.advancesForGlyphIndexes({font.glyphs['0']}).value(0).x();
    font.digit_height_px = font.raw.capHeight();
    return font;
}

GlyphBatch::GlyphBatch(const NumberFont& font, double pixel_ratio)
    : font_(font), pixel_ratio_(pixel_ratio), advance_px_(std::round(font.advance_px * pixel_ratio) / pixel_ratio) {}

double GlyphBatch::width_of(std::string_view text) const {
    return is_ascii(text) ? static_cast<double>(text.size()) * advance_px_
                          : QFontMetricsF(font_.font).horizontalAdvance(text_of(text));
}

void GlyphBatch::add_within(std::string_view text, double left, double right, double middle, Qt::Alignment side) {
    std::string elided;
    if (width_of(text) > right - left + 0.5) {
        text = elided = QFontMetricsF(font_.font).elidedText(text_of(text), Qt::ElideRight, right - left).toStdString();
    }
    add_right_aligned(text, side == Qt::AlignLeft ? left + width_of(text) : right, middle);
}

void GlyphBatch::add_right_aligned(std::string_view text, double right, double middle) {
    const auto snapped = [this](double position) { return std::round(position * pixel_ratio_) / pixel_ratio_; };
    QPointF pen(snapped(right - width_of(text)), snapped(middle + font_.digit_height_px / 2));
    if (!is_ascii(text)) {
        others_.emplace_back(pen, text_of(text));
        return;
    }
    for (const char c : text) {
        glyphs_.push_back(font_.glyphs[c & 0x7f]);
        positions_.push_back(pen);
        pen.rx() += advance_px_;
    }
}

void GlyphBatch::draw(QPainter& painter, const QColor& color) const {
    painter.setPen(color);
    if (!others_.empty()) painter.setFont(font_.font);
    for (const auto& [pen, text] : others_) painter.drawText(pen, text);
    if (glyphs_.isEmpty()) return;
    QGlyphRun run;
    run.setRawFont(font_.raw);
    run.setGlyphIndexes(glyphs_);
    run.setPositions(positions_);
    painter.drawGlyphRun({}, run);
}

}  // namespace loupe::ui
