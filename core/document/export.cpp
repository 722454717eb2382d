#include "core/document/export.h"

#include "core/formats/npy/npy_header.h"
#include "core/io/io_error.h"
#include "core/io/replacement.h"
#include "core/source/write_elements.h"

namespace loupe {
namespace {

void check_extension(const std::filesystem::path& target) {
    std::string extension = path_text(target.extension());
    for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (extension == ".npy") return;
    throw Error(ErrorKind::NotImplemented,
                path_text(target) + ": only .npy files can be exported; end the name in .npy");
}

/// The dtype itself, or one of NumPy's that holds all its values.
DType stored_as(DType dtype) {
    if (Descr::text_of(dtype)) return dtype;
    if (dtype.small_float_format()) return DType::Float32;
    if (dtype.is_integer()) return dtype.kind() == DType::Kind::Signed ? DType::Int8 : DType::UInt8;
    throw Error(ErrorKind::NotImplemented, dtype.name() + " cannot be exported");
}

}  // namespace

std::string export_tensor(const Source& source, const std::filesystem::path& target, Progress& progress,
                          Device device) {
    check_extension(target);
    const DType stored = stored_as(source.dtype());
    const std::int64_t data_bytes = checked_multiply(source.shape().num_elements(), stored.item_bytes());
    const std::string header = NpyHeader::encode(source.shape(), stored);

    Replacement file(target);
    file.require_space(checked_add(data_bytes, std::ssize(header)));
    progress.expect(data_bytes);
    file.write(0, std::as_bytes(std::span(header)));
    write_elements(source, device, stored, DirectWriter(file.temporary_path()), std::ssize(header), progress);
    file.sync();
    throw_if_stopped(progress.stop());
    file.commit();
    if (stored == source.dtype()) return "";
    return "NumPy has no " + source.dtype().name() + ", so the values were widened to " + stored.name();
}

}  // namespace loupe
