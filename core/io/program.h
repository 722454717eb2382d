#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// This process as a program: its arguments, its terminal and its end. A refusal is thrown as std::system_error.
namespace loupe::platform {

#ifdef _WIN32
constexpr std::string_view program_suffix = ".exe";
constexpr char path_list_separator = ';';
#else
constexpr std::string_view program_suffix;
constexpr char path_list_separator = ':';
#endif

/// With links resolved, so that a link in some `bin` folder finds the real siblings. Nothing if the system won't tell.
std::optional<std::filesystem::path> own_program();

/// Takes those of `main`, and gives them in UTF-8. They last as long as the process.
std::span<char*> utf8_arguments(int count, char** arguments);
/// In UTF-8.
std::optional<std::string> environment_variable(const char* name);

/// From now on a write to a closed pipe, or past the file size limit, fails instead of ending the process.
void survive_failed_writes();

/// From now on the standard input is not translated, as Windows would do with line ends and Ctrl+Z.
void read_input_as_bytes();

enum class Stream : std::uint8_t { Output, Errors };
/// Whether it is a terminal, which takes ANSI escapes.
bool is_terminal(Stream stream);
/// Writes at once. A file or a pipe gets these very bytes, and a terminal shows them as UTF-8.
void write_to(Stream stream, std::string_view text);

/// From now on Ctrl+C, a request to end and a closed terminal are only noted. A second Ctrl+C ends the process.
void note_interrupts();
/// The number of the signal that was noted, or 0.
int noted_interrupt();
/// Ends as that signal would have, which tells a shell to stop its script too.
[[noreturn]] void end_by_interrupt(int signal);

/// Another program takes this one's place: it has its streams, and gives its exit status. `arguments` are in UTF-8, and
/// lack the program's name.
[[noreturn]] void become(const std::filesystem::path& program, std::span<char* const> arguments);

}  // namespace loupe::platform
