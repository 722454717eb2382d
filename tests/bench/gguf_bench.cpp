// Times the dequantising of each tensor of a file, for gguf_speed.py. A line is a name and its best times in seconds:
// into new memory and into used memory on all threads, and the same two on one.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>

#include "core/compute/parallel.h"
#include "core/formats/formats.h"

namespace {

double best_seconds(const std::function<void()>& action) {
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int round = 0; round < 5; ++round) {
        const auto start = std::chrono::steady_clock::now();
        action();
        best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

}  // namespace

int main(int argc, char** argv) {
    using namespace loupe;
    if (argc != 2) return 2;
    const InputPtr input = Input::open(argv[1], {});
    const auto container = format_of(*input).open(input);
    const auto time_tensor = [&](const Entry& entry) {
        const SourcePtr source = container->open(entry.name).storage;
        Tensor used = source->read_all();
        fmt::print("{}", entry.name);
        for (const int threads : {0, 1}) {
            set_thread_count(threads);
            fmt::print(" {} {}", best_seconds([&] { source->read_all(); }),
                       best_seconds([&] { source->read(Region::all(source->shape()), used.view()); }));
        }
        fmt::print("\n");
    };
    container->list("", time_tensor, {});
}
