#include <atomic>
#include <cstring>
#include <thread>

#include "core/io/file.h"
#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/platform_rules.h"
#include "core/io/save/temporary.h"
#include "core/jobs/machine.h"
#include "tests/platform/checks.h"

namespace loupe::test {
namespace {

namespace fs = std::filesystem;
using platform::Handle;
using Listing = std::map<std::string, std::string>;

void positions_reach_past_32_bits(const fs::path& folder) {
    const Handle file = Handle::create(folder / "a", false);
    constexpr std::int64_t far = (std::int64_t{1} << 32) + 5;
    file.write(far, std::as_bytes(std::span("end", 3)));
    std::string text(8, '?');
    REQUIRE(file.read(far - 1, std::as_writable_bytes(std::span(text))) == 4);
    REQUIRE(text == std::string("\0end????", 8));
    REQUIRE(file.read(far + 99, std::as_writable_bytes(std::span(text))) == 0);
    REQUIRE(file.status().size_bytes == far + 3);
    const platform::Extent data = file.next_data(far).value();
    REQUIRE(data.offset_bytes == far && data.size_bytes == 3 && !file.next_data(far + 3));
    file.resize(2);
    file.sync();
    REQUIRE(text_in(file) == std::string(2, '\0'));
}

void threads_read_one_handle(const fs::path& folder) {
    std::string text;
    for (char c = 'a'; c < 'e'; ++c) text += std::string(1000, c);
    put_file(folder / "a", text);
    const Handle file = Handle::open_for_reading(folder / "a");
    std::atomic<int> right = 0;
    const auto read_part = [&](std::int64_t part) {
        for (int round = 0; round < 50; ++round) {
            std::string seen(1000, '?');
            file.read(1000 * part, std::as_writable_bytes(std::span(seen)));
            right += seen == text.substr(1000 * part, 1000) ? 1 : 0;
        }
    };
    std::vector<std::jthread> threads;
    for (int part = 0; part < 4; ++part) threads.emplace_back(read_part, part);
    threads.clear();
    REQUIRE(right == 200);
}

void names_are_unicode_and_long(const fs::path& folder) {
    const std::string name = "π 重み 🔍.npy";
    put_file(folder / path_from_text(name), "x");
    REQUIRE(files_below(folder) == (Listing{{name, "x"}}));
    const fs::path deep = folder / std::string(150, 'a') / std::string(150, 'b');
    make_folders(deep, false, {});
    platform::rename_to_new(folder / path_from_text(name), deep / "c");
    REQUIRE(text_in(Handle::open_for_reading(deep / "c")) == "x");
    for (const fs::path& entry : {deep / "c", deep, deep.parent_path()}) platform::remove_entry(entry);
    REQUIRE(fs::is_empty(folder));

    std::string message;
    try {
        File::open(folder / path_from_text(name));
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::NotFound) message = error.what();
    }
    REQUIRE(message.find(name + ": ") != std::string::npos);
}

void special_names_are_no_keys(const fs::path& /*folder*/) {
    const bool is_windows = fs::path::preferred_separator != '/';
    for (const char* key : {"a/NUL", "com1.txt/b", "a\\..\\b", "c:b", "a:stream", "a./b", "a "})
        REQUIRE(platform::has_plain_names(key) != is_windows);
    for (const char* key : {"a/0.0", ".zarray", "null/com10", "重み"}) REQUIRE(platform::has_plain_names(key));
}

void refusals_have_their_posix_causes(const fs::path& folder) {
    put_file(folder / "a", "a");
    put_file(folder / "b", "b");
    REQUIRE(refusal_of([&] { Handle::open_for_reading(folder / "c"); }) == std::errc::no_such_file_or_directory);
    REQUIRE(refusal_of([&] { Handle::create(folder / "a", true); }) == std::errc::file_exists);
    REQUIRE(refusal_of([&] { platform::rename_to_new(folder / "a", folder / "b"); }) == std::errc::file_exists);
    REQUIRE(files_below(folder) == (Listing{{"a", "a"}, {"b", "b"}}));
    REQUIRE(!platform::status_of(folder / "c") && !platform::status_of(folder / "a" / "c"));
    REQUIRE(platform::make_folder(folder / "d", true) && !platform::make_folder(folder / "d", true));
    REQUIRE(platform::status_of(folder / "d").value().type == platform::FileStatus::Type::Folder);
    put_file(folder / "d" / "e", "e");
    REQUIRE(refusal_of([&] { platform::remove_entry(folder / "d"); }) == std::errc::directory_not_empty);
}

void an_open_file_is_replaced(const fs::path& folder) {
    put_file(folder / "a", "old");
    put_file(folder / "next", "new!");
    {
        const auto file = File::open(folder / "a");
        const auto mapping = platform::Mapping::create(file->handle(), 3);
        REQUIRE(mapping && !file->has_changed());
        platform::replace_file(folder / "next", folder / "a");
        REQUIRE(text_in(Handle::open_for_reading(folder / "a")) == "new!");
        REQUIRE(text_in(file->handle()) == "old" && std::memcmp(mapping->data(), "old", 3) == 0);
        REQUIRE(file->has_changed() && !file->was_written());
    }
    REQUIRE(files_below(folder) == (Listing{{"a", "new!"}}));
}

void an_open_file_is_removed(const fs::path& folder) {
    put_file(folder / "a", "old");
    {
        const Handle file = Handle::open_for_reading(folder / "a");
        platform::remove_entry(folder / "a");
        REQUIRE(!platform::status_of_entry(folder / "a"));
        put_file(folder / "a", "new");
        REQUIRE(text_in(file) == "old");
    }
    REQUIRE(files_below(folder) == (Listing{{"a", "new"}}));
}

void a_file_on_view_can_be_truncated(const fs::path& folder) {
    put_file(folder / "a", "text");
    const auto file = File::open(folder / "a");
    std::byte seen{};
    REQUIRE(file->try_read_mapped({1, 2}, [&](const std::byte* data) { seen = *data; }) && seen == std::byte{'e'});
    Handle::open_for_writing(folder / "a").resize(1);
    REQUIRE(file->was_written());
}

void a_lock_has_one_holder(const fs::path& folder) {
    put_file(folder / "a", "text");
    const Handle second = Handle::open_for_writing(folder / "a");
    {
        const Handle first = Handle::open_for_writing(folder / "a");
        REQUIRE(platform::try_lock(first) == platform::Lock::Taken);
        REQUIRE(platform::try_lock(first) == platform::Lock::Taken);
        REQUIRE(platform::try_lock(second) == platform::Lock::Busy);
        REQUIRE(text_in(second) == "text");
    }
    REQUIRE(platform::try_lock(second) == platform::Lock::Taken);
}

void times_and_marks_are_kept(const fs::path& folder) {
    const Handle file = Handle::create(folder / "a", true);
    constexpr std::int64_t time_ns = 1'600'000'000'123'456'700;
    platform::set_modified(file, time_ns);
    REQUIRE(platform::status_of(folder / "a").value().modified_ns == time_ns);
    REQUIRE(platform::has_trusted_owner(folder / "a", folder) && !platform::is_read_only(folder / "a"));
    fs::permissions(folder / "a", fs::perms::owner_read);
    REQUIRE(platform::is_read_only(folder / "a"));
}

void the_machine_tells_its_size(const fs::path& /*folder*/) {
    REQUIRE(platform::usable_cores() >= 1);
    REQUIRE(platform::free_memory_bytes() > 1 << 20 && platform::free_memory_bytes() < INT64_MAX);
}

}  // namespace

std::vector<PlatformCase> file_cases() {
    return {{"positions reach past 32 bits", positions_reach_past_32_bits},
            {"threads read one handle", threads_read_one_handle},
            {"names are Unicode and long", names_are_unicode_and_long},
            {"special names are no keys", special_names_are_no_keys},
            {"refusals have their POSIX causes", refusals_have_their_posix_causes},
            {"an open file is replaced", an_open_file_is_replaced},
            {"an open file is removed", an_open_file_is_removed},
            {"a file on view can be truncated", a_file_on_view_can_be_truncated},
            {"a lock has one holder", a_lock_has_one_holder},
            {"times and marks are kept", times_and_marks_are_kept},
            {"the machine tells its size", the_machine_tells_its_size}};
}

}  // namespace loupe::test
