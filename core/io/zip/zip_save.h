#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/io/transaction.h"
#include "core/io/zip/zip_writer.h"

namespace loupe {

struct ZipChanges {
    // These three go by the names that the archive has.
    /// Each changes a member's content, which keeps its size.
    std::map<std::string, ZipFill> amended;
    std::map<std::string, std::string> renamed;
    std::set<std::string> removed;

    /// By the names that the result has, each once. One takes the place and the method of the member that would have
    /// its name, or else comes at the end, deflated if most members are.
    std::vector<std::pair<std::string, ZipContent>> written;
};

/// Saves the changes to `archive`, whose bytes are `file`. If all of them amend stored members, only the changed bytes
/// and their CRCs are written. Otherwise the archive is rewritten, with its order, alignment and all other members.
/// `progress` gets what is copied, inflated and deflated; a fill reports its own work.
void save_zip(const File& file, const ZipArchive& archive, const ZipChanges& changes, Transaction& transaction,
              Progress& progress);

}  // namespace loupe
