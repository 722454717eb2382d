// One program for every target: LOUPE_FUZZ_TARGET names it. Without that, it lists them.

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "core/compute/parallel.h"
#include "tests/fuzz/seeds.h"

namespace {

const loupe::fuzz::Target* chosen_target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer looks these names up.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const char* const name = std::getenv("LOUPE_FUZZ_TARGET");
    for (const loupe::fuzz::Target& target : loupe::fuzz::targets()) {
        if (name == nullptr) fmt::print("{}\n", target.name);
        if (name != nullptr && target.name == name) chosen_target = &target;
    }
    if (chosen_target == nullptr) std::exit(name == nullptr ? 0 : 2);
    if (const char* const corpus = std::getenv("LOUPE_FUZZ_CORPUS")) loupe::fuzz::write_seeds(*chosen_target, corpus);
    // Coverage must follow from the input alone.
    loupe::set_thread_count(1);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen_target->run({reinterpret_cast<const char*>(data), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
