#pragma once

// The instruction sets that Highway compiles for, and the choice between them. Include this before Highway.
//
// Only Highway's headers are used, so HWY_DYNAMIC_DISPATCH is not available: its shared library calibrates a timer
// for several milliseconds whenever it is loaded, which every command would pay for.

// Highway's assertions call into that library.
#define HWY_IS_DEBUG_BUILD 0

#if defined(__x86_64__) && defined(__clang_analyzer__)
// One vector target is enough for the linter.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#elif defined(__x86_64__)
// These loops wait for memory, so AVX-512 would only add to the build.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

#include <cstdlib>
#include <string_view>
#include <vector>

/// Pointers to each version of `name`, from HWY_NAMESPACE, that this processor can run. The best comes first.
#define LOUPE_SUPPORTED_TARGETS(name) \
    ::loupe::supported_targets(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSSE3(name), HWY_CHOOSE_AVX2(name))

namespace loupe {

/// A version that was not compiled is null. TENSORLOUPE_VECTORS=ssse3 or baseline leaves out the better ones.
template <class Pointer>
std::vector<Pointer> supported_targets(Pointer baseline, [[maybe_unused]] decltype(baseline) ssse3,
                                       [[maybe_unused]] decltype(baseline) avx2) {
    std::vector<Pointer> supported;
#ifdef __x86_64__
    const char* const chosen = std::getenv("TENSORLOUPE_VECTORS");
    const std::string_view best = chosen != nullptr ? chosen : "";
    if (best == "ssse3" || best == "baseline") avx2 = nullptr;
    if (best == "baseline") ssse3 = nullptr;
    // Highway's AVX2 takes these extensions for granted, and F16C, which came before all of them.
    if (avx2 != nullptr && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
        supported.push_back(avx2);
    }
    if (ssse3 != nullptr && __builtin_cpu_supports("ssse3")) supported.push_back(ssse3);
#endif
    supported.push_back(baseline);
    return supported;
}

}  // namespace loupe
