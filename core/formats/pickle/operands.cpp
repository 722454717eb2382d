#include "core/formats/pickle/operands.h"

#include <algorithm>

namespace loupe::pickle {

std::string decimal_digits(std::string bytes) {
    const bool is_negative = static_cast<signed char>(bytes.back()) < 0;
    for (unsigned carry = 1; char& byte : bytes) {
        if (!is_negative) break;
        carry += static_cast<unsigned char>(~byte);
        byte = static_cast<char>(carry);
        carry >>= 8;
    }
    std::string digits;
    do {
        unsigned rest = 0;
        for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
            rest = rest << 8 | static_cast<unsigned char>(*byte);
            *byte = static_cast<char>(rest / 10);
            rest %= 10;
        }
        digits += static_cast<char>('0' + rest);
    } while (bytes.find_first_not_of('\0') != std::string::npos);
    if (is_negative) digits += '-';
    return {digits.rbegin(), digits.rend()};
}

std::string present_module(std::string module) {
    if (module == "__builtin__") return "builtins";
    if (module == "copy_reg") return "copyreg";
    return module.starts_with("numpy.core.") ? module.insert(6, "_") : module;
}

std::int64_t line_bytes(ByteReader& reader) {
    const std::int64_t start = reader.offset_bytes();
    for (std::int64_t step = 32;; step = std::min<std::int64_t>(2 * step, 64 << 10)) {
        const std::int64_t passed = reader.offset_bytes() - start;
        const std::size_t end = reader.take(std::clamp<std::int64_t>(reader.remaining_bytes(), 1, step)).find('\n');
        if (end == std::string_view::npos) continue;
        reader.seek(start);
        return passed + static_cast<std::int64_t>(end);
    }
}

}  // namespace loupe::pickle
