#include "app/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/text.h"
#include "core/io/io_error.h"
#include "core/io/program.h"

namespace loupe::app {
namespace {

bool is_plain_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

void write_output(std::string_view text) {
    try {
        platform::write_to(platform::Stream::Output, text);
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::broken_pipe) throw OutputClosed{};
        throw io_error("", "write to the standard output", error.code());
    }
}

void write_diagnostic(std::string_view text) {
    try {
        platform::write_to(platform::Stream::Errors, text);
    } catch (const std::system_error&) {
        // There is nowhere left to say so.
    }
}

void tell(std::string_view message) {
    write_diagnostic("tensorloupe: " + printable(message) + "\n");
}

bool is_control(char32_t character) {
    const auto within = [character](char32_t first, char32_t last) { return character >= first && character <= last; };
    return character < 0x20 || within(0x7f, 0x9f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
}

std::string printable(std::string_view text) {
    if (is_plain_ascii(text)) return std::string(text);
    std::string result;
    while (!text.empty()) {
        const auto first_byte = static_cast<unsigned char>(text.front());
        const auto character = take_utf8(text);
        if (character && !is_control(*character)) {
            append_utf8(result, *character);
        } else if (character && *character >= 0x80) {
            result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(*character));
        } else {
            result += fmt::format("\\x{:02x}", first_byte);
        }
    }
    return result;
}

std::size_t columns_of(std::string_view text) {
    if (is_plain_ascii(text)) return text.size();
    // fmt knows which characters are wide, and shows it in how much it pads.
    const std::size_t room = text.size() + 1;
    return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

}  // namespace loupe::app
