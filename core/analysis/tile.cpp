#include "core/analysis/tile.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>

#include "core/analysis/pool.h"
#include "core/analysis/table_text.h"
#include "core/analysis/tile_summary.h"
#include "core/tensor/utf8.h"

namespace loupe {
namespace {

/// Each failed read may decode a damaged chunk again, so the search for its outline is bounded.
constexpr int most_failed_reads = 200;

TensorView states_of(Tile& tile) {
    tile.states.resize(static_cast<std::size_t>(tile.region.num_elements()), CellState::Stored);
    return {tile.states.data(), tile.values.shape(), DType::UInt8};
}

/// Reads what it can, halving the parts that fail.
void read_readable(const Source& source, Tile& tile, const std::stop_token& stop) {
    std::deque<Region> parts{Region::all(tile.values.shape())};
    for (int failures = 0; !parts.empty(); parts.pop_front()) {
        const Region part = parts.front();
        try {
            source.read(tile.region.part(part), tile.values.view().slice(part), stop);
            continue;
        } catch (...) {
            throw_if_stopped(stop);
            if (tile.error.empty()) tile.error = Error::from(std::current_exception()).what();
        }
        if (++failures > most_failed_reads || part.num_elements() == 1) {
            tile.values.view().slice(part).set_zero();
            states_of(tile).slice(part).fill(static_cast<std::uint8_t>(CellState::Unreadable));
            continue;
        }
        const auto [first, second] = part.halves(part[0].count >= part[1].count ? 0 : 1);
        parts.insert(parts.end(), {first, second});
    }
}

void mark(Tile& tile, const SourcePtr& mask, CellState state, const std::stop_token& stop) {
    if (!mask || tile.region.num_elements() == 0) return;
    const Tensor flags = mask->read(tile.region, stop);
    const std::span set(flags.view().data(), static_cast<std::size_t>(flags.view().size()));
    if (set[0] == std::byte{0} && std::memcmp(set.data(), set.data() + 1, set.size() - 1) == 0) return;
    states_of(tile);
    // In copies of a fixed size and without a branch, so that it vectorises.
    std::array<std::byte, 1024> chosen{};
    std::array<CellState, chosen.size()> states{};
    for (std::size_t first = 0; first < set.size(); first += chosen.size()) {
        const std::size_t count = std::min(chosen.size(), set.size() - first);
        std::copy_n(&set[first], count, chosen.begin());
        std::copy_n(&tile.states[first], count, states.begin());
        for (std::size_t i = 0; i < states.size(); ++i)
            states[i] = ((chosen[i] != std::byte{0}) & (states[i] == CellState::Stored)) != 0 ? state : states[i];
        std::copy_n(states.begin(), count, &tile.states[first]);
    }
}

Tile blank_tile(const Sheet& sheet, const Region& elements) {
    return {elements, Tensor::uninitialized(elements.shape(), sheet.dtype())};
}

/// The row-major position, among a tile's records, of the one that holds a sample.
std::int64_t record_of(const Tile& tile, std::int64_t sample) {
    const Range& columns = tile.region[1];
    const std::int64_t width = std::ssize(*tile.fields);
    return sample / columns.count * tile.values.shape()[1] + columns.at(sample % columns.count) / width -
           columns.start / width;
}

/// Turns a tile of records into one of their cells.
void spread_records(Tile& tile, const Sheet& sheet, const Region& cells) {
    if (sheet.fields()->empty()) return;
    tile.fields = sheet.fields();
    tile.region = cells;
    const std::vector<CellState> of_records = std::exchange(tile.states, {});
    for (std::int64_t sample = 0; sample < cells.num_elements() && !of_records.empty(); ++sample) {
        tile.states.push_back(of_records[record_of(tile, sample)]);
    }
}

void write_texts(Tile& tile) {
    constexpr std::size_t most_characters = 120;
    for (std::int64_t sample = 0; sample < tile.region.num_elements(); ++sample) {
        const std::string& text = tile.texts.emplace_back(glance_text(tile.value(sample), most_characters));
        if (std::ssize(text) <= tile.longest_text) continue;
        tile.longest_text = std::max(tile.longest_text, static_cast<int>(decode_utf8(text).size()));
    }
}

double figure_of(const Pooled& pooled, std::size_t block, Pooling pooling) {
    using Limits = std::numeric_limits<double>;
    const std::uint8_t flags = pooled.flags[block];
    if ((flags & Pooled::HasNan) != 0) return Limits::quiet_NaN();
    if ((flags & Pooled::HasPositiveInf) != 0) return Limits::infinity();
    if ((flags & Pooled::HasNegativeInf) != 0) return -Limits::infinity();
    const double minimum = pooled.minimum[block];
    const double maximum = pooled.maximum[block];
    switch (pooling) {
        case Pooling::Minimum: return minimum;
        case Pooling::Maximum: return maximum;
        case Pooling::Magnitude: return -minimum > maximum ? minimum : maximum;
        default: return pooled.mean[block];
    }
}

Tile read_pooled(const Sheet& sheet, const Region& region, Pooling pooling, Progress& progress) {
    const auto cells = [](const Range& blocks, std::int64_t size) {
        return Range{blocks.start, blocks.last() - blocks.start + std::min(blocks.step, size - blocks.last()), 1};
    };
    const Pooled pooled = pool(*sheet.numbers(), {cells(region[0], sheet.rows()), cells(region[1], sheet.columns())},
                               region[0].step, region[1].step, progress);
    Tile tile{.region = region, .values = Tensor::uninitialized(region.shape(), DType::Float64), .error = pooled.error};
    const std::span shown(tile.values.view().as<double>(), pooled.flags.size());
    const bool is_plain_mean = pooling == Pooling::Mean && std::ranges::count(pooled.flags, 0) == std::ssize(shown);
    if (is_plain_mean) std::ranges::copy(pooled.mean, shown.begin());
    for (std::size_t i = 0; i < shown.size() && !is_plain_mean; ++i) {
        shown[i] = figure_of(pooled, i, pooling);
        if ((pooled.flags[i] & (Pooled::HasUnreadable | Pooled::AllUnwritten)) == 0) continue;
        tile.states.resize(shown.size(), CellState::Stored);
        tile.states[i] = (pooled.flags[i] & Pooled::HasUnreadable) != 0 ? CellState::Unreadable : CellState::Unwritten;
    }
    mark(tile, sheet.unsaved_mask(), CellState::Unsaved, progress.stop());
    summarize(tile, shown, pooled.minimum, pooled.maximum);
    return tile;
}

}  // namespace

Region TileKey::region_in(const Sheet& sheet) const {
    const auto along = [](std::int64_t tile, std::int64_t step, std::int64_t size) {
        const std::int64_t start = tile * side * step;
        return Range{start, std::min(side, divide_up(size - start, step)), step};
    };
    return {along(row, row_step, sheet.rows()), along(column, column_step, sheet.columns())};
}

void ValueRange::include(const ValueRange& other) {
    minimum = std::min(minimum, other.minimum);
    maximum = std::max(maximum, other.maximum);
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    lowest_shown = std::min(lowest_shown, other.lowest_shown);
    highest_shown = std::max(highest_shown, other.highest_shown);
}

ValueRange ValueRange::with_spread() const {
    return low < high ? *this : ValueRange{minimum, maximum, lowest_shown, highest_shown, lowest_shown, highest_shown};
}

Tile Tile::read_values(const Sheet& sheet, const Region& region, const std::stop_token& stop) {
    Tile tile = blank_tile(sheet, sheet.elements_of(region));
    sheet.values()->read(tile.region, tile.values.view(), stop);
    spread_records(tile, sheet, region);
    return tile;
}

Tile Tile::read(const Sheet& sheet, const Region& region, const std::stop_token& stop) {
    Tile tile = blank_tile(sheet, sheet.elements_of(region));
    read_readable(*sheet.values(), tile, stop);
    try {
        mark(tile, sheet.unsaved_mask(), CellState::Unsaved, stop);
        mark(tile, sheet.unwritten_mask(), CellState::Unwritten, stop);
    } catch (const Error& error) {
        throw_if_stopped(stop);
        if (tile.error.empty()) tile.error = error.what();
    }
    spread_records(tile, sheet, region);
    if (!sheet.dtype().is_numeric()) write_texts(tile);
    if (!is_drawable(sheet.dtype())) return tile;
    const std::vector<double> numbers = tile.numbers();
    summarize(tile, numbers, numbers, numbers);
    return tile;
}

Tile Tile::read(const std::vector<std::shared_ptr<const Sheet>>& channels, const Region& region, Pooling pooling,
                Progress& progress) {
    constexpr std::size_t alpha = 3;
    const auto read_one = [&](const Sheet& sheet) {
        return pooling == Pooling::Sample ? read(sheet, region, progress.stop())
                                          : read_pooled(sheet, region, pooling, progress);
    };
    Tile tile = read_one(*channels.front());
    for (std::size_t channel = 1; channel < channels.size(); ++channel) {
        const Tile& next = tile.more_channels.emplace_back(read_one(*channels[channel]));
        for (std::size_t i = 0; i < next.states.size(); ++i) {
            tile.states.resize(next.states.size(), CellState::Stored);
            tile.states[i] = std::max(tile.states[i], next.states[i]);
        }
        if (tile.error.empty()) tile.error = next.error;
        tile.oddities.insert(tile.oddities.end(), next.oddities.begin(), next.oddities.end());
        if (!next.range || channel == alpha) continue;
        if (!tile.range) tile.range = next.range;
        tile.range->include(*next.range);
    }
    return tile;
}

std::int64_t Tile::size_bytes() const {
    std::int64_t bytes = values.view().byte_size() + std::ssize(states);
    for (const std::string& text : texts) bytes += std::int64_t{sizeof(std::string)} + 2 * std::ssize(text);
    for (const Tile& channel : more_channels) bytes += channel.size_bytes();
    return bytes;
}

Tile Tile::unreadable(const Sheet& sheet, const Region& region, const Error& cause) {
    return {.region = region,
            .values = Tensor::zeros(region.shape(), sheet.dtype().is_numeric() ? sheet.dtype() : DType::UInt8),
            .states = std::vector(static_cast<std::size_t>(region.num_elements()), CellState::Unreadable),
            .error = cause.what()};
}

Scalar Tile::value(std::int64_t sample) const {
    const ConstTensorView view = values.view();
    const std::int64_t item_bytes = view.dtype().item_bytes();
    if (!fields) return Scalar::from_bytes(view.dtype(), view.data() + sample * item_bytes);
    const FieldColumn& field = (*fields)[region[1].at(sample % region[1].count) % std::ssize(*fields)];
    return Scalar::from_bytes(field.dtype, view.data() + record_of(*this, sample) * item_bytes + field.offset_bytes);
}

std::vector<double> Tile::numbers() const {
    if (!is_drawable(values.dtype())) {
        std::vector<double> marks(static_cast<std::size_t>(region.num_elements()));
        for (std::int64_t sample = 0; fields && sample < std::ssize(marks); ++sample) {
            if ((*fields)[region[1].at(sample % region[1].count) % std::ssize(*fields)].dtype.kind() !=
                DType::Kind::Float)
                continue;
            if (const auto number = value(sample).to<double>(); !std::isfinite(number)) marks[sample] = number;
        }
        return marks;
    }
    if (values.dtype().kind() != DType::Kind::Complex) return values.view().to_vector<double>();
    const auto complex = values.view().to_vector<std::complex<double>>();
    std::vector<double> magnitudes(complex.size());
    std::ranges::transform(complex, magnitudes.begin(), [](std::complex<double> value) { return std::abs(value); });
    return magnitudes;
}

}  // namespace loupe
