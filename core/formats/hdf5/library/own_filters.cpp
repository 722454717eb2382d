#include "core/formats/hdf5/library/own_filters.h"

#include <algorithm>
#include <array>

#include "core/formats/hdf5/filters.h"
#include "core/formats/hdf5/library/calls.h"

namespace loupe::hdf5 {
namespace {

/// Replaces the buffer, and returns the length of what it holds, or 0 for a failure.
std::size_t run_own_filter(int id, unsigned flags, std::span<const unsigned> parameters, std::size_t length,
                           std::size_t* capacity, void** buffer) noexcept {
    try {
        const Filter filter{id, "", {parameters.begin(), parameters.end()}};
        const std::span from(static_cast<const std::byte*>(*buffer), length);
        const Buffer to = (flags & H5Z_FLAG_REVERSE) != 0 ? decode_filter(filter, from) : encode_filter(filter, from);
        void* const result = H5allocate_memory(to.size(), false);
        if (result == nullptr) return 0;
        std::ranges::copy(to, static_cast<std::byte*>(result));
        H5free_memory(std::exchange(*buffer, result));
        return *capacity = to.size();
    } catch (...) {
        report_cause(Error::from(std::current_exception()));
        return 0;
    }
}

/// The library does not tell a callback which filter it is.
template <std::size_t Index>
std::size_t own_filter_at(unsigned flags, std::size_t count, const unsigned parameters[], std::size_t length,
                          std::size_t* capacity, void** buffer) {
    return run_own_filter(own_third_party_filters()[Index], flags, {parameters, count}, length, capacity, buffer);
}

template <std::size_t... Index>
constexpr auto filter_callbacks(std::index_sequence<Index...> /*indices*/) {
    return std::array<H5Z_func_t, sizeof...(Index)>{own_filter_at<Index>...};
}

}  // namespace

void register_own_filters() {
    constexpr auto callbacks = filter_callbacks(std::make_index_sequence<16>());
    const std::span<const int> ids = own_third_party_filters();
    for (std::size_t index = 0; index < std::min(ids.size(), callbacks.size()); ++index) {
        // A program that runs the library in its own process may have brought the real one.
        if (H5Zfilter_avail(ids[index]) > 0) continue;
        const H5Z_class2_t filter{H5Z_CLASS_T_VERS, ids[index], 1,       1,
                                  "tensorloupe",    nullptr,    nullptr, callbacks[index]};
        H5Zregister(&filter);
    }
}

}  // namespace loupe::hdf5
