#pragma once

#include "core/document/provenance.h"
#include "core/document/step.h"

namespace loupe {

/// What a recovery file holds. The file is a list of records that only grows; docs/editing.md has the layout.
struct RecoveryContent {
    struct Entry {
        Step step;
        /// Of the file that it loads.
        Provenance operand;
    };

    std::filesystem::path path;
    /// Without a cache.
    OpenOptions options;
    Provenance base;
    std::vector<Entry> steps;
    /// How many steps the file holds that were undone. The values from before those are not kept.
    std::int64_t undone_count = 0;
    /// Whether it ends in something that is no whole record, as after a crash in mid-write.
    bool is_cut = false;

    /// Takes the records up to the first that is not whole. Throws BadFile if the very first is not, and NotImplemented
    /// for a later version.
    static RecoveryContent parse(const Bytes& bytes);
};

/// The file's start, and its records.
namespace recovery_record {

std::string start(const std::filesystem::path& path, const OpenOptions& options);
/// A later one replaces an earlier.
std::string base(const Provenance& provenance);
std::string step(const Step& step, const Provenance& operand);
/// Keeps the first `kept_count` steps.
std::string cut(std::int64_t kept_count, std::int64_t undone_count);

}  // namespace recovery_record

}  // namespace loupe
