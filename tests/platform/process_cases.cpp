#include <array>
#include <cstdlib>
#include <thread>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/program.h"
#include "tests/platform/checks.h"

namespace loupe::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using platform::Channel;

constexpr std::array<std::string_view, 6> awkward_arguments{"größe 重み 🔍", "",     "a[:, \"b\"]",
                                                            "C:\\a b\\",    "\\\"", "*"};

bool comes_true(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 6000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
    return condition();
}

void messages_of_any_size_pass(const fs::path& /*folder*/) {
    const auto child = start_errand("echo", "");
    for (const std::size_t size : {0, 1, 32 << 10, (32 << 10) + 1, (3 << 20) + 7}) {
        std::string text(size, '\0');
        for (std::size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
        send_text(child->channel(), text);
        REQUIRE(receive_text(child->channel()) == text);
    }
    send_text(child->channel(), "too long");
    REQUIRE(refusal_of([&] { child->channel().receive(7); }) == std::errc::message_size);
}

void a_child_reads_a_file_that_has_lost_its_name(const fs::path& folder) {
    put_file(folder / "a", "0123456789");
    const platform::SharedFile file(platform::Handle::open_for_reading(folder / "a"));
    platform::remove_entry(folder / "a");
    const auto child = start_errand("read", "");
    child->channel().send({}, {}, &file);
    REQUIRE(receive_text(child->channel()) == "789");
}

void a_crash_ends_the_wait(const fs::path& /*folder*/) {
    const auto child = start_errand("exit", "");
    REQUIRE(refusal_of([&] { receive_text(child->channel()); }));
}

void a_hang_is_seen_and_left(const fs::path& folder) {
    const auto child = start_errand("spin", path_text(folder / "lock"));
    receive_text(child->channel());
    const auto give_up = [&] {
        if (child->busy_time().value() > 100ms) throw std::system_error(std::make_error_code(std::errc::timed_out));
    };
    REQUIRE(refusal_of([&] { child->channel().receive(1, give_up); }) == std::errc::timed_out);
}

void a_child_dies_with_its_parent(const fs::path& folder) {
    auto parent = start_errand("start a spinner", path_text(folder / "lock"));
    receive_text(parent->channel());
    const platform::Handle file = platform::Handle::open_for_writing(folder / "lock");
    REQUIRE(platform::try_lock(file) == platform::Lock::Busy);
    parent.reset();
    REQUIRE(comes_true([&] { return platform::try_lock(file) == platform::Lock::Taken; }));
}

void arguments_arrive_as_they_were(const fs::path& folder) {
    const auto child = start_errand("become", path_text(folder / "arguments"));
    REQUIRE(comes_true([&] { return platform::status_of(folder / "arguments").has_value(); }));
    std::string lines;
    for (const std::string_view argument : awkward_arguments) lines += std::string(argument) + "\n";
    REQUIRE(text_in(platform::Handle::open_for_reading(folder / "arguments")) == lines);
}

void siblings_are_found(const fs::path& folder) {
    const fs::path own = platform::own_program().value();
    REQUIRE(platform::places_of_program(own.stem()).front() == own && platform::is_program(own));
    REQUIRE(!platform::is_program(folder / "none"));
    REQUIRE(refusal_of([&] { platform::become(folder / "none", {}); }) == std::errc::no_such_file_or_directory);
    REQUIRE(platform::environment_variable("PATH") && !platform::environment_variable("LOUPE_NO_SUCH_VARIABLE"));
}

void echo_messages(Channel& parent, const std::string& /*text*/) {
    while (true) send_text(parent, receive_text(parent));
}

void read_shared_file(Channel& parent, const std::string& /*text*/) {
    receive_text(parent);
    std::string text(8, '?');
    text.resize(parent.take_file().value().read(7, std::as_writable_bytes(std::span(text))));
    send_text(parent, text);
}

/// Holds the lock and never looks at its channel again, as HDF5 does when it hangs.
void spin_with_lock(Channel& parent, const std::string& path) {
    const platform::Handle file = platform::Handle::create(path_from_text(path), true);
    platform::try_lock(file);
    send_text(parent, "locked");
    for (const auto end = std::chrono::steady_clock::now() + 120s; std::chrono::steady_clock::now() < end;) {
    }
}

void start_spinner(Channel& parent, const std::string& path) {
    const auto child = start_errand("spin", path);
    send_text(parent, receive_text(child->channel()));
    receive_text(parent);
}

void become_recorder(Channel& /*parent*/, const std::string& path) {
    std::vector<std::string> texts{"--record", path};
    for (const std::string_view argument : awkward_arguments) texts.emplace_back(argument);
    std::vector<char*> arguments(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) arguments[i] = texts[i].data();
    platform::become(platform::own_program().value(), arguments);
}

}  // namespace

Errands process_errands() {
    return {{"echo", echo_messages},
            {"read", read_shared_file},
            {"exit", [](Channel&, const std::string&) { std::_Exit(1); }},
            {"spin", spin_with_lock},
            {"start a spinner", start_spinner},
            {"become", become_recorder}};
}

std::vector<PlatformCase> process_cases() {
    return {{"messages of any size pass", messages_of_any_size_pass},
            {"a child reads a file that has lost its name", a_child_reads_a_file_that_has_lost_its_name},
            {"a crash ends the wait", a_crash_ends_the_wait},
            {"a hang is seen and left", a_hang_is_seen_and_left},
            {"a child dies with its parent", a_child_dies_with_its_parent},
            {"arguments arrive as they were", arguments_arrive_as_they_were},
            {"siblings are found", siblings_are_found}};
}

}  // namespace loupe::test
