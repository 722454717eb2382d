// One program for every target: LOUPE_FUZZ_TARGET names it. Without that, it lists them.

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <string>

#include "core/compute/parallel.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/seeds.h"

// NOLINTNEXTLINE(readability-identifier-naming): it is libFuzzer's.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most_size);

namespace {

const loupe::fuzz::Target* chosen_target = nullptr;
loupe::fuzz::MutationTools mutation_tools;

std::string change_blindly(std::string bytes) {
    const std::size_t old_size = bytes.size();
    bytes.resize(old_size + old_size / 4 + 32);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), old_size, bytes.size()));
    return bytes;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer looks these names up.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const char* const name = std::getenv("LOUPE_FUZZ_TARGET");
    for (const loupe::fuzz::Target& target : loupe::fuzz::targets()) {
        if (name == nullptr) fmt::print("{}\n", target.name);
        if (name != nullptr && target.name == name) chosen_target = &target;
    }
    if (chosen_target == nullptr) std::exit(name == nullptr ? 0 : 2);
    mutation_tools = {chosen_target->name, {}, change_blindly};
    if (const char* const corpus = std::getenv("LOUPE_FUZZ_CORPUS")) {
        loupe::fuzz::write_seeds(*chosen_target, corpus);
        std::ifstream dictionary(std::string(corpus) + ".dict");
        for (std::string word; dictionary >> std::quoted(word);) mutation_tools.words.push_back(word);
    }
    // Coverage must follow from the input alone.
    loupe::set_thread_count(1);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen_target->run({reinterpret_cast<const char*>(data), size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most_size,
                                               unsigned seed) {
    char* const bytes = reinterpret_cast<char*>(data);
    return loupe::fuzz::mutated({bytes, size}, seed, mutation_tools).copy(bytes, most_size);
}
// NOLINTEND(readability-identifier-naming)
