#include <algorithm>
#include <array>
#include <climits>

#include "core/io/platform_rules.h"
#include "core/io/windows_calls.h"

namespace loupe::platform {
namespace {

/// With any extension, too.
bool is_device_name(std::string_view name) {
    std::string stem(name.substr(0, name.find('.')));
    stem.erase(stem.find_last_not_of(' ') + 1);
    for (char& c : stem) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    constexpr std::array<std::string_view, 6> devices{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    const bool is_port = stem.size() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT"));
    return (is_port && stem[3] >= '1' && stem[3] <= '9') || std::ranges::find(devices, stem) != devices.end();
}

bool is_plain_name(std::string_view name) {
    const auto is_forbidden = [](char c) {
        return static_cast<unsigned char>(c) < ' ' || std::string_view(R"(<>:"\|?*)").find(c) != std::string_view::npos;
    };
    return !name.ends_with('.') && !name.ends_with(' ') && std::ranges::none_of(name, is_forbidden) &&
           !is_device_name(name);
}

int length_of(std::size_t size) {
    if (size > INT_MAX / 3) throw_windows_error(ERROR_NOT_ENOUGH_MEMORY);
    return static_cast<int>(size);
}

}  // namespace

std::wstring to_utf16(std::string_view text) {
    const int length = length_of(text.size());
    std::wstring wide(text.size(), L'\0');
    wide.resize(static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), length, wide.data(), length)));
    return wide;
}

std::string to_utf8(std::wstring_view text) {
    const int length = length_of(text.size());
    std::string bytes(3 * text.size(), '\0');
    bytes.resize(static_cast<std::size_t>(
        ::WideCharToMultiByte(CP_UTF8, 0, text.data(), length, bytes.data(), 3 * length, nullptr, nullptr)));
    return bytes;
}

std::wstring system_path(const std::filesystem::path& path) {
    const std::wstring& given = path.native();
    if (given.empty() || given.starts_with(LR"(\\?\)")) return given;
    // The prefix turns off what this does: it resolves "." and "..", and turns slashes round.
    std::wstring full(given.size() + MAX_PATH, L'\0');
    for (std::size_t room = 0; full.size() >= room;) {
        room = full.size();
        full.resize(::GetFullPathNameW(given.c_str(), static_cast<DWORD>(room), full.data(), nullptr));
        if (full.empty()) return given;
    }
    if (full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
    return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::string utf8_of(const std::filesystem::path& path) {
    return to_utf8(path.native());
}

std::filesystem::path path_of_utf8(std::string_view text) {
    return to_utf16(text);
}

bool has_plain_names(std::string_view key) {
    while (true) {
        const std::size_t slash = key.find('/');
        if (!is_plain_name(key.substr(0, slash))) return false;
        if (slash == std::string_view::npos) return true;
        key.remove_prefix(slash + 1);
    }
}

}  // namespace loupe::platform
