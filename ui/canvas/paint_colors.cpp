#include <algorithm>
#include <cmath>
#include <cstring>

#include "ui/canvas/scene.h"

namespace loupe::ui {
namespace {

/// The pixels of one sample along one axis.
struct Span {
    std::int64_t sample;
    int begin;
    int end;
};

std::vector<Span> spans_of(const ScrollAxis& axis, const Range& range, double pixel_ratio, int size, int gap) {
    const auto edge = [&](std::int64_t index) {
        return static_cast<int>(std::clamp(std::round(axis.pixel_of(index) * pixel_ratio), 0.0, size + 8.0));
    };
    std::vector<Span> spans;
    spans.reserve(static_cast<std::size_t>(range.count));
    for (std::int64_t sample = 0; sample < range.count; ++sample) {
        const std::int64_t index = range.at(sample);
        Span span{sample, edge(index), std::min(edge(index + std::min(range.step, axis.count() - index)) - gap, size)};
        // The last block may be far narrower than a pixel, and must show all the same.
        if (span.begin == span.end && span.end > 0 && span.end < size && gap == 0) ++span.end;
        if (span.begin < span.end) spans.push_back(span);
    }
    return spans;
}

/// Writes straight into the pixels: a frame has up to a million samples.
class Compositor {
public:
    Compositor(QImage& picture, const Scene& scene)
        : picture_(picture),
          scene_(scene),
          colors_(scene.scale.colors()),
          gap_(scene.camera.shows_numbers() ? qRound(scene.pixel_ratio - 0.25) : 0),
          stripe_px_(qRound(8 * scene.pixel_ratio)) {}

    /// Dots, which no data looks like.
    void paint_loading(const TileKey& key) {
        const auto span_of = [this](const ScrollAxis& axis, std::int64_t tile, std::int64_t step, int size) {
            return spans_of(axis, {tile * TileKey::side * step, 1, TileKey::side * step}, scene_.pixel_ratio, size, 0);
        };
        const auto rows = span_of(scene_.camera.rows, key.row, key.row_step, picture_.height());
        const auto columns = span_of(scene_.camera.columns, key.column, key.column_step, picture_.width());
        if (rows.empty() || columns.empty()) return;
        const QRgb dot = mixed(colors_.line, colors_.muted, 0.3).rgb();
        const auto on_grid = [this](int pixel) { return static_cast<int>(divide_up(pixel, stripe_px_)) * stripe_px_; };
        for (int y = on_grid(rows[0].begin); y < rows[0].end; y += stripe_px_) {
            for (int x = on_grid(columns[0].begin); x < columns[0].end; x += stripe_px_) line(y)[x] = dot;
        }
    }

    void paint(ShownTile& shown) {
        const Tile& tile = *shown.tile;
        const auto rows = spans_of(scene_.camera.rows, tile.region[0], scene_.pixel_ratio, picture_.height(), gap_);
        const auto columns =
            spans_of(scene_.camera.columns, tile.region[1], scene_.pixel_ratio, picture_.width(), gap_);
        if (rows.empty() || columns.empty()) return;
        if (std::exchange(shown.scale_id, scene_.scale.id()) != scene_.scale.id())
            shown.colors = scene_.scale.colors_of(tile);

        const int left = columns.front().begin;
        const auto width_bytes = static_cast<std::size_t>(columns.back().end - left) * sizeof(QRgb);
        // Where samples are a pixel or two wide, a lookup for each pixel beats a loop for each sample.
        std::vector<std::int32_t> sample_at;
        if (gap_ == 0) sample_at.resize(width_bytes / sizeof(QRgb));
        for (const Span& column : columns) {
            if (gap_ == 0) std::fill_n(&sample_at[column.begin - left], column.end - column.begin, column.sample);
        }
        for (const Span& row : rows) {
            const std::int64_t first_sample = row.sample * tile.region[1].count;
            const QRgb* const colors = &shown.colors[first_sample];
            QRgb* const top = line(row.begin);
            if (gap_ == 0) {
                std::ranges::transform(sample_at, top + left, [colors](std::int32_t sample) { return colors[sample]; });
            } else {
                std::fill(top + left, top + columns.back().end, colors_.well.rgb());
                for (const Span& column : columns)
                    std::fill(top + column.begin, top + column.end, colors[column.sample]);
            }
            for (int y = row.begin + 1; y < row.end; ++y) std::memcpy(line(y) + left, top + left, width_bytes);
            if (tile.states.empty()) continue;
            for (const Span& column : columns) mark(tile.states[first_sample + column.sample], row, column);
        }
    }

private:
    QRgb* line(int y) const { return reinterpret_cast<QRgb*>(pixels_ + y * picture_.bytesPerLine()); }

    void mark(CellState state, const Span& row, const Span& column) {
        if (state == CellState::Unwritten) hatch(row, column, unwritten_);
        if (state == CellState::Unreadable) hatch(row, column, unreadable_);
        if (state != CellState::Unsaved) return;
        // A corner flag. Where cells are too small for one, a sparse dotting leaves their colours to be seen.
        const int size = std::min({stripe_px_, (row.end - row.begin) / 2, (column.end - column.begin) / 2});
        for (int y = 0; y < size; ++y) std::fill_n(line(row.begin + y) + column.begin, size - y, unsaved_);
        if (size == 0 && row.sample % 4 == 0 && column.sample % 4 == 0) line(row.begin)[column.begin] = unsaved_;
    }

    void hatch(const Span& row, const Span& column, const std::array<QRgb, 2>& ground_and_stripe) {
        for (int y = row.begin; y < row.end; ++y) {
            for (int x = column.begin; x < column.end; ++x)
                line(y)[x] = ground_and_stripe[(x + y) % stripe_px_ < stripe_px_ / 8 ? 1 : 0];
        }
    }

    QImage& picture_;
    uchar* const pixels_ = picture_.bits();
    const Scene& scene_;
    const Theme& colors_;
    const int gap_;
    const int stripe_px_;
    const QRgb unsaved_ = colors_.unsaved.rgb();
    const std::array<QRgb, 2> unwritten_{colors_.well.rgb(), colors_.line.rgb()};
    const std::array<QRgb, 2> unreadable_{mixed(colors_.well, colors_.error, 0.08).rgb(),
                                          mixed(colors_.well, colors_.error, 0.55).rgb()};
};

}  // namespace

void paint_colors(QImage& picture, const Scene& scene, TileFeed& feed) {
    picture.fill(scene.scale.colors().well);
    Compositor compositor(picture, scene);
    for (auto& [key, shown] : feed.visible()) {
        if (!shown.tile) compositor.paint_loading(key);
    }
    for (TileFeed::Tiles* layer : {&feed.stand_ins(), &feed.visible()}) {
        for (auto& [key, shown] : *layer) {
            if (shown.tile) compositor.paint(shown);
        }
    }
}

}  // namespace loupe::ui
