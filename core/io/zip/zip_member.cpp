#include "core/io/zip/zip_member.h"

#include <fmt/core.h>

namespace loupe {
namespace {

std::string zip_method_name(ZipMethod method) {
    switch (static_cast<int>(method)) {
        case 9: return "Deflate64";
        case 12: return "bzip2";
        case 14: return "LZMA";
        case 93: return "Zstandard";
        case 95: return "xz";
        case 98: return "PPMd";
        default: return fmt::format("method {}", static_cast<int>(method));
    }
}

}  // namespace

std::string ZipMember::obstacle() const {
    // Two bits of a deflate stream give at most 258 bytes.
    constexpr std::int64_t best_deflate_ratio = 1032;
    if (is_encrypted) return fmt::format("the zip member '{}' is encrypted; unpack it first", name);
    if (!is_stored() && method != ZipMethod::Deflated) {
        return fmt::format("the zip member '{}' is compressed with {}, which is not supported; unpack it first", name,
                           zip_method_name(method));
    }
    if (is_stored() ? size_bytes != packed_bytes : size_bytes / best_deflate_ratio > packed_bytes) {
        return fmt::format("the zip member '{}' is damaged: {} bytes cannot unpack to {}", name, packed_bytes,
                           size_bytes);
    }
    return "";
}

}  // namespace loupe
