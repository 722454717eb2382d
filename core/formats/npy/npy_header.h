#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/formats/npy/descr.h"
#include "core/io/bytes.h"
#include "core/tensor/shape.h"

namespace loupe {

/// What precedes the elements in a .npy file.
struct NpyHeader {
    static constexpr std::string_view magic = "\x93NUMPY";
    /// What NumPy writes for all but records.
    static constexpr std::int64_t usual_bytes = 128;

    int version = 1;
    Descr descr;
    bool fortran_order = false;
    Shape shape;
    /// From the magic on.
    std::int64_t data_offset_bytes = 0;

    /// Gives up to that many bytes from the magic on.
    using StartReader = std::function<std::string(std::int64_t limit_bytes)>;

    /// Throws BadFile for a truncated or damaged header, and NotImplemented for a later version.
    /// Its own errors start with `subject`.
    static NpyHeader read(const std::string& subject, const StartReader& read_start);
    static NpyHeader read(const Bytes& bytes);

    /// With the elements, up to INT64_MAX; nothing if their size is unknown, as that of a pickle is.
    std::optional<std::int64_t> total_bytes() const;

    /// The bytes that NumPy would put before row-major elements. It must have the dtype.
    static std::string encode(const Shape& shape, DType dtype);
};

}  // namespace loupe
