#include "core/io/save/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "core/io/io_error.h"
#include "core/io/platform_files.h"
#include "core/io/platform_rules.h"
#include "core/io/save/journal_file.h"

namespace loupe {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> store_markers{"zarr.json", ".zarray", ".zgroup"};
constexpr std::string_view temporary_infix = ".tensorloupe-";
constexpr std::string_view temporary_suffix = ".tmp";
constexpr std::string_view patch_journal_suffix = ".tensorloupe-journal";
constexpr std::string_view set_aside_suffix = ".tensorloupe-old";
constexpr std::string_view commit_journal_name = ".tensorloupe-commit";
constexpr std::size_t token_length = 16;
/// Leaves room for a suffix on any file system.
constexpr std::size_t longest_stem_bytes = 100;

/// The start of a file's name, cut between characters.
std::string stem_for_suffix(const std::string& name) {
    std::size_t length = longest_stem_bytes;
    if (name.size() <= length) return name;
    while (length > 0 && (static_cast<unsigned char>(name[length]) & 0xc0) == 0x80) --length;
    return name.substr(0, length);
}

bool is_temporary_name(std::string_view name) {
    const std::size_t tail = temporary_infix.size() + token_length + temporary_suffix.size();
    if (name.size() <= tail || !name.starts_with('.') || !name.ends_with(temporary_suffix)) return false;
    name.remove_prefix(name.size() - tail);
    return name.starts_with(temporary_infix) && is_token(name.substr(temporary_infix.size(), token_length));
}

}  // namespace

fs::path follow_links(fs::path path) {
    constexpr int most_links = 40;
    for (int links = 0; fs::is_symlink(path); ++links) {
        if (links == most_links) throw std::system_error(make_error_code(std::errc::too_many_symbolic_link_levels));
        path = path.parent_path() / fs::read_symlink(path);
    }
    return path;
}

bool is_same_place(const fs::path& a, const fs::path& b) {
    try {
        const auto resolved = [](const fs::path& path) {
            return fs::weakly_canonical(follow_links(fs::absolute(path)));
        };
        return a == b || resolved(a) == resolved(b);
    } catch (const std::system_error&) {
        return false;
    }
}

std::optional<std::string> key_within(const fs::path& folder, const fs::path& path) {
    const fs::path within = path.lexically_normal().lexically_relative(folder.lexically_normal());
    if (within.empty() || *within.begin() == "..") return std::nullopt;
    std::string key = path_text(within);
    std::ranges::replace(key, static_cast<char>(fs::path::preferred_separator), '/');
    return key;
}

bool is_plain_key(std::string_view key) {
    if (!platform::has_plain_names(key)) return false;
    while (true) {
        const std::size_t slash = key.find('/');
        const std::string_view part = key.substr(0, slash);
        if (part.empty() || part == "." || part == ".." || is_save_artefact(part)) return false;
        if (slash == std::string_view::npos) return true;
        key.remove_prefix(slash + 1);
    }
}

void require_plain_key(const std::string& key) {
    if (!is_plain_key(key)) throw_invalid("'" + key + "' cannot be the name of a file in this folder");
}

bool is_store_marker(std::string_view file_name) {
    return std::ranges::find(store_markers, file_name) != store_markers.end();
}

bool is_zarr_store(const fs::path& folder) {
    std::error_code unknown;
    return std::ranges::any_of(store_markers,
                               [&](std::string_view marker) { return fs::is_regular_file(folder / marker, unknown); });
}

fs::path store_root(const fs::path& folder) {
    fs::path root = fs::canonical(folder);
    while (root.has_relative_path() && is_zarr_store(root) && is_zarr_store(root.parent_path()))
        root = root.parent_path();
    return root;
}

fs::path temporary_beside(const fs::path& target, std::string_view token) {
    const std::string stem = stem_for_suffix(path_text(target.filename()));
    return target.parent_path() /
           path_from_text(fmt::format(".{}{}{}{}", stem, temporary_infix, token, temporary_suffix));
}

std::string new_token() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

bool is_token(std::string_view text) {
    return text.size() == token_length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::optional<std::string> token_of(const fs::path& temporary) {
    const std::string name = path_text(temporary.filename());
    if (!is_temporary_name(name)) return std::nullopt;
    return name.substr(name.size() - temporary_suffix.size() - token_length, token_length);
}

fs::path patch_journal_path(const fs::path& real_file) {
    const std::string name = path_text(real_file.filename());
    std::string stem = stem_for_suffix(name);
    if (stem != name) stem += fmt::format("-{:08x}", checksum_of(name));
    return real_file.parent_path() / path_from_text(stem + std::string(patch_journal_suffix));
}

fs::path commit_journal_path(const fs::path& folder) {
    return folder / commit_journal_name;
}

fs::path set_aside_path(const fs::path& real_file) {
    return patch_journal_path(real_file).replace_extension(set_aside_suffix);
}

bool restore_set_aside(const fs::path& real_file) {
    if (platform::status_of_entry(real_file)) return false;
    const fs::path aside = set_aside_path(real_file);
    const auto status = platform::status_of_entry(aside);
    if (!status || status->type != platform::FileStatus::Type::Regular) return false;
    platform::rename_to_new(aside, real_file);
    platform::sync_folder(real_file.parent_path());
    return true;
}

bool is_save_artefact(std::string_view file_name) {
    return is_temporary_name(file_name) || file_name == commit_journal_name ||
           file_name.ends_with(patch_journal_suffix) || file_name.ends_with(set_aside_suffix);
}

}  // namespace loupe
