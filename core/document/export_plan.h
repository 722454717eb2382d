#pragma once

#include <map>

#include "core/document/export.h"
#include "core/formats/exporter.h"

namespace loupe {

class Snapshot;

/// The format that a path's extension names.
struct ExportTarget {
    std::filesystem::path path;
    /// For messages.
    std::string name;
    /// In lower case, without the dot.
    std::string extension;
    const Exporter* exporter = nullptr;

    /// Throws NotImplemented, with the extensions that there are, for any other.
    static ExportTarget of(const std::filesystem::path& path);
};

/// All that an export will write.
struct ExportPlan {
    std::vector<ExportedTensor> tensors;
    std::map<std::string, std::vector<Attribute>> attributes;
    std::vector<ExportObstacle> obstacles;
    std::vector<std::string> notes;
    Device device;
    /// Those whose unsaved arithmetic may not fit their dtype.
    std::vector<std::shared_ptr<const Snapshot>> unchecked;
};

ExportPlan plan_export(const Document& document, const ExportRequest& request, const ExportTarget& target,
                       const std::stop_token& stop);

/// A note for each dtype that the target stores as another.
std::vector<std::string> conversion_notes(const std::vector<ExportedTensor>& tensors, const ExportTarget& target);

}  // namespace loupe
