#include "core/io/windows_calls.h"
// It needs windows.h first.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "core/io/program.h"

namespace loupe::platform {
namespace {

constexpr DWORD longest_path_units = 32768;

std::atomic<int> noted_signal = 0;

/// Runs on a thread of its own.
BOOL WINAPI note_console_event(DWORD event) {
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) return noted_signal.exchange(SIGINT) == 0;
    noted_signal = SIGTERM;
    // The console is closing. Windows ends the process once this returns, and else allows it a few seconds to clean up.
    ::Sleep(INFINITE);
    return TRUE;
}

HANDLE handle_of(Stream stream) {
    return ::GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

/// In UTF-16, since the console's code page is not ours to change.
void write_to_console(HANDLE console, std::string_view text) {
    constexpr std::size_t piece_units = 8192;
    const std::wstring whole = to_utf16(text);
    for (std::wstring_view rest = whole; !rest.empty();) {
        std::size_t size = std::min(rest.size(), piece_units);
        if (size < rest.size() && IS_LOW_SURROGATE(rest[size])) --size;
        DWORD written = 0;
        require(::WriteConsoleW(console, rest.data(), static_cast<DWORD>(size), &written, nullptr));
        rest.remove_prefix(written);
    }
}

/// A program with windows has no console. Staying on its parent's would end it when that one is closed.
void write_to_console_of_parent(std::string_view text) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (::AttachConsole(ATTACH_PARENT_PROCESS) == FALSE) return;
    const std::shared_ptr<void> visit(nullptr, [](void*) { ::FreeConsole(); });
    const OwnedHandle console = OwnedHandle::checked(
        ::CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, share_everything, nullptr, OPEN_EXISTING, 0, nullptr));
    write_to_console(console.get(), text);
}

}  // namespace

std::wstring quoted_argument(std::wstring_view text) {
    std::wstring quoted = L"\"";
    // Backslashes count double only where a quote follows them.
    std::size_t backslashes = 0;
    for (const wchar_t c : text) {
        if (c == L'"') quoted.append(backslashes + 1, L'\\');
        backslashes = c == L'\\' ? backslashes + 1 : 0;
        quoted += c;
    }
    return quoted.append(backslashes, L'\\') + L'"';
}

TiedProcess start_tied(const std::filesystem::path& program, const std::wstring& arguments, DWORD creation_flags,
                       DWORD job_flags, STARTUPINFOW& startup) {
    TiedProcess tied{OwnedHandle::checked(::CreateJobObjectW(nullptr, nullptr))};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | job_flags;
    require(::SetInformationJobObject(tied.job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));

    // The program would see the long form as its own path, which not every library can build on.
    const std::wstring name = program.native().size() < MAX_PATH ? program.native() : system_path(program);
    std::wstring command = quoted_argument(program.native()) + arguments;
    PROCESS_INFORMATION started{};
    require(::CreateProcessW(name.c_str(), command.data(), nullptr, nullptr, TRUE, creation_flags | CREATE_SUSPENDED,
                             nullptr, nullptr, &startup, &started));
    tied.process = OwnedHandle(started.hProcess);
    const OwnedHandle thread(started.hThread);
    // A sandbox may refuse this. The program is of use all the same.
    ::AssignProcessToJobObject(tied.job.get(), tied.process.get());
    ::ResumeThread(thread.get());
    return tied;
}

std::optional<std::filesystem::path> own_program() {
    std::wstring name(longest_path_units, L'\0');
    name.resize(::GetModuleFileNameW(nullptr, name.data(), longest_path_units));
    if (name.empty()) return std::nullopt;
    std::error_code unknown;
    const std::filesystem::path real = std::filesystem::canonical(name, unknown);
    return unknown ? std::filesystem::path(name) : real;
}

std::span<char*> utf8_arguments(int /*count*/, char** /*arguments*/) {
    // Those of `main` are in a code page, which may lack their characters.
    static std::vector<std::string> texts = [] {
        int count = 0;
        wchar_t** const wide = ::CommandLineToArgvW(::GetCommandLineW(), &count);
        require(wide != nullptr);
        std::vector<std::string> all;
        for (int i = 0; i < count; ++i) all.push_back(to_utf8(wide[i]));
        ::LocalFree(wide);
        return all;
    }();
    static std::vector<char*> pointers = [] {
        std::vector<char*> all;
        for (std::string& text : texts) all.push_back(text.data());
        all.push_back(nullptr);
        return all;
    }();
    return {pointers.data(), texts.size()};
}

std::optional<std::string> environment_variable(const char* name) {
    const std::wstring wide_name = to_utf16(name);
    std::wstring value(::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
    if (value.empty()) return std::nullopt;
    value.resize(::GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size())));
    return to_utf8(value);
}

void survive_failed_writes() {}

void read_input_as_bytes() {
    static_cast<void>(::_setmode(::_fileno(stdin), _O_BINARY));
}

bool is_terminal(Stream stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(handle_of(stream), &mode) != FALSE &&
           ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

void write_to(Stream stream, std::string_view text) {
    const HANDLE file = handle_of(stream);
    if (DWORD mode = 0; ::GetConsoleMode(file, &mode) != FALSE) return write_to_console(file, text);
    while (!text.empty()) {
        const auto size = static_cast<DWORD>(std::min(text.size(), longest_transfer_bytes));
        DWORD written = 0;
        const DWORD cause = cause_unless(::WriteFile(file, text.data(), size, &written, nullptr));
        if (cause == ERROR_INVALID_HANDLE) return write_to_console_of_parent(text);
        if (cause != ERROR_SUCCESS) throw_windows_error(cause);
        text.remove_prefix(written);
    }
}

void note_interrupts() {
    static std::once_flag once;
    std::call_once(once, [] { ::SetConsoleCtrlHandler(note_console_event, TRUE); });
}

int noted_interrupt() {
    return noted_signal;
}

void end_by_interrupt(int /*signal*/) {
    ::ExitProcess(CONTROL_C_EXIT);
}

void become(const std::filesystem::path& program, std::span<char* const> arguments) {
    std::wstring rest;
    for (const char* const argument : arguments) rest += L' ' + quoted_argument(to_utf16(argument));
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = ::GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = handle_of(Stream::Output);
    startup.hStdError = handle_of(Stream::Errors);
    // Windows cannot replace a process, so this one waits. What the other starts, such as a browser, outlives both.
    const TiedProcess other = start_tied(program, rest, 0, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, startup);
    ::WaitForSingleObject(other.process.get(), INFINITE);
    DWORD status = 1;
    ::GetExitCodeProcess(other.process.get(), &status);
    ::ExitProcess(status);
}

}  // namespace loupe::platform
