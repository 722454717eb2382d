#pragma once

#include <bit>
#include <string_view>

#include "core/io/byte_reader.h"
#include "core/io/codecs/compression.h"

namespace loupe::codecs {

/// Takes bytes off the front of `rest`, which is `name` data.
inline InBytes take_bytes(InBytes& rest, std::size_t count, std::string_view name) {
    if (count > rest.size()) throw_damaged_data(name);
    const InBytes taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
}

template <class Number>
Number take_number(InBytes& rest, std::endian order, std::string_view name) {
    return load_number<Number>(take_bytes(rest, sizeof(Number), name).data(), order);
}

inline void put_bytes(Buffer& buffer, InBytes bytes) {
    const std::size_t start = buffer.size();
    buffer.resize(start + bytes.size());
    std::ranges::copy(bytes, buffer.data() + start);
}

template <class Number>
void put_number(Buffer& buffer, Number value, std::endian order) {
    std::string bytes;
    append_number(bytes, value, order);
    put_bytes(buffer, std::as_bytes(std::span(bytes)));
}

}  // namespace loupe::codecs
