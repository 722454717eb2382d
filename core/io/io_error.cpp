#include "core/io/io_error.h"

#include "core/io/platform_rules.h"

namespace loupe {
namespace {

std::string cause_of(std::error_code code) {
    if (code == std::errc::no_such_file_or_directory) return "no such file or folder";
    if (code == std::errc::no_space_on_device) return "the disk is full; free some space, or save elsewhere";
    if (code == std::errc::file_too_large) return "the file would exceed the file size limit";
    if (code == std::errc::read_only_file_system) return "the disk is read-only; save elsewhere";
    std::string text = code.message();
    if (text.size() > 1 && text[0] >= 'A' && text[0] <= 'Z' && text[1] >= 'a') text[0] += 'a' - 'A';
    return text;
}

}  // namespace

std::string path_text(const std::filesystem::path& path) {
    return platform::utf8_of(path);
}

std::filesystem::path path_from_text(std::string_view text) {
    return platform::path_of_utf8(text);
}

Error io_error(std::string_view name, std::string_view verb, std::error_code code) {
    const Error error(code == std::errc::no_such_file_or_directory ? ErrorKind::NotFound : ErrorKind::Io,
                      "cannot " + std::string(verb) + ": " + cause_of(code));
    return name.empty() ? error : error.about(name);
}

}  // namespace loupe
