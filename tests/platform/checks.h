#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "core/io/process.h"

/// These tests do without Qt, so that they can be cross-compiled.
namespace loupe::test {

#define REQUIRE(condition) ::loupe::test::require_that(static_cast<bool>(condition), #condition, __LINE__)
void require_that(bool holds, const char* condition, int line);

/// Each case gets an empty folder, whose name fits no code page.
struct PlatformCase {
    std::string name;
    std::function<void(const std::filesystem::path& folder)> run;
};
std::vector<PlatformCase> file_cases();
std::vector<PlatformCase> process_cases();
std::vector<PlatformCase> save_cases();

void put_file(const std::filesystem::path& path, std::string_view text);
std::string text_in(const platform::Handle& file);
/// By key, for every file below the folder.
std::map<std::string, std::string> files_below(const std::filesystem::path& folder);

/// The cause of the system's refusal; none if `action` succeeds.
std::error_code refusal_of(const std::function<void()>& action);

// A child is this program again. It is sent the name of an errand, and then the text for it.
using Errands = std::map<std::string, std::function<void(platform::Channel&, const std::string&)>>;
Errands process_errands();
Errands save_errands();
std::unique_ptr<platform::Child> start_errand(std::string_view errand, std::string_view text);
void send_text(platform::Channel& channel, std::string_view text);
std::string receive_text(platform::Channel& channel);

}  // namespace loupe::test
