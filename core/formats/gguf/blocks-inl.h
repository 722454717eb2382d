// The layout of each type of block. dequantise.cpp includes this once per target, so it has no guard.

/// Where one block goes in `Unpacked`. In the functions below, `b` is the block and `g` the number of a group.
struct Slot {
    std::uint8_t* HWY_RESTRICT codes;
    float* HWY_RESTRICT scales;
    float* HWY_RESTRICT minimums;
};

/// 32 codes with one scale. The low nibbles come first.
HWY_INLINE void nibbles(Slot to, const std::uint8_t* bytes, float scale) {
    take_bits(to.codes, bytes, 0, 4);
    take_bits(to.codes + group, bytes, 4, 4);
    to.scales[0] = to.scales[1] = scale;
}

/// Where the two bits of a group lie, among 64 bytes that hold them for 256 codes.
constexpr int crumb_offset(int g) {
    return 32 * (g / 8) + group * (g % 2);
}
constexpr int crumb_shift(int g) {
    return 2 * (g / 2 % 4);
}

HWY_INLINE void q4_0(const std::uint8_t* b, Slot to) {
    nibbles(to, b + 2, half_at(b));
}

HWY_INLINE void q4_1(const std::uint8_t* b, Slot to) {
    nibbles(to, b + 4, half_at(b));
    to.minimums[0] = to.minimums[1] = half_at(b + 2);
}

HWY_INLINE void five_bits(Slot to, const std::uint8_t* bytes, float scale) {
    nibbles(to, bytes + 4, scale);
    add_fifth_bits(to.codes, bytes);
    add_fifth_bits(to.codes + group, bytes + 2);
}

HWY_INLINE void q5_0(const std::uint8_t* b, Slot to) {
    five_bits(to, b + 2, half_at(b));
}

HWY_INLINE void q5_1(const std::uint8_t* b, Slot to) {
    five_bits(to, b + 4, half_at(b));
    to.minimums[0] = to.minimums[1] = half_at(b + 2);
}

HWY_INLINE void q8_0(const std::uint8_t* b, Slot to) {
    std::memcpy(to.codes, b + 2, 32);
    to.scales[0] = to.scales[1] = half_at(b);
}

HWY_INLINE void mxfp4(const std::uint8_t* b, Slot to) {
    // 2 to the power of b[0] - 128, since the levels are doubled. The two smallest are subnormal.
    const std::uint32_t exponent = b[0];
    nibbles(to, b + 1, std::bit_cast<float>(exponent < 2 ? 0x200000U << exponent : (exponent - 1) << 23));
}

HWY_INLINE void tq2_0(const std::uint8_t* b, Slot to) {
    std::fill_n(to.scales, 16, half_at(b + 64));
#pragma GCC unroll 16
    for (int g = 0; g < 16; ++g) take_bits(to.codes + group * g, b + crumb_offset(g), crumb_shift(g), 2);
}

HWY_INLINE void q2_k(const std::uint8_t* b, Slot to) {
    const float scale = half_at(b + 80);
    const float minimum = -half_at(b + 82);
    for (int g = 0; g < 16; ++g) {
        to.scales[g] = scale * static_cast<float>(b[g] & 15);
        to.minimums[g] = minimum * static_cast<float>(b[g] >> 4);
    }
#pragma GCC unroll 16
    for (int g = 0; g < 16; ++g) take_bits(to.codes + group * g, b + 16 + crumb_offset(g), crumb_shift(g), 2);
}

HWY_INLINE void q3_k(const std::uint8_t* b, Slot to) {
    const float scale = half_at(b + 108);
#pragma GCC unroll 16
    for (int g = 0; g < 16; ++g) {
        const int factor = (b[96 + g % 8] >> 4 * (g / 8) & 15) | (b[104 + g % 4] >> 2 * (g / 4) & 3) << 4;
        to.scales[g] = scale * static_cast<float>(factor - 32);
        take_bits(to.codes + group * g, b + 32 + crumb_offset(g), crumb_shift(g), 2);
        add_high_bits(to.codes + group * g, 2, b + group * (g % 2), g / 2, 1);
    }
}

/// What Q4_K and Q5_K share: their scales, and the low four bits of their codes.
HWY_INLINE void k_nibbles(const std::uint8_t* b, const std::uint8_t* low, Slot to) {
    const float scale = half_at(b);
    const float minimum = -half_at(b + 2);
#pragma GCC unroll 8
    for (int j = 0; j < 8; ++j) {
        const int s = j < 4 ? b[4 + j] & 63 : (b[8 + j] & 15) | b[j] >> 6 << 4;
        const int m = j < 4 ? b[8 + j] & 63 : b[8 + j] >> 4 | b[4 + j] >> 6 << 4;
        to.scales[2 * j] = to.scales[2 * j + 1] = scale * static_cast<float>(s);
        to.minimums[2 * j] = to.minimums[2 * j + 1] = minimum * static_cast<float>(m);
        take_bits(to.codes + 32 * j, low + 32 * (j / 2), 4 * (j % 2), 4);
        take_bits(to.codes + 32 * j + group, low + 32 * (j / 2) + group, 4 * (j % 2), 4);
    }
}

HWY_INLINE void q4_k(const std::uint8_t* b, Slot to) {
    k_nibbles(b, b + 16, to);
}

HWY_INLINE void q5_k(const std::uint8_t* b, Slot to) {
    k_nibbles(b, b + 48, to);
#pragma GCC unroll 16
    for (int g = 0; g < 16; ++g) add_high_bits(to.codes + group * g, 4, b + 16 + group * (g % 2), g / 2, 1);
}

HWY_INLINE void q6_k(const std::uint8_t* b, Slot to) {
    const float scale = half_at(b + 208);
    for (int g = 0; g < 16; ++g) to.scales[g] = scale * static_cast<float>(static_cast<std::int8_t>(b[192 + g]));
#pragma GCC unroll 16
    for (int g = 0; g < 16; ++g) {
        take_bits(to.codes + group * g, b + 64 * (g / 8) + group * (g % 4), 4 * (g / 4 % 2), 4);
        add_high_bits(to.codes + group * g, 4, b + 128 + crumb_offset(g), crumb_shift(g), 2);
    }
}

HWY_INLINE void iq4_xs(const std::uint8_t* b, Slot to) {
    const float scale = half_at(b);
#pragma GCC unroll 8
    for (int j = 0; j < 8; ++j) {
        const int factor = (b[4 + j / 2] >> 4 * (j % 2) & 15) | (u16_at(b + 2) >> 2 * j & 3) << 4;
        nibbles({to.codes + 32 * j, to.scales + 2 * j, nullptr}, b + 8 + 16 * j,
                scale * static_cast<float>(factor - 32));
    }
}

template <void (*UnpackBlock)(const std::uint8_t*, Slot), int Elements, int Bytes>
void unpack(const std::uint8_t* HWY_RESTRICT blocks, int block_count, Unpacked& unpacked) {
    for (int block = 0; block < block_count; ++block) {
        const int first_group = block * (Elements / group);
        UnpackBlock(blocks + block * Bytes, {&unpacked.codes[block * Elements], &unpacked.scales[first_group],
                                             &unpacked.minimums[first_group]});
    }
}

inline constexpr Levels non_linear{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
inline constexpr Levels doubled_e2m1{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

inline constexpr auto quantisations = std::to_array<Quantisation>({
    {"Q4_0", 32, unpack<q4_0, 32, 18>, {{{0, 2}}}, 8},
    {"Q4_1", 32, unpack<q4_1, 32, 20>, {{{0, 2}, {2, 2}}}, 0, true},
    {"Q5_0", 32, unpack<q5_0, 32, 22>, {{{0, 2}, {2, 4}}}, 16},
    {"Q5_1", 32, unpack<q5_1, 32, 24>, {{{0, 2}, {2, 2}, {4, 4}}}, 0, true},
    {"Q8_0", 32, unpack<q8_0, 32, 34>, {{{0, 2}}}},
    {"Q2_K", 256, unpack<q2_k, 256, 84>, {{{80, 2}, {82, 2}}}, 0, true},
    {"Q3_K", 256, unpack<q3_k, 256, 110>, {{{108, 2}}}, 4},
    {"Q4_K", 256, unpack<q4_k, 256, 144>, {{{0, 2}, {2, 2}}}, 0, true},
    {"Q5_K", 256, unpack<q5_k, 256, 176>, {{{0, 2}, {2, 2}}}, 0, true},
    {"Q6_K", 256, unpack<q6_k, 256, 210>, {{{208, 2}}}, 32},
    {"TQ2_0", 256, unpack<tq2_0, 256, 66>, {{{64, 2}}}, 1},
    {"IQ4_NL", 32, unpack<q4_0, 32, 18>, {{{0, 2}}}, 0, false, &non_linear},
    {"IQ4_XS", 256, unpack<iq4_xs, 256, 136>, {{{0, 2}, {2, 2}}}, 0, false, &non_linear},
    {"MXFP4", 32, unpack<mxfp4, 32, 17>, {}, 0, false, &doubled_e2m1, 0.5F},
});
