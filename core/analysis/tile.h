#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/sheet.h"
#include "core/jobs/progress.h"

namespace loupe {

/// What stands for a block of cells: its first cell, or an exact figure of all of them.
/// Magnitude is the value farthest from zero, with its sign.
enum class Pooling : std::uint8_t { Sample, Mean, Minimum, Maximum, Magnitude };

/// A square of samples of a sheet. Each sample stands for a block of `row_step` × `column_step` cells.
struct TileKey {
    static constexpr std::int64_t side = 128;

    std::int64_t row = 0;
    std::int64_t column = 0;
    std::int64_t row_step = 1;
    std::int64_t column_step = 1;
    Pooling pooling = Pooling::Sample;

    Region region_in(const Sheet& sheet) const;

    friend std::strong_ordering operator<=>(const TileKey&, const TileKey&) = default;
};

/// Of the finite numbers in a tile.
struct ValueRange {
    double minimum = 0;
    double maximum = 0;
    /// About the 1st and the 99th percentile of the numbers shown, and their extremes.
    double low = 0;
    double high = 0;
    double lowest_shown = 0;
    double highest_shown = 0;

    void include(const ValueRange& other);
    /// Where nearly all numbers are equal, `low` and `high` widen to take in the others.
    ValueRange with_spread() const;
    friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

enum class CellState : std::uint8_t { Stored, Unsaved, Unwritten, Unreadable };

/// A sample that holds NaN, an infinity, or a value far outside the rest of its tile.
struct Oddity {
    std::int64_t sample = 0;
    double number = 0;
};

/// The values of a region of a sheet, and what is known about each.
struct Tile {
    Region region;
    /// One for each sample, or else the records that hold them.
    Tensor values;
    /// In row-major order; empty if all are Stored.
    std::vector<CellState> states;
    /// Nothing if no stored number is finite.
    std::optional<ValueRange> range;
    /// Why some cells are Unreadable.
    std::string error;

    /// Non-finite samples, unless there are so many that their colour shows them; and the farthest outliers.
    std::vector<Oddity> oddities;
    /// For a colour image, the tiles of the channels after this one. `range` covers red, green and blue.
    std::vector<Tile> more_channels;

    /// Null unless the values are records.
    std::shared_ptr<const std::vector<FieldColumn>> fields;
    /// What each sample shows, unless the values are plain numbers; and the characters of the longest.
    std::vector<std::string> texts;
    int longest_text = 0;

    /// The values alone. Throws if one cannot be read.
    static Tile read_values(const Sheet& sheet, const Region& region, const std::stop_token& stop = {});

    /// Marks the cells that cannot be read, and keeps the others.
    static Tile read(const Sheet& sheet, const Region& region, const std::stop_token& stop = {});
    /// The same for the channels of an image, or for one sheet. Unless it samples, each step of `region` is a block
    /// that gives one float64; NaN or an infinity anywhere in a block takes its place.
    static Tile read(const std::vector<std::shared_ptr<const Sheet>>& channels, const Region& region, Pooling pooling,
                     Progress& progress);
    static Tile unreadable(const Sheet& sheet, const Region& region, const Error& cause);

    CellState state(std::int64_t sample) const { return states.empty() ? CellState::Stored : states[sample]; }
    Scalar value(std::int64_t sample) const;
    /// One number per sample to colour it by: the value, or a complex one's magnitude. Unless the dtype `is_drawable`,
    /// it is 0 for all but a field that is NaN or infinite.
    std::vector<double> numbers() const;
    std::int64_t size_bytes() const;
};

}  // namespace loupe
