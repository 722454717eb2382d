#include "ui/models/sample.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/io/replacement.h"

namespace loupe::ui {
namespace {

using SampleIndex = std::array<double, 4>;

constexpr double full_turn = 2 * std::numbers::pi;

double correlation_at(const SampleIndex& index) {
    const double apart = std::abs(index[0] - index[1]);
    return std::cos(apart * (0.42 + (index[0] + index[1]) / 260)) * std::exp(-apart / 17);
}

double ripple_at(const SampleIndex& index) {
    if (index == SampleIndex{0, 172, 71}) return std::numeric_limits<double>::quiet_NaN();
    const auto wave = [&index](double row, double column) {
        const double distance = std::sqrt(std::pow(index[1] - row, 2) + std::pow(index[2] - column, 2));
        return std::cos(distance / 4.2 - full_turn * index[0] / 16) / (1 + distance / 150);
    };
    return wave(110, 170) + wave(210, 330);
}

/// A Julia set, coloured by how long each point takes to escape.
double julia_at(const SampleIndex& index) {
    constexpr int most_steps = 240;
    constexpr std::array<std::array<double, 3>, 6> ramp{
        {{10, 14, 40}, {24, 66, 160}, {84, 170, 250}, {255, 244, 226}, {255, 140, 56}, {130, 30, 80}}};
    double x = (index[1] - 449.5) / 280;
    double y = (index[0] - 299.5) / 280;
    int steps = 0;
    for (; steps < most_steps && x * x + y * y < 256; ++steps)
        y = 2 * std::exchange(x, x * x - y * y - 0.8) * y + 0.156;
    const double smooth = steps < most_steps ? steps + 3 - std::log2(std::log2(x * x + y * y)) : most_steps;
    const double place = std::pow(std::clamp((smooth - 2) / most_steps, 0.0, 0.999), 0.62) * (ramp.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    const auto channel = static_cast<std::size_t>(index[2]);
    return std::lerp(ramp[below][channel], ramp[below + 1][channel], place - std::floor(place));
}

/// A chirp, a beat and a ringing, with one sample that sticks out.
double signal_at(const SampleIndex& index) {
    const double time = index[1] / 100'000;
    if (index[0] == 0) return 2.4 + std::sin(full_turn * (2 + 16 * time * time) * time) * (1 - 0.6 * time);
    if (index[0] == 1) return std::sin(full_turn * 14 * time) * std::sin(full_turn * 1.5 * time);
    return -2.4 + std::sin(full_turn * 9 * time) * std::exp(-3.5 * time) + (index[1] == 73'210 ? 1.2 : 0);
}

/// Gabor filters of eight directions, in grey and in opposed colours, as a network's first layer learns them.
double filter_at(const SampleIndex& index) {
    constexpr std::array<std::array<double, 3>, 4> tints{{{1, 1, 1}, {1, 0.15, -1}, {0.7, -0.8, 0.7}, {-1, 0.55, 0.8}}};
    const auto number = static_cast<std::size_t>(index[0]);
    const double angle = full_turn * index[0] / 16;
    const double y = index[2] - 7;
    const double x = index[3] - 7;
    const double across = x * std::cos(angle) + y * std::sin(angle);
    const double frequency = 0.35 + 0.011 * index[0];
    return tints[(number + number / 8) % 4][static_cast<std::size_t>(index[1])] *
           std::sin(across * frequency + static_cast<double>(number % 3)) * std::exp(-(x * x + y * y) / 42);
}

std::string bytes_of_sample(const BuiltInSample& sample, Progress& progress) {
    std::string bytes;
    SampleIndex index{};
    for (std::int64_t left = sample.shape.num_elements(); left > 0; --left) {
        const auto value = static_cast<float>(sample.value(index));
        if (sample.dtype == DType::UInt8) {
            bytes += static_cast<char>(std::lround(value));
        } else {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
        }
        for (int axis = sample.shape.ndim(); axis-- > 0 && ++index[axis] == static_cast<double>(sample.shape[axis]);)
            index[axis] = 0;
    }
    progress.advance(sample.shape.num_elements());
    return bytes;
}

}  // namespace

std::span<const BuiltInSample> built_in_samples() {
    static const std::array all{
        BuiltInSample{Mode::Values,
                      "Values",
                      "correlation",
                      "A matrix to edit",
                      "Type a number to change a cell; Ctrl+Z takes it back. Ctrl+L takes a NumPy view, such as "
                      "x[::2].T. The other samples are on the left.",
                      {32, 32},
                      DType::Float32,
                      correlation_at},
        BuiltInSample{Mode::HeatMap,
                      "Heat map",
                      "ripples",
                      "One NaN to find",
                      "One of these 2.5 million values is NaN. Double-click its ring, or press Ctrl+F and type nan. "
                      "The play button runs through the slices.",
                      {16, 320, 480},
                      DType::Float32,
                      ripple_at},
        BuiltInSample{Mode::Image,
                      "Image",
                      "julia",
                      "Three channels",
                      "Ctrl and the wheel zoom in, down to single pixels. A double click shows their numbers.",
                      {600, 900, 3},
                      DType::UInt8,
                      julia_at},
        BuiltInSample{Mode::Lines,
                      "Lines",
                      "signals",
                      "100,000 points each",
                      "The spike in the lowest line is one point of 100,000. Zoom in on it with the wheel; a double "
                      "click shows all again.",
                      {3, 100'000},
                      DType::Float32,
                      signal_at},
        BuiltInSample{Mode::Tiles,
                      "Tiles",
                      "filters",
                      "A bank of filters",
                      "Each tile is one slice of the tensor. A double click opens it, and Ctrl+5 comes back.",
                      {64, 3, 15, 15},
                      DType::Float32,
                      filter_at},
    };
    return all;
}

void write_samples(const std::filesystem::path& path, Progress& progress) {
    static_assert(std::endian::native == std::endian::little, "as safetensors is");
    if (std::filesystem::exists(path)) return;
    for (const BuiltInSample& sample : built_in_samples()) progress.expect(sample.shape.num_elements());
    std::string header;
    std::string data;
    for (const BuiltInSample& sample : built_in_samples()) {
        const std::size_t start_bytes = data.size();
        data += bytes_of_sample(sample, progress);
        header +=
            fmt::format(R"({}"{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", header.empty() ? '{' : ',',
                        sample.tensor_name, sample.dtype == DType::UInt8 ? "U8" : "F32", join(sample.shape.dims()),
                        start_bytes, data.size());
    }
    header += '}';
    header.resize((header.size() + 7) / 8 * 8, ' ');
    const std::uint64_t header_bytes = header.size();
    data.insert(0, std::string(reinterpret_cast<const char*>(&header_bytes), sizeof(header_bytes)) + header);

    std::filesystem::create_directories(path.parent_path());
    Replacement file(path);
    file.write(0, std::as_bytes(std::span(data)));
    file.commit();
}

}  // namespace loupe::ui
