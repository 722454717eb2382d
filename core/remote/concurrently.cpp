#include "core/remote/concurrently.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "core/jobs/current_stop.h"

namespace loupe::remote {

void concurrently(std::size_t count, const std::function<void(std::size_t)>& request) {
    constexpr std::size_t most_at_once = 12;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    const auto work = [&, stop = current_stop()] {
        const StopScope scope(stop);
        try {
            for (std::size_t number = next++; number < count && !has_failed; number = next++) request(number);
        } catch (...) {
            if (!has_failed.exchange(true)) failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> helpers;
        for (std::size_t helper = 1; helper < std::min(count, most_at_once); ++helper) helpers.emplace_back(work);
        work();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace loupe::remote
