#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace loupe::gguf {

/// A few blocks in the form that all types share: value = scale × level + minimum, where a code gives the level.
/// No product is rounded, so the result is the same with and without a fused multiply-add.
struct Unpacked {
    static constexpr int most_elements = 1024;
    /// The elements that share a scale and a minimum.
    static constexpr int group_elements = 16;

    alignas(16) std::array<std::uint8_t, most_elements> codes;
    std::array<float, most_elements / group_elements> scales;
    /// Left as they are by a type that has none.
    std::array<float, most_elements / group_elements> minimums;
};

using Levels = std::array<std::int8_t, 16>;

/// How the little-endian blocks of one type decode.
struct Quantisation {
    std::string_view name;
    int block_elements = 0;
    void (*unpack)(const std::uint8_t* blocks, int block_count, Unpacked& unpacked) = nullptr;
    /// A block's numbers of several bytes, as pairs of offset and size.
    std::array<std::array<int, 2>, 3> numbers{};
    /// The level is the code, as a signed byte, less this.
    int zero_code = 0;
    bool has_minimum = false;
    /// Or else it is looked up here.
    const Levels* levels = nullptr;
    /// What one step of those is by the type's own definition, whose scale is then that much larger.
    float level_step = 1;
};

/// The code for one instruction set.
struct Dequantiser {
    std::span<const Quantisation> quantisations;
    /// Writes the first `count` elements as floats, at any alignment. It uses up the codes.
    void (*expand)(const Quantisation& type, Unpacked& unpacked, int count, std::byte* values) = nullptr;

    /// Null for a type that it cannot decode.
    const Quantisation* find(std::string_view name) const;
    void dequantise(const Quantisation& type, std::int64_t block_bytes, std::span<const std::byte> blocks,
                    std::byte* values) const;
};

/// Those that this processor can run, the best first.
std::span<const Dequantiser* const> supported_dequantisers();

}  // namespace loupe::gguf
