#pragma once

#include "core/formats/npz/npz_members.h"

namespace loupe {

/// What `scipy.sparse.save_npz` wrote, as the dense tensor that it means.
struct ScipySparse {
    static constexpr std::string_view name = "matrix (dense)";

    /// "csr"
    std::string layout;

    /// Nothing for any other archive.
    static std::optional<ScipySparse> find(const NpzMembers& members);

    Entry entry(const NpzMembers& members) const;
    /// Throws BadFile if a part is missing or does not fit.
    StoredTensor open(const NpzMembers& members) const;
};

}  // namespace loupe
