#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/npy/python_literal.h"
#include "core/source/byte_swap.h"
#include "core/tensor/dtype.h"

namespace loupe {

/// What one of NumPy's descriptions of a dtype, such as "<f4" or a list of fields, stands for.
struct Descr {
    /// Nothing for a type that cannot be read.
    std::optional<DType> dtype;
    /// That of `dtype`, or else as NumPy prints it: "object", "float96".
    std::string name;
    /// Why there is no dtype.
    std::string obstacle;
    /// Of a type string. A record's fields each have their own, so go by `swap`.
    std::endian byte_order = std::endian::native;
    /// Between the stored elements and memory.
    ByteSwap swap;
    /// As stored; nothing if that is unknown.
    std::optional<std::int64_t> item_bytes;
    /// Whether it is or holds Python objects, so that the array is a pickle.
    bool has_objects = false;
    /// For raw bytes, the types of ml_dtypes that NumPy saves this way, likeliest first.
    std::vector<DType> guesses;
    /// Of the fields that have one: the name and the title.
    std::vector<std::pair<std::string, std::string>> titles;

    static Descr parse(std::string_view text);
    /// A type string, a (type, shape) pair or a list of fields. Lists may stand for tuples, as they do in JSON.
    /// Fields without bytes are left out. Throws BadFile if it has none of these forms.
    static Descr from(const PythonLiteral& literal);

    /// A type string in this machine's byte order; nothing for a record, and for a dtype that NumPy lacks.
    static std::optional<std::string> text_of(DType dtype);
    /// As Python source, for records too: "'<f4'", "[('a', '|u1'), ('', '|V3')]". Fields come in their order in memory.
    static std::optional<std::string> literal_of(DType dtype);
};

}  // namespace loupe
