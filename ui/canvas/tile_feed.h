#pragma once

#include <QObject>
#include <QRgb>
#include <QTimer>

#include <map>

#include "ui/canvas/camera.h"
#include "ui/common/lull.h"
#include "ui/common/services.h"
#include "ui/models/presentation.h"

namespace loupe::ui {

/// A tile on screen, with the colours that it was last painted in.
struct ShownTile {
    std::shared_ptr<const Tile> tile;
    /// Whether it covers all its cells, and not just a sample.
    bool is_exact = false;
    std::vector<QRgb> colors;
    int scale_id = 0;
};

/// Keeps the tiles under a camera loaded, and drops the requests that a move makes stale. Zoomed out, sampled tiles
/// come first, and exact ones replace them.
class TileFeed : public QObject {
    Q_OBJECT

public:
    /// A tile that is still loading is null.
    using Tiles = std::map<TileKey, ShownTile>;

    explicit TileFeed(Services& services);
    ~TileFeed() override;

    void show(const Channels& channels, const Camera& camera, Pooling pooling);
    /// Lets go of everything, while the canvas is hidden.
    void clear();

    Tiles& visible() { return visible_; }
    /// To paint under the visible ones while those load: the same sheet at another zoom, or for a moment the sheet
    /// before, so that a step or an edit does not flicker.
    Tiles& stand_ins() { return stand_ins_; }

    bool is_complete() const;
    /// Whether the sheet before still stands in for one that is loading.
    bool is_replacing() const { return outdated_timer_.isActive() && !stand_ins_.empty() && !is_complete(); }
    /// The share of the visible tiles that are exact.
    double exact_fraction() const;
    /// Of the visible tiles that have arrived.
    std::optional<ValueRange> range() const;
    /// Why some of them could not be read, or "".
    std::string error() const;

signals:
    void changed();
    /// In the status bar.
    void refining_cancelled();

private:
    using Jobs = std::map<TileKey, Job>;

    TileKey exact_key(TileKey key) const;
    void fill_from_cache(const TileKey& key, ShownTile& shown);
    void keep_as_stand_ins();
    void refine();
    void stop_showing_progress();
    void request(const TileKey& key, Priority priority, Jobs& earlier);
    void receive(const TileKey& key, const std::shared_ptr<const Tile>& tile);
    void take_channels(Channels channels);

    Services& services_;
    Channels channels_;
    Pooling pooling_ = Pooling::Sample;
    Tiles visible_;
    Tiles stand_ins_;
    Jobs loading_;
    QTimer outdated_timer_;
    std::shared_ptr<Scans::Entry> refining_;
    std::optional<std::stop_callback<std::function<void()>>> on_cancel_;
    Lull refine_lull_{services_.background, [this] { refine(); }};
};

}  // namespace loupe::ui
