#include "core/io/codecs/shuffle.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/compute/vector/targets.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/io/codecs/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::codecs::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Items go a block at a time, so that wide ones can pass through words in a buffer that stays in the cache.
constexpr std::size_t block_items = 256;

/// Weaves a block from each of 2 or 4 planes that start `plane_stride` apart.
template <class T>
void weave(std::size_t plane_count, const T* planes, std::size_t plane_stride, T* items) {
    const hn::CappedTag<T, block_items> d;
    for (std::size_t i = 0; i < block_items; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, planes + i);
        const auto b = hn::LoadU(d, planes + plane_stride + i);
        if (plane_count == 2) {
            hn::StoreInterleaved2(a, b, d, items + 2 * i);
        } else {
            hn::StoreInterleaved4(a, b, hn::LoadU(d, planes + 2 * plane_stride + i),
                                  hn::LoadU(d, planes + 3 * plane_stride + i), d, items + 4 * i);
        }
    }
}

template <class T>
void unweave(std::size_t plane_count, const T* items, T* planes, std::size_t plane_stride) {
    const hn::CappedTag<T, block_items> d;
    for (std::size_t i = 0; i < block_items; i += hn::Lanes(d)) {
        auto first = hn::Zero(d);
        auto second = first;
        if (plane_count == 2) {
            hn::LoadInterleaved2(d, items + 2 * i, first, second);
        } else {
            auto third = first;
            auto fourth = first;
            hn::LoadInterleaved4(d, items + 4 * i, first, second, third, fourth);
            hn::StoreU(third, d, planes + 2 * plane_stride + i);
            hn::StoreU(fourth, d, planes + 3 * plane_stride + i);
        }
        hn::StoreU(first, d, planes + i);
        hn::StoreU(second, d, planes + plane_stride + i);
    }
}

std::size_t vector_items(std::size_t item_bytes, std::size_t count) {
    const bool has_kernel = item_bytes == 2 || item_bytes == 4 || item_bytes == 8 || item_bytes == 16;
    return has_kernel ? count - count % block_items : 0;
}

using Words = std::array<std::uint32_t, 4 * block_items>;

std::uint8_t* bytes_of(std::uint32_t* words) {
    return reinterpret_cast<std::uint8_t*>(words);
}

}  // namespace

void items_to_planes(std::size_t item_bytes, std::size_t count, const std::uint8_t* items, std::uint8_t* planes) {
    const std::size_t done = vector_items(item_bytes, count);
    for (std::size_t i = 0; i < done; i += block_items) {
        if (item_bytes <= 4) {
            unweave(item_bytes, items + i * item_bytes, planes + i, count);
            continue;
        }
        Words aligned;
        Words word_planes;
        std::copy_n(items + i * item_bytes, block_items * item_bytes, bytes_of(aligned.data()));
        unweave(item_bytes / 4, aligned.data(), word_planes.data(), block_items);
        for (std::size_t word = 0; word < item_bytes / 4; ++word) {
            unweave(4, bytes_of(&word_planes[word * block_items]), planes + 4 * word * count + i, count);
        }
    }
    for (std::size_t i = done; i < count; ++i) {
        for (std::size_t byte = 0; byte < item_bytes; ++byte) planes[byte * count + i] = items[i * item_bytes + byte];
    }
}

void planes_to_items(std::size_t item_bytes, std::size_t count, const std::uint8_t* planes, std::uint8_t* items) {
    const std::size_t done = vector_items(item_bytes, count);
    for (std::size_t i = 0; i < done; i += block_items) {
        if (item_bytes <= 4) {
            weave(item_bytes, planes + i, count, items + i * item_bytes);
            continue;
        }
        Words word_planes;
        Words aligned;
        for (std::size_t word = 0; word < item_bytes / 4; ++word) {
            weave(4, planes + 4 * word * count + i, count, bytes_of(&word_planes[word * block_items]));
        }
        weave(item_bytes / 4, word_planes.data(), block_items, aligned.data());
        std::copy_n(bytes_of(aligned.data()), block_items * item_bytes, items + i * item_bytes);
    }
    for (std::size_t i = done; i < count; ++i) {
        for (std::size_t byte = 0; byte < item_bytes; ++byte) items[i * item_bytes + byte] = planes[byte * count + i];
    }
}

}  // namespace loupe::codecs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::codecs {
namespace {

template <class Kernel>
void rearrange(Kernel kernel, std::size_t item_bytes, std::span<const std::byte> from, std::span<std::byte> to) {
    const std::size_t count = item_bytes > 1 ? from.size() / item_bytes : 0;
    kernel(item_bytes, count, reinterpret_cast<const std::uint8_t*>(from.data()),
           reinterpret_cast<std::uint8_t*>(to.data()));
    std::ranges::copy(from.subspan(count * item_bytes), to.subspan(count * item_bytes).begin());
}

}  // namespace

void shuffle(std::size_t item_bytes, std::span<const std::byte> from, std::span<std::byte> to) {
    static const auto kernel = LOUPE_SUPPORTED_TARGETS(items_to_planes).front();
    rearrange(kernel, item_bytes, from, to);
}

void unshuffle(std::size_t item_bytes, std::span<const std::byte> from, std::span<std::byte> to) {
    static const auto kernel = LOUPE_SUPPORTED_TARGETS(planes_to_items).front();
    rearrange(kernel, item_bytes, from, to);
}

}  // namespace loupe::codecs
#endif
