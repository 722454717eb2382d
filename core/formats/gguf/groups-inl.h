// Steps on one group of 16 codes. dequantise.cpp includes this once per target, so it has no guard.

inline constexpr int group = Unpacked::group_elements;
using CodeTag = hn::CappedTag<std::uint8_t, group>;

HWY_INLINE int u16_at(const std::uint8_t* bytes) {
    return bytes[0] | bytes[1] << 8;
}

HWY_INLINE float half_at(const std::uint8_t* bytes) {
    const auto bits = static_cast<std::uint16_t>(u16_at(bytes));
#if HWY_TARGET == HWY_AVX2
    return _cvtsh_ss(bits);
#else
    return static_cast<float>(std::bit_cast<Float16>(bits));
#endif
}

/// Each code becomes `width` bits of its byte, from bit `shift` on.
HWY_INLINE void take_bits(std::uint8_t* codes, const std::uint8_t* bytes, int shift, int width) {
    const CodeTag tag;
    const auto mask = hn::Set(tag, static_cast<std::uint8_t>((1 << width) - 1));
    for (std::size_t i = 0; i < group; i += hn::Lanes(tag)) {
        hn::Store(hn::And(hn::ShiftRightSame(hn::LoadU(tag, bytes + i), shift), mask), tag, codes + i);
    }
}

/// The same for more bits of each code, which go above its `low_width` bits.
HWY_INLINE void add_high_bits(std::uint8_t* codes, int low_width, const std::uint8_t* bytes, int shift, int width) {
    const CodeTag tag;
    const auto mask = hn::Set(tag, static_cast<std::uint8_t>(((1 << width) - 1) << low_width));
    for (std::size_t i = 0; i < group; i += hn::Lanes(tag)) {
        const auto stored = hn::LoadU(tag, bytes + i);
        const auto moved = shift < low_width ? hn::ShiftLeftSame(stored, low_width - shift)
                                             : hn::ShiftRightSame(stored, shift - low_width);
        hn::Store(hn::Or(hn::Load(tag, codes + i), hn::And(moved, mask)), tag, codes + i);
    }
}

/// Gives each code a fifth bit, from the first 16 of at least 64 readable bits.
HWY_INLINE void add_fifth_bits(std::uint8_t* codes, const std::uint8_t* bits) {
#if HWY_TARGET == HWY_SCALAR
    for (int i = 0; i < group; ++i) codes[i] |= (u16_at(bits) >> i & 1) << 4;
#else
    const CodeTag tag;
    const auto fifth = hn::IfThenElseZero(hn::LoadMaskBits(tag, bits), hn::Set(tag, 16));
    hn::Store(hn::Or(hn::Load(tag, codes), fifth), tag, codes);
#endif
}

HWY_INLINE void look_up(const Levels& levels, std::uint8_t* codes, int count) {
#if HWY_TARGET == HWY_SCALAR
    for (int i = 0; i < count; ++i) codes[i] = static_cast<std::uint8_t>(levels[codes[i]]);
#else
    const CodeTag tag;
    const auto table = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(levels.data()));
    for (int i = 0; i < count; i += group)
        hn::Store(hn::TableLookupBytes(table, hn::Load(tag, codes + i)), tag, codes + i);
#endif
}
