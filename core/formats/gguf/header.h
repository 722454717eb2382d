#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/gguf/tensor_types.h"
#include "core/io/byte_reader.h"
#include "core/tensor/scalar.h"

namespace loupe::gguf {

constexpr std::string_view magic = "GGUF";
constexpr std::uint32_t string_type = 8;
constexpr std::uint32_t array_type = 9;

/// The dtype of a metadata value of this type; nothing for an array or an unknown type.
std::optional<DType> value_dtype(std::uint32_t type);

/// Walks over a header. Anything that does not fit the file or the limits throws BadFile.
class HeaderReader {
public:
    HeaderReader(const Bytes& file, std::endian order, std::int64_t offset_bytes);

    std::int64_t offset_bytes() const { return reader_.offset_bytes(); }

    template <class Number>
    Number number() {
        return reader_.number<Number>(order_);
    }
    /// Of things that follow, each of at least `least_bytes`.
    std::int64_t count(std::int64_t least_bytes, std::string_view things);
    /// Valid until the next call.
    std::string_view take(std::int64_t count_bytes) { return reader_.take(count_bytes); }
    std::string_view string() { return take(count(1, "bytes of text")); }
    std::string name();
    void skip_value(std::uint32_t type, int depth = 0);

    [[noreturn]] void refuse(const std::string& cause) const;

private:
    const Bytes* file_;
    std::endian order_;
    ByteReader reader_;
};

struct Key {
    /// As stored, which need not be UTF-8. The same holds for a tensor's.
    std::string name;
    std::uint32_t type = 0;
    platform::Extent value;
};

struct TensorInfo {
    std::string name;
    /// Fastest first.
    std::vector<std::uint64_t> dims;
    std::uint32_t type_id = 0;
    /// Null for an unknown id.
    const TensorType* type = nullptr;
    std::optional<Shape> shape;
    /// In the file. Under an unknown type, it reaches to the next tensor. It is empty if there is `damage`.
    platform::Extent data;
    std::string damage;
};

/// All of one file but the values of its tensors and keys.
struct Header {
    std::uint32_t version = 3;
    std::endian order = std::endian::little;
    std::int64_t alignment_bytes = 32;
    std::vector<Key> keys;
    std::vector<TensorInfo> tensors;

    static Header read(const Bytes& file);

    const Key* find_key(std::string_view name) const;
    /// Nothing unless the key is there, and is one integer.
    std::optional<std::int64_t> integer(const Bytes& file, std::string_view name) const;
    std::int64_t aligned(std::int64_t offset_bytes) const {
        return divide_up(offset_bytes, alignment_bytes) * alignment_bytes;
    }
};

/// One number of this dtype.
Scalar read_number(HeaderReader& reader, DType dtype);

}  // namespace loupe::gguf
