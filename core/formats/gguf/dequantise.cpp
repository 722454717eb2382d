#include "core/formats/gguf/dequantise.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "core/compute/vector/targets.h"
#include "core/tensor/small_float.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/gguf/dequantise.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loupe::gguf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "core/formats/gguf/groups-inl.h"
// It builds on the groups.
#include "core/formats/gguf/blocks-inl.h"

void expand(const Quantisation& type, Unpacked& unpacked, int count, std::byte* values) {
    if (type.levels != nullptr) look_up(*type.levels, unpacked.codes.data(), count);
    const hn::CappedTag<float, group> floats;
    const hn::RebindToSigned<decltype(floats)> ints;
    const hn::Rebind<std::int8_t, decltype(floats)> signed_bytes;
    const auto zero = hn::Set(ints, type.zero_code);
    const auto* codes = reinterpret_cast<const std::int8_t*>(unpacked.codes.data());
    auto* results = reinterpret_cast<float*>(values);
    for (int index = 0; index < count / group; ++index, codes += group, results += group) {
        // A group fills a cache line, and waiting for those takes longer than all else.
        hwy::Prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(results) + 4096));
        const auto scale = hn::Set(floats, unpacked.scales[index]);
        const auto minimum = hn::Set(floats, unpacked.minimums[index]);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < group; i += hn::Lanes(floats)) {
            const auto levels = hn::Sub(hn::PromoteTo(ints, hn::LoadU(signed_bytes, codes + i)), zero);
            hn::StoreU(hn::MulAdd(scale, hn::ConvertTo(floats, levels), minimum), floats, results + i);
        }
    }
}

constexpr Dequantiser dequantiser{quantisations, expand};

}  // namespace
}  // namespace loupe::gguf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loupe::gguf {

const Quantisation* Dequantiser::find(std::string_view name) const {
    const auto found = std::ranges::find(quantisations, name, &Quantisation::name);
    return found == quantisations.end() ? nullptr : &*found;
}

void Dequantiser::dequantise(const Quantisation& type, std::int64_t block_bytes, std::span<const std::byte> blocks,
                             std::byte* values) const {
    Unpacked unpacked;
    // Adding this leaves every float as it is, a negative zero too.
    unpacked.minimums.fill(-0.0F);
    const auto* next = reinterpret_cast<const std::uint8_t*>(blocks.data());
    const int most_blocks = Unpacked::most_elements / type.block_elements;
    for (std::int64_t left = std::ssize(blocks) / block_bytes; left > 0; left -= most_blocks) {
        const int count = static_cast<int>(std::min<std::int64_t>(left, most_blocks));
        type.unpack(next, count, unpacked);
        expand(type, unpacked, count * type.block_elements, values);
        next += count * block_bytes;
        values += count * type.block_elements * sizeof(float);
    }
}

std::span<const Dequantiser* const> supported_dequantisers() {
    static const std::vector<const Dequantiser*> supported = LOUPE_SUPPORTED_TARGETS(dequantiser);
    return supported;
}

}  // namespace loupe::gguf
#endif
