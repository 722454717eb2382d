#include "core/formats/hdf5/helper/protocol.h"

#include <cstring>

#include "core/formats/hdf5/names.h"
#include "core/tensor/utf8.h"

namespace loupe::hdf5 {

void Packer::put_raw(std::span<const std::byte> raw) {
    if (raw.empty()) return;
    const std::size_t start = bytes.size();
    bytes.resize(start + raw.size());
    std::memcpy(&bytes[start], raw.data(), raw.size());
}

void Packer::put_number(std::int64_t number) {
    put_raw(std::as_bytes(std::span(&number, 1)));
}

void Packer::put(std::span<const std::byte> raw) {
    put_number(std::ssize(raw));
    put_raw(raw);
}

void Packer::put(const Error& error) {
    put(error.kind());
    put(std::string(error.what()));
}

std::int64_t Unpacker::take_number() {
    std::int64_t number = 0;
    std::memcpy(&number, take_raw(sizeof number).data(), sizeof number);
    return number;
}

std::span<const std::byte> Unpacker::take_raw(std::int64_t size_bytes) {
    if (size_bytes < 0 || size_bytes > std::ssize(rest_)) throw_senseless();
    const auto taken = rest_.first(static_cast<std::size_t>(size_bytes));
    rest_ = rest_.subspan(taken.size());
    return taken;
}

Error Unpacker::take_error() {
    const auto claimed = take<ErrorKind>();
    ErrorKind kind = ErrorKind::BadFile;
    for (const ErrorKind possible : {ErrorKind::InvalidArgument, ErrorKind::NotImplemented, ErrorKind::NotFound,
                                     ErrorKind::Io, ErrorKind::OutOfMemory}) {
        if (claimed == possible) kind = possible;
    }
    return {kind, take<std::string>()};
}

void Unpacker::get(Buffer& bytes) {
    const auto taken = take_bytes();
    bytes.assign(taken.begin(), taken.end());
}

void Unpacker::get(std::string& text) {
    const auto taken = take_bytes();
    text.assign(reinterpret_cast<const char*>(taken.data()), taken.size());
    if (!is_utf8(text)) text = escaped(text);
}

void Unpacker::get(std::optional<Error>& error) {
    if (take<bool>()) error = take_error();
}

void throw_senseless() {
    throw Error(ErrorKind::BadFile, "it is damaged: what the HDF5 library says of it makes no sense");
}

}  // namespace loupe::hdf5
