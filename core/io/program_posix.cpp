#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/io/posix_calls.h"
#include "core/io/program.h"

namespace loupe::platform {
namespace {

std::atomic<int> noted_signal = 0;

void note_signal(int signal) {
    noted_signal = signal;
    if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
}

}  // namespace

std::optional<std::filesystem::path> own_program() {
    std::error_code unknown;
#ifdef __APPLE__
    std::uint32_t size = 0;
    ::_NSGetExecutablePath(nullptr, &size);
    std::string started_as(size, '\0');
    ::_NSGetExecutablePath(started_as.data(), &size);
    const std::filesystem::path path = std::filesystem::canonical(started_as.c_str(), unknown);
#else
    const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", unknown);
#endif
    return unknown ? std::nullopt : std::optional(path);
}

std::span<char*> utf8_arguments(int count, char** arguments) {
    return {arguments, static_cast<std::size_t>(count)};
}

std::optional<std::string> environment_variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void survive_failed_writes() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void read_input_as_bytes() {}

bool is_terminal(Stream stream) {
    return ::isatty(stream == Stream::Output ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

void write_to(Stream stream, std::string_view text) {
    std::FILE* const file = stream == Stream::Output ? stdout : stderr;
    if (text.empty()) return;
    if (std::fwrite(text.data(), 1, text.size(), file) != text.size() || std::fflush(file) != 0) throw_errno();
}

void note_interrupts() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Whoever started us with a signal ignored, as nohup does, wants the work to go on.
        if (std::signal(signal, note_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

int noted_interrupt() {
    return noted_signal;
}

void end_by_interrupt(int signal) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    std::_Exit(128 + signal);
}

void become(const std::filesystem::path& program, std::span<char* const> arguments) {
    std::string name = program.native();
    std::vector<char*> passed{name.data()};
    for (char* const argument : arguments) passed.push_back(argument);
    passed.push_back(nullptr);
    ::execv(name.c_str(), passed.data());
    throw_errno();
}

}  // namespace loupe::platform
