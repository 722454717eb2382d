#pragma once

#include <charconv>
#include <type_traits>

#ifdef _LIBCPP_VERSION
#include <fast_float/fast_float.h>
#endif

namespace loupe {

/// std::from_chars, which libc++ has for floats only since version 20, and macOS since 26.
template <class Number>
std::from_chars_result number_from_chars(const char* first, const char* last, Number& number) {
#ifdef _LIBCPP_VERSION
    if constexpr (std::is_floating_point_v<Number>) {
        const auto result = fast_float::from_chars(first, last, number);
        return {result.ptr, result.ec};
    } else {
        return std::from_chars(first, last, number);
    }
#else
    return std::from_chars(first, last, number);
#endif
}

}  // namespace loupe
