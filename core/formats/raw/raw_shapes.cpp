#include "core/formats/raw/raw_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/formats/text.h"

namespace loupe {
namespace {

struct FrameSize {
    std::int64_t width;
    std::int64_t height;
};

/// Large ones first, since a file that they divide is less of a coincidence.
constexpr std::array<FrameSize, 21> common_frames{{
    {7680, 4320}, {4096, 2160}, {3840, 2160}, {2560, 1440}, {2048, 1536}, {1920, 1200}, {1920, 1080},
    {1600, 1200}, {1280, 1024}, {1280, 960},  {1280, 720},  {1024, 768},  {800, 600},   {720, 576},
    {720, 480},   {640, 512},   {640, 480},   {352, 288},   {320, 240},   {224, 224},   {28, 28},
}};
constexpr std::array<std::int64_t, 4> common_slice_sides{2048, 1024, 512, 256};
constexpr std::array<std::int64_t, 6> common_vector_lengths{4096, 1536, 1024, 768, 384, 300};
constexpr std::array<std::pair<std::int64_t, std::string_view>, 3> pixel_kinds{{{1, ""}, {3, " RGB"}, {4, " RGBA"}}};

/// The last few numbers of a name, without those that give a type, as in "uint16" and "8bit".
Dims sizes_in_name(std::string_view file_name) {
    const std::string name = lower_case(file_name.substr(file_name.find_last_of("/\\") + 1));
    constexpr std::string_view digits = "0123456789";
    Dims sizes;
    for (std::size_t at = 0; (at = name.find_first_of(digits, at)) != std::string::npos;) {
        const std::size_t end = std::min(name.find_first_not_of(digits, at), name.size());
        const std::string_view before = std::string_view(name).substr(0, at);
        const bool is_type = before.ends_with("int") || before.ends_with("float") || before.ends_with("fp") ||
                             before.ends_with("_f") || before.ends_with("_u") || name.compare(end, 3, "bit") == 0;
        const std::int64_t size = end - at <= 12 ? std::stoll(name.substr(at, end - at)) : 0;
        if (!is_type && size > 1) sizes.push_back(size);
        at = end;
    }
    if (sizes.size() > 6) sizes.erase(sizes.begin(), sizes.end() - 6);
    return sizes;
}

class ShapeSuggester {
public:
    explicit ShapeSuggester(std::int64_t count) : count_(count) {}

    std::vector<RawShapeSuggestion> suggest(std::string_view file_name) && {
        const Dims sizes = sizes_in_name(file_name);
        const bool is_picture = lower_case(file_name).ends_with(".raw");
        for (const bool exactly : {true, false}) {
            add_from_name(sizes, is_picture, exactly);
            add_frames(exactly);
            if (exactly) add_squares();
        }
        for (const std::int64_t side : common_slice_sides)
            add_stack({side, side}, fmt::format("slices of {0}×{0}", side));
        for (const std::int64_t length : common_vector_lengths)
            add_stack({length}, fmt::format("vectors of {}", length));
        if (found_.size() > 10) found_.resize(10);
        add_nearest_square();
        add({count_}, "flat");
        return std::move(found_);
    }

private:
    /// How often a block goes into the elements; 0 unless it does so evenly.
    std::int64_t repeats_of(const Dims& block) const {
        std::int64_t rest = count_;
        for (const std::int64_t size : block) rest = size > 0 && rest % size == 0 ? rest / size : 0;
        return rest;
    }

    void add(const Dims& dims, std::string reason) {
        if (repeats_of(dims) != 1 || std::ranges::count(found_, Shape(dims), &RawShapeSuggestion::shape) > 0) return;
        found_.push_back({dims, std::move(reason)});
    }

    void add_stack(Dims block, std::string reason) {
        const std::int64_t repeats = repeats_of(block);
        block.insert(block.begin(), repeats);
        if (repeats > 1) add(block, std::move(reason));
    }

    void add_from_name(const Dims& sizes, bool is_picture, bool exactly) {
        for (auto length = std::ssize(sizes); length > 0; --length) {
            for (auto first = sizes.begin(); sizes.end() - first >= length; ++first) {
                const Dims written(first, first + length);
                if (length == 1 && (exactly || written[0] < 16)) continue;
                // Pictures and volumes are named with the width first, which is their last axis.
                const bool is_frame = length == 2 && std::ranges::any_of(common_frames, [&](FrameSize frame) {
                                          return frame.width == written[0] && frame.height == written[1];
                                      });
                std::array orders{written, Dims(written.rbegin(), written.rend())};
                if (is_picture || is_frame) std::swap(orders[0], orders[1]);
                for (Dims& dims : orders) {
                    const std::int64_t repeats = repeats_of(dims);
                    if (!exactly) add_stack(dims, "from the name");
                    if (repeats == 3 || repeats == 4) dims.push_back(repeats);
                    add(dims, "from the name");
                }
            }
        }
    }

    void add_frames(bool exactly) {
        const std::size_t room = found_.size() + 4;
        for (const auto& [width, height] : common_frames) {
            for (const auto& [channels, kind] : pixel_kinds) {
                Dims frame{height, width};
                if (channels > 1) frame.push_back(channels);
                const std::string size = fmt::format("{}×{}{}", width, height, kind);
                if (found_.size() < room) exactly ? add(frame, size) : add_stack(frame, "frames of " + size);
            }
        }
    }

    void add_squares() {
        for (const auto& [channels, kind] : pixel_kinds) {
            const std::int64_t side = std::llround(std::sqrt(static_cast<double>(count_) / channels));
            if (side > 1)
                add(channels == 1 ? Dims{side, side} : Dims{side, side, channels}, fmt::format("square{}", kind));
        }
        const std::int64_t side = std::llround(std::cbrt(static_cast<double>(count_)));
        if (side > 1) add({side, side, side}, "cube");
    }

    void add_nearest_square() {
        const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(count_)));
        for (std::int64_t rows = side; rows > std::max<std::int64_t>(1, side - (1 << 20)); --rows) {
            if (count_ % rows == 0) return add({rows, count_ / rows}, "nearest to a square");
        }
    }

    std::int64_t count_;
    std::vector<RawShapeSuggestion> found_;
};

}  // namespace

std::vector<RawShapeSuggestion> suggest_raw_shapes(std::int64_t size_bytes, DType dtype, std::int64_t offset_bytes,
                                                   std::string_view file_name) {
    if (offset_bytes < 0 || offset_bytes >= size_bytes || dtype.item_bytes() == 0) return {};
    if ((size_bytes - offset_bytes) % dtype.item_bytes() != 0) return {};
    return ShapeSuggester((size_bytes - offset_bytes) / dtype.item_bytes()).suggest(file_name);
}

}  // namespace loupe
