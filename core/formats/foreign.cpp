#include "core/formats/foreign.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/formats/text.h"
#include "core/io/file.h"

namespace loupe {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view start;
    std::string_view name;
};

constexpr std::array compressed{
    Signature{"\x1f\x8b", "gzip"},
    Signature{"BZh", "bzip2"},
    Signature{"\xfd\x37zXZ", "xz"},
    Signature{"\x28\xb5\x2f\xfd", "Zstandard"},
};

constexpr std::array unsupported{
    Signature{"PK\x03\x04", "a zip archive (as .npz and PyTorch files are)"},
    Signature{"PK\x05\x06", "an empty zip archive"},
    Signature{"\x80\x02", "a Python pickle (as older PyTorch files are)"},
    Signature{"\x80\x03", "a Python pickle"},
    Signature{"\x80\x04", "a Python pickle"},
    Signature{"\x80\x05", "a Python pickle"},
    Signature{"GGUF", "a GGUF model"},
    Signature{"CDF\x01", "a netCDF-3 file"},
    Signature{"CDF\x02", "a netCDF-3 file"},
    Signature{"CDF\x05", "a netCDF-3 file"},
    Signature{"\x0e\x03\x13\x01", "an HDF4 file"},
    Signature{"MATLAB 5.0", "a MATLAB file older than version 7.3"},
    Signature{"PAR1", "a Parquet table"},
    Signature{"SIMPLE  =", "a FITS file"},
    Signature{"\x89PNG", "a PNG image"},
    Signature{"\xff\xd8\xff", "a JPEG image"},
    Signature{"II*\0"sv, "a TIFF image"},
    Signature{"MM\0*"sv, "a TIFF image"},
    Signature{"%PDF", "a PDF document"},
    Signature{"\x7f\x45LF", "a program"},
};

bool is_text(std::string_view start) {
    return std::ranges::none_of(start, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; });
}

/// In lower case, from the first visible character.
std::string normalised(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    return lower_case(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())));
}

}  // namespace

std::string describe_foreign_file(const File& file, const std::string& known_formats) {
    const std::string start = file.read_start(512);
    const std::string text = normalised(start);
    const std::string way_out =
        "; the formats that can be read are " + known_formats + "; for bare elements, give --dtype";
    if (start.empty()) return "the file is empty";
    if (text.starts_with("version https://git-lfs")) {
        return "this is a Git LFS pointer, not the file itself; fetch the file with `git lfs pull`";
    }
    if (text.starts_with("/annex/objects/")) {
        return "this is a git-annex pointer, not the file itself; fetch the file with `git annex get`";
    }
    if (text.starts_with("<!doctype html") || text.starts_with("<html")) {
        return "this is an HTML page, perhaps saved in place of a download; fetch the file itself";
    }
    for (const auto& [magic, name] : compressed) {
        if (start.starts_with(magic)) return "the file is compressed with " + std::string(name) + "; unpack it first";
    }
    for (const auto& [magic, name] : unsupported) {
        if (start.starts_with(magic)) return "this is " + std::string(name) + way_out;
    }
    if (start.find_first_not_of('\0') == std::string::npos) {
        return "the file starts with zeros, as an unfinished download does" + way_out;
    }
    if (!is_text(start))
        return (start.size() < 16 ? "the file is truncated, or not" : "this is not") +
               std::string(" a tensor file of a known kind") + way_out;
    if (text.starts_with("<?xml")) return "this is an XML document" + way_out;
    return (text.starts_with('{') || text.starts_with('[') ? "this is JSON text" : "this is plain text") + way_out;
}

}  // namespace loupe
