#pragma once

#include <optional>

#include "core/document/provenance.h"
#include "core/formats/formats.h"

namespace loupe {

/// The operand of `load(path, name)`, pinned: a small one is copied, and a large one keeps its file open.
struct LoadedTensor {
    /// Absolute.
    std::filesystem::path path;
    std::string name;
    const Format* format = nullptr;
    /// Reading them throws Conflict once their file has been written to.
    SourcePtr values;
    Provenance provenance;
    bool is_copied = false;

    static LoadedTensor open(const std::string& path, const std::optional<std::string>& name, OpenOptions options);

    /// Throws Conflict if the values lie in a folder that has changed, which no read would notice.
    void require_unchanged() const;
};

}  // namespace loupe
