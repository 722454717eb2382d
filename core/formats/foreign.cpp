#include "core/formats/foreign.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/formats/text.h"
#include "core/formats/text_table/encoding.h"
#include "core/io/byte_reader.h"
#include "core/io/file.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t foreign_start_bytes = 4096;

struct Signature {
    std::string_view magic;
    std::string_view name;
    std::string_view way_out = "which cannot be read";
    std::size_t offset_bytes = 0;
};

constexpr std::string_view unpack_it = "so unpack it first";
constexpr std::string_view convert_netcdf = "but only netCDF-4 can be read; convert it with `nccopy -k nc4 OLD NEW`";
constexpr std::string_view resave_mat = "which cannot be read; save it again with `save(..., '-v7.3')`";
constexpr std::string_view save_as_csv = "which cannot be read; save it as CSV";

constexpr std::array binary_signatures{
    Signature{"\x1f\x8b", "compressed with gzip", unpack_it},
    Signature{"BZh", "compressed with bzip2", unpack_it},
    Signature{"\xfd\x37zXZ", "compressed with xz", unpack_it},
    Signature{"\x28\xb5\x2f\xfd", "compressed with Zstandard", unpack_it},
    Signature{"\x04\x22\x4d\x18", "compressed with LZ4", unpack_it},
    Signature{"7z\xbc\xaf", "a 7-Zip archive", unpack_it},
    Signature{"Rar!\x1a", "a RAR archive", unpack_it},
    Signature{"ustar", "a tar archive", unpack_it, 257},
    Signature{"PK\x05\x06", "an empty zip archive", "with nothing to read"},
    Signature{"\x80\x02", "a Python pickle", "but no PyTorch file"},
    Signature{"\x80\x03", "a Python pickle", "but no PyTorch file"},
    Signature{"\x80\x04", "a Python pickle", "but no PyTorch file"},
    Signature{"\x80\x05", "a Python pickle", "but no PyTorch file"},
    Signature{"lmgg", "a GGML model from before GGUF"},
    Signature{"tjgg", "a GGML model from before GGUF"},
    Signature{"TFL3", "a TensorFlow Lite model", "which cannot be read; convert it to ONNX", 4},
    Signature{"CDF\x01", "a classic netCDF (netCDF-3) file", convert_netcdf},
    Signature{"CDF\x02", "a classic netCDF (netCDF-3) file", convert_netcdf},
    Signature{"CDF\x05", "a classic netCDF (CDF-5) file", convert_netcdf},
    Signature{"\x0e\x03\x13\x01", "an HDF4 file", "which cannot be read; convert it with `h4toh5`"},
    Signature{"MATLAB 5.0", "a MATLAB MAT-file older than version 7.3", resave_mat},
    Signature{"MATLAB 7.3", "the start of a MATLAB 7.3 MAT-file", "but the rest is missing or damaged"},
    Signature{"PAR1", "a Parquet table", save_as_csv},
    Signature{"ARROW1", "an Arrow or Feather table", save_as_csv},
    Signature{"SQLite format 3", "an SQLite database", save_as_csv},
    Signature{"\xd0\xcf\x11\xe0", "an Excel or other Office file", save_as_csv},
    Signature{"\xff\xfe\0\0"sv, "text in UTF-32", "which cannot be read; save it as UTF-8"},
    Signature{"\0\0\xfe\xff"sv, "text in UTF-32", "which cannot be read; save it as UTF-8"},
    Signature{"GRIB", "a GRIB file"},
    Signature{"DICM", "a DICOM image", "which cannot be read", 128},
    Signature{"n+1\0"sv, "a NIfTI image", "which cannot be read", 344},
    Signature{"\x89PNG", "a PNG image"},
    Signature{"\xff\xd8\xff", "a JPEG image"},
    Signature{"GIF8", "a GIF image"},
    Signature{"II*\0"sv, "a TIFF image"},
    Signature{"MM\0*"sv, "a TIFF image"},
    Signature{"RIFF", "a WAV, AVI or WebP file"},
    Signature{"\x7f\x45LF", "a program"},
};

/// It has no signature, but each matrix starts with its type, its sizes, a flag and its name.
bool is_mat_version_4(std::string_view start) {
    if (start.size() < 22) return false;
    const auto word = [&](std::size_t index) { return load_number<std::uint32_t>(&start[4 * index]); };
    const bool has_name = word(4) >= 2 && word(4) <= 64 && start.find('\0', 20) == 19 + word(4);
    return word(0) <= 52 && word(0) % 10 <= 2 && word(3) <= 1 && has_name && lower_case(start.substr(20, 1)) >= "a" &&
           is_text(start.substr(20, word(4) - 1));
}

std::string name_zip(const File& file) {
    const std::int64_t tail_bytes = std::min<std::int64_t>(file.size_bytes(), 1 << 17);
    const std::string tail = file.read_text({file.size_bytes() - tail_bytes, tail_bytes});
    if (tail.find("PK\x05\x06") == std::string::npos)
        return "this is a truncated zip archive (as .npz and PyTorch files are), perhaps an unfinished download";
    if (tail.find("xl/workbook") != std::string::npos) return fmt::format("this is an Excel workbook, {}", save_as_csv);
    return "this is a zip archive, but no .npz file, PyTorch file or Zarr store; unpack it first";
}

std::optional<std::string> name_binary(const File& file, std::string_view start) {
    if (start.starts_with("PK\x03\x04")) return name_zip(file);
    for (const auto& [magic, name, way_out, offset_bytes] : binary_signatures) {
        if (start.substr(std::min(offset_bytes, start.size())).starts_with(magic))
            return fmt::format("this is {}, {}", name, way_out);
    }
    if (is_mat_version_4(start)) return fmt::format("this is a MATLAB MAT-file of version 4, {}", resave_mat);
    return std::nullopt;
}

/// What follows the first of `openings` that the text has, in quotes after a colon; empty if it has none.
std::string quoted_part(std::string_view text, std::initializer_list<std::string_view> openings, char end) {
    const std::string lower = lower_case(text);
    for (const std::string_view opening : openings) {
        const std::size_t at = lower.find(opening);
        if (at == lower.npos) continue;
        std::string_view rest = text.substr(at + opening.size());
        rest.remove_prefix(std::min(rest.find_first_not_of(": \t\r\n"), rest.size()));
        if (end == '"' && !rest.starts_with('"')) continue;
        rest.remove_prefix(end == '"' ? 1 : 0);
        return fmt::format(" that says '{}'", abbreviated(trimmed(rest.substr(0, rest.find(end))), 200));
    }
    return "";
}

bool starts_as_json(std::string_view text) {
    const std::string_view inside = trimmed(text.substr(1));
    if (inside.empty() || (text.front() != '{' && text.front() != '[')) return false;
    return (text.front() == '{' ? "\"}"sv : "[]{\"-0123456789"sv).find(inside.front()) != std::string_view::npos;
}

bool is_refusal_line(std::string_view lower) {
    constexpr std::array phrases{"not found",         "access denied",    "unauthorized",
                                 "forbidden",         "invalid username", "is restricted",
                                 "too many requests", "bad gateway",      "service unavailable"};
    return lower.size() < 400 && lower.find('\n') == lower.npos &&
           std::ranges::any_of(phrases, [&](const char* phrase) { return lower.find(phrase) != lower.npos; });
}

std::optional<std::string> name_text(std::string_view text) {
    constexpr std::string_view in_place = ", perhaps saved in place of a download; fetch the file itself";
    const std::string lower = lower_case(text);
    const auto has = [&](std::string_view part) { return lower.find(part) != lower.npos; };
    if (lower.empty()) return std::nullopt;
    if (lower.starts_with("version https://git-lfs"))
        return "this is a Git LFS pointer, not the file itself; fetch the file with `git lfs pull`";
    if (lower.starts_with("/annex/objects/") || (has(".git/annex/objects/") && !has("\n")))
        return "this is a git-annex pointer, not the file itself; fetch the file with `git annex get`";
    if (lower.starts_with("outs:") && has("md5:"))
        return "this is a DVC pointer, not the file itself; fetch the file with `dvc pull`";
    if (lower.starts_with('<') &&
        (has("<!doctype html") || has("<html") || has("<head>") || has("<body") || has("</h1>")))
        return fmt::format("this is an HTML page{}{}", quoted_part(text, {"<title>", "<h1>"}, '<'), in_place);
    if (lower.starts_with('<') && has("<error>"))
        return fmt::format("this is an XML error page{}{}", quoted_part(text, {"<message>", "<code>"}, '<'), in_place);
    if (lower.starts_with("<?xml") || (lower.starts_with('<') && has("</")))
        return "this is an XML document, which cannot be read";
    if (lower.starts_with("simple  =")) return "this is a FITS file, which cannot be read";
    if (lower.starts_with("%%matrixmarket matrix"))
        return "this is a Matrix Market file, which cannot be read; convert it with SciPy's `mmread` and `save_npz`";
    if (starts_as_json(text)) {
        const std::string said = quoted_part(text, {"\"error\"", "\"message\"", "\"detail\""}, '"');
        if (!said.empty() && text.size() < 2048) return fmt::format("this is a JSON error message{}{}", said, in_place);
        return "this is JSON, but neither a Vertex AI Tensor, a prediction that holds one, nor the index of a sharded "
               "model";
    }
    if (is_refusal_line(lower))
        return fmt::format("this is an error message that says '{}'{}", abbreviated(text, 200), in_place);
    return std::nullopt;
}

std::string text_start(const File& file) {
    return text_table::narrow_text(bytes_in_memory(file.read_start(foreign_start_bytes), file.name()))
        ->read_start(foreign_start_bytes);
}

}  // namespace

std::optional<std::string> name_unfinished_download(const File& file) {
    constexpr std::array endings{".crdownload", ".part", ".partial", ".incomplete", ".download", ".opdownload"};
    const std::string ending = lower_case(path_text(file.path().extension()));
    if (std::ranges::find(endings, ending) == endings.end()) return std::nullopt;
    return fmt::format("this is an unfinished download, as {} shows; let it finish, or fetch the file again", ending);
}

std::optional<std::string> name_foreign_file(const File& file) {
    const std::string start = file.read_start(foreign_start_bytes);
    if (start.starts_with("%PDF-")) return "this is a PDF document, which cannot be read";
    // A table's header may well start with the letters of a signature.
    std::optional<std::string> name = is_text(start) ? std::nullopt : name_binary(file, start);
    if (const std::string text = text_start(file); !name && is_text(text)) name = name_text(trimmed(text));
    const auto unfinished = name_unfinished_download(file);
    return unfinished ? unfinished : name;
}

std::string describe_foreign_file(const File& file, const std::string& known_formats) {
    if (auto name = name_foreign_file(file)) return *std::move(name);
    constexpr std::string_view as_raw = "to read bare elements, give --dtype, and perhaps --shape and --offset";
    const std::string start = file.read_start(512);
    if (start.empty()) return "the file is empty";
    if (start.find_first_not_of('\0') == std::string::npos)
        return fmt::format("the file starts with zeros, as an unfinished download does; {}", as_raw);
    if (const std::string text = text_start(file); is_text(text)) {
        const std::string_view shown = trimmed(text);
        return fmt::format(
            "this is plain text that starts with '{}', and no table of numbers; a table of words is read "
            "if its name ends in .csv or .tsv; {}",
            abbreviated(shown.substr(0, shown.find_first_of("\r\n")), 60), as_raw);
    }
    const std::int64_t tail_bytes = std::min<std::int64_t>(file.size_bytes(), 4096);
    if (file.read_text({file.size_bytes() - tail_bytes, tail_bytes}).find_first_not_of('\0') == std::string::npos)
        return fmt::format("the file is of no known kind, and ends in zeros, as an unfinished download does; {}",
                           as_raw);
    return fmt::format("{} a tensor file of a known kind ({}); {}",
                       start.size() < 16 ? "the file is truncated, or not" : "this is not", known_formats, as_raw);
}

}  // namespace loupe
