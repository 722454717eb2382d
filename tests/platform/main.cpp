#include <stdexcept>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/program.h"
#include "core/io/save/places.h"
#include "core/io/save/temporary.h"
#include "tests/platform/checks.h"

namespace loupe::test {

namespace fs = std::filesystem;

void require_that(bool holds, const char* condition, int line) {
    if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + condition);
}

void put_file(const fs::path& path, std::string_view text) {
    platform::Handle::create(path, false).write(0, std::as_bytes(std::span(text)));
}

std::string text_in(const platform::Handle& file) {
    std::string text(static_cast<std::size_t>(file.status().size_bytes), '\0');
    text.resize(file.read(0, std::as_writable_bytes(std::span(text))));
    return text;
}

std::map<std::string, std::string> files_below(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_directory()) continue;
        files[key_within(folder, entry.path()).value()] = text_in(platform::Handle::open_for_reading(entry.path()));
    }
    return files;
}

std::error_code refusal_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::system_error& error) {
        return error.code();
    }
    return {};
}

void send_text(platform::Channel& channel, std::string_view text) {
    channel.send(std::as_bytes(std::span(text)));
}

std::string receive_text(platform::Channel& channel) {
    const std::vector<std::byte> bytes = channel.receive(INT64_MAX);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::unique_ptr<platform::Child> start_errand(std::string_view errand, std::string_view text) {
    auto child = std::make_unique<platform::Child>(platform::own_program().value());
    send_text(child->channel(), errand);
    send_text(child->channel(), text);
    return child;
}

namespace {

/// `--record FILE ARGUMENT...` writes the arguments to the file, each before a line end.
void record_arguments(std::span<char*> arguments) {
    std::string lines;
    for (const char* const argument : arguments.subspan(3)) lines += std::string(argument) + "\n";
    const fs::path path = path_from_text(arguments[2]);
    put_file(fs::path(path) += ".part", lines);
    platform::rename_to_new(fs::path(path) += ".part", path);
}

void run_errand(platform::Channel& parent) {
    Errands errands = process_errands();
    errands.merge(save_errands());
    const std::string name = receive_text(parent);
    errands.at(name)(parent, receive_text(parent));
}

bool passes(const PlatformCase& one) {
    const fs::path folder = fs::temp_directory_path() / path_from_text("loupe größe 重み 🔍 " + new_token());
    std::string failure;
    try {
        platform::make_folder(folder, false);
        one.run(folder);
    } catch (const std::exception& error) {
        failure = std::string(": ") + error.what();
    }
    ignoring_refusal([&] { remove_tree(folder); });
    platform::write_to(platform::Stream::Output, (failure.empty() ? "ok: " : "FAILED: ") + one.name + failure + "\n");
    return failure.empty();
}

int run_platform_tests(std::span<char*> arguments) {
    platform::survive_failed_writes();
    if (arguments.size() > 2 && std::string_view(arguments[1]) == "--record") {
        record_arguments(arguments);
        return 0;
    }
    if (const auto parent = platform::Channel::to_parent()) {
        run_errand(*parent);
        return 0;
    }
    bool all_pass = true;
    for (const auto& cases : {file_cases(), process_cases(), save_cases()}) {
        for (const PlatformCase& one : cases) all_pass &= passes(one);
    }
    return all_pass ? 0 : 1;
}

}  // namespace
}  // namespace loupe::test

int main(int argc, char** argv) {
    try {
        return loupe::test::run_platform_tests(loupe::platform::utf8_arguments(argc, argv));
    } catch (...) {
        return 2;
    }
}
