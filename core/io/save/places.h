#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Where a save puts things, and what they are called.
namespace loupe {

/// Unlike `canonical`, this also follows a link to a file that does not exist yet.
std::filesystem::path follow_links(std::filesystem::path path);

/// Whether both lead to one entry of one folder, which need not exist. Hard links are different places.
bool is_same_place(const std::filesystem::path& a, const std::filesystem::path& b);

/// `path` as a key within `folder`, going by the names alone. Nothing if it lies outside; "." for the folder itself.
std::optional<std::string> key_within(const std::filesystem::path& folder, const std::filesystem::path& path);

/// Whether it is a relative path without an empty part, "." or "..", which names nothing that a save keeps for itself.
bool is_plain_key(std::string_view key);
/// Throws InvalidArgument unless it is.
void require_plain_key(const std::string& key);

/// Whether a file of this name makes its folder a Zarr group or array.
bool is_store_marker(std::string_view file_name);
bool is_zarr_store(const std::filesystem::path& folder);
/// The outermost group that holds this folder of a store, or else the folder. Links are resolved.
std::filesystem::path store_root(const std::filesystem::path& folder);

/// ".a.npy.tensorloupe-0123456789abcdef.tmp", beside `target`.
std::filesystem::path temporary_beside(const std::filesystem::path& target, std::string_view token);
std::string new_token();
bool is_token(std::string_view text);
/// The token in such a name; nothing for any other name.
std::optional<std::string> token_of(const std::filesystem::path& temporary);

std::filesystem::path patch_journal_path(const std::filesystem::path& real_file);
std::filesystem::path commit_journal_path(const std::filesystem::path& folder);
/// Where Windows cannot replace an open file in one step, the old file waits here until the new one has its name.
std::filesystem::path set_aside_path(const std::filesystem::path& real_file);
/// Gives the old file its name back if a save died between those two steps, and says whether it did. It works on every
/// system, since the disk may have been carried to another. A refusal is thrown as std::system_error.
bool restore_set_aside(const std::filesystem::path& real_file);
/// Whether this is the name of a temporary file, a journal, or a file that was set aside.
bool is_save_artefact(std::string_view file_name);

}  // namespace loupe
