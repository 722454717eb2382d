#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/io/bytes.h"

namespace loupe {

/// What tells one version of a file from the next. A save sees to it that the two differ.
struct FileStamp {
    static constexpr std::int64_t absent = -1;
    /// For a folder, and for what an earlier step changes.
    static constexpr std::int64_t unchecked = -2;

    std::int64_t size_bytes = unchecked;
    std::int64_t modified_ns = 0;

    /// Does not follow a link.
    static FileStamp of_entry(const std::filesystem::path& path);
    friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// One rename of a save. Its staged entry is named by its position among the steps.
struct CommitStep {
    enum class Kind : std::uint8_t {
        Replace,  ///< The temporary file with the token `other` takes the place where the links of `key` end.
        Put,      ///< The staged entry becomes `key`.
        Remove,   ///< `key` becomes the staged entry.
        Move,     ///< `key` becomes `other`.
    };

    Kind kind = Kind::Put;
    std::string key;
    std::string other;
    /// Of what the step replaces or removes.
    FileStamp before;
};

/// The renames that make a save of several files take effect. Keys are relative to the journal's folder.
struct CommitJournal {
    /// Of the staging folder.
    std::string token;
    /// The key of the file that names the others, or "".
    std::string subject;
    std::vector<CommitStep> steps;

    std::string encode() const;
    /// Throws BadFile for anything but a whole journal whose keys stay within its folder.
    static CommitJournal parse(const Bytes& bytes);

    /// The staging folder of a journal in `root` is a temporary one beside this.
    static std::filesystem::path staging_target(const std::filesystem::path& root) { return root / "staged"; }

    // A refusal is thrown as std::system_error.

    /// Throws Conflict if a file that a step would replace has changed, and Io if a step could not be taken.
    void check_ready(const std::filesystem::path& root) const;
    /// Takes the steps that are not taken yet, makes them durable, and removes the journal and the staging folder.
    void play(const std::filesystem::path& root) const;
};

/// Finishes the save whose journal lies in `root`, if it concerns `subject`: that folder, or a file in it. Returns
/// whether it did.
bool finish_interrupted_commit(const std::filesystem::path& root, const std::filesystem::path& subject,
                               const std::string& name);

}  // namespace loupe
