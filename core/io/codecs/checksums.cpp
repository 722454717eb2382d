#include "core/io/codecs/checksums.h"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace loupe::codecs {
namespace {

constexpr auto castagnoli_table = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        std::uint32_t state = byte;
        for (int bit = 0; bit < 8; ++bit) state = state >> 1U ^ ((state & 1U) != 0 ? 0x82f63b78U : 0);
        table[byte] = state;
    }
    return table;
}();

#if defined(__x86_64__) && defined(__GNUC__)
/// Takes the whole words off the front of `bytes`.
[[gnu::target("sse4.2")]] std::uint32_t castagnoli_of_words(std::uint64_t state, std::span<const std::byte>& bytes) {
    const std::size_t whole_bytes = bytes.size() - bytes.size() % 8;
    for (std::size_t i = 0; i < whole_bytes; i += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + i, sizeof word);
        state = __builtin_ia32_crc32di(state, word);
    }
    bytes = bytes.subspan(whole_bytes);
    return static_cast<std::uint32_t>(state);
}
#endif

}  // namespace

std::uint32_t crc32(std::span<const std::byte> bytes, std::uint32_t before) {
    return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

std::uint32_t crc32c(std::span<const std::byte> bytes) {
    std::uint32_t state = ~0U;
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("sse4.2")) state = castagnoli_of_words(state, bytes);
#endif
    for (const std::byte byte : bytes) {
        state = state >> 8U ^ castagnoli_table[(state ^ std::to_integer<std::uint32_t>(byte)) & 0xffU];
    }
    return ~state;
}

std::uint32_t adler32(std::span<const std::byte> bytes) {
    return libdeflate_adler32(1, bytes.data(), bytes.size());
}

std::uint32_t fletcher32(std::span<const std::byte> bytes) {
    const auto reduced = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
    constexpr std::size_t run_bytes = 1 << 20;  // Too few to overflow the sums.
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    while (!bytes.empty()) {
        const auto run = bytes.first(std::min(run_bytes, bytes.size()));
        for (std::size_t i = 0; i + 1 < run.size(); i += 2) {
            low += std::to_integer<unsigned>(run[i]) << 8U | std::to_integer<unsigned>(run[i + 1]);
            high += low;
        }
        if (run.size() % 2 != 0) {
            low += std::to_integer<unsigned>(run.back()) << 8U;
            high += low;
        }
        low = reduced(low);
        high = reduced(high);
        bytes = bytes.subspan(run.size());
    }
    return static_cast<std::uint32_t>(high << 16U | low);
}

}  // namespace loupe::codecs
