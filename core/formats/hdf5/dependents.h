#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/hdf5/session.h"

namespace loupe::hdf5 {

/// Keeps a change to the structure from silently breaking what else in the file leads to an object. It walks all groups
/// when first needed, and again after a change to what it has found. Paths are normal names. Errors name no file.
class Dependents {
public:
    /// Renames, and makes soft links follow. Refuses if a virtual dataset would lose its source.
    void move(Session& session, const std::string& from, const std::string& to);
    /// Refuses if another hard link or a reference would stay behind with the old dataset of this id.
    void require_replaceable(Session& session, const std::string& id);
    /// After an object or attribute is removed.
    void forget() { survey_.reset(); }

private:
    /// A soft link or a virtual dataset, and a path that it gives.
    struct Mention {
        std::string group;
        std::string name;
        std::string target;
        bool is_link = false;
    };
    struct Survey {
        std::vector<Mention> mentions;
        /// By the object's id. The first is the one that references are shown as.
        std::map<std::string, std::vector<std::string>> hard_links;
        std::map<std::string, DatasetInfo> reference_datasets;
        /// From the path of an object to what refers to it.
        std::optional<std::map<std::string, std::string>> referrers;
    };

    Survey& survey(Session& session);
    static std::map<std::string, std::string> find_referrers(Session& session, const Survey& survey);

    std::optional<Survey> survey_;
    /// A file that proves to have none gains none.
    bool has_mentions_ = true;
};

}  // namespace loupe::hdf5
