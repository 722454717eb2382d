#include "tests/fuzz/seeds.h"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "core/io/file.h"
#include "core/io/zip/zip_archive.h"
#include "tests/support/containers.h"

namespace loupe::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_mark = "\n==> ";

std::string content_of(const fs::path& path) {
    return File::open(path)->read_start(INT64_MAX);
}

std::vector<fs::path> sorted_paths_under(const fs::path& folder) {
    std::vector<fs::path> paths;
    if (fs::exists(folder)) paths.assign(fs::recursive_directory_iterator(folder), {});
    std::ranges::sort(paths);
    return paths;
}

/// A folder that would be slow to run gives its subfolders instead.
void add_folders_of_zip(const ZipArchive& archive, const std::string& parent, std::vector<std::string>& seeds) {
    constexpr std::size_t most_seed_bytes = 3000;
    std::map<std::string, std::string> folders;
    for (const ZipMember& member : archive.members()) {
        const std::size_t slash = member.name.find('/', parent.size());
        if (!member.name.starts_with(parent) || slash == std::string::npos || member.is_folder()) continue;
        folders[member.name.substr(0, slash + 1)] +=
            std::string(file_mark) + member.name.substr(slash + 1) + "\n" + archive.read_start(member, 1 << 20);
    }
    for (auto& [name, packed] : folders) {
        const std::size_t earlier_count = seeds.size();
        if (packed.size() > most_seed_bytes) add_folders_of_zip(archive, name, seeds);
        if (seeds.size() == earlier_count) seeds.push_back(std::move(packed));
    }
}

}  // namespace

std::vector<std::string> seeds_of(const Target& target) {
    const fs::path data = test::fixture_path("");
    std::vector<std::string> seeds;
    std::istringstream patterns{std::string(target.seeds)};
    for (std::string pattern; patterns >> pattern;) {
        for (const fs::path& path : sorted_paths_under(data)) {
            if (fnmatch(pattern.c_str(), path.lexically_relative(data).c_str(), FNM_PATHNAME) != 0) continue;
            if (target.takes_folders && path.extension() == ".zip") {
                add_folders_of_zip(*ZipArchive::open(File::open(path)), "", seeds);
            } else if (path.extension() == ".lines") {
                std::istringstream lines(content_of(path));
                for (std::string line; std::getline(lines, line);) seeds.push_back(line);
            } else {
                seeds.push_back(content_of(path));
            }
        }
    }
    return seeds;
}

void write_seeds(const Target& target, const fs::path& folder) {
    for (const std::string& seed : seeds_of(target))
        std::ofstream(folder / ("seed-" + std::to_string(std::hash<std::string>()(seed))), std::ios::binary) << seed;
}

std::vector<fs::path> findings_of(const Target& target) {
    return sorted_paths_under(test::fixture_path("findings") / target.name);
}

void unpack_folder(std::string_view input, const fs::path& folder) {
    constexpr int most_files = 40;
    constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    for (int count = 0; count < most_files && input.starts_with(file_mark); ++count) {
        input.remove_prefix(file_mark.size());
        const std::string_view file = input.substr(0, input.find(file_mark));
        input.remove_prefix(file.size());
        const std::string_view name = file.substr(0, file.find('\n'));
        const bool stays_inside = !name.starts_with('/') && name.find("..") == std::string::npos;
        if (name == file || !stays_inside || name.find_first_not_of(name_characters) != std::string::npos) continue;
        std::error_code ignored;
        fs::create_directories((folder / name).parent_path(), ignored);
        std::ofstream(folder / name, std::ios::binary) << file.substr(name.size() + 1);
    }
}

}  // namespace loupe::fuzz
