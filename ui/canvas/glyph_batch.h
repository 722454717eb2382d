#pragma once

#include <QPainter>
#include <QRawFont>

#include <array>
#include <string_view>
#include <vector>

namespace loupe::ui {

/// The number font at one size, with the glyphs of ASCII looked up.
struct NumberFont {
    QFont font;
    QRawFont raw;
    std::array<quint32, 128> glyphs{};
    double advance_px = 0;
    double digit_height_px = 0;

    static const NumberFont& of_size(int pixel_size);
};

/// Many short texts. Those in ASCII are drawn in one call: laying each out as text would take most of a frame.
class GlyphBatch {
public:
    /// Glyphs start on whole pixels of a screen with this `pixel_ratio`.
    GlyphBatch(const NumberFont& font, double pixel_ratio);

    double width_of(std::string_view text) const;
    void add_right_aligned(std::string_view text, double right, double middle);
    /// It ends in "…" if it is wider than the room between `left` and `right`.
    void add_within(std::string_view text, double left, double right, double middle, Qt::Alignment side);
    void draw(QPainter& painter, const QColor& color) const;

private:
    const NumberFont& font_;
    double pixel_ratio_;
    double advance_px_;
    QList<quint32> glyphs_;
    QList<QPointF> positions_;
    std::vector<std::pair<QPointF, QString>> others_;
};

}  // namespace loupe::ui
