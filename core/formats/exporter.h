#pragma once

#include <map>
#include <string_view>

#include "core/formats/container.h"

namespace loupe {

struct ExportedTensor {
    /// "" only for a lone one. A format that needs a name then gives it "data".
    std::string name;
    SourcePtr values;
    /// What `Exporter::stored_as` gave. The writer converts to it.
    DType stored;
    /// Each has its `exact` value.
    std::vector<Attribute> attributes;
    std::vector<AxisInfo> axes;
};

/// One run of an exporter.
struct Export {
    std::vector<ExportedTensor> tensors;
    /// By the name of their group; "" is the file.
    std::map<std::string, std::vector<Attribute>> attributes;
    /// Of the target, in lower case and without the dot.
    std::string extension;
    /// Where the reads run. It changes only the speed.
    Device device;
    Transaction& output;
    Progress& progress;
    /// Tells the user, in a line, of something that was left out or changed.
    std::function<void(std::string)> note;
};

/// How a format writes new files, streaming and in bounded memory.
struct Exporter {
    /// With spaces between; the usual one first.
    std::string_view extensions;
    bool holds_several = false;
    /// If not, it is given none, and the user is told. If so, it makes a note of each one that it cannot hold.
    bool holds_attributes = false;
    bool is_folder = false;
    /// The tensor's dtype, or another that holds all its values. Throws NotImplemented, saying why, if there is none.
    DType (*stored_as)(const Source& values) = nullptr;
    void (*write)(const Export& job) = nullptr;
    /// Whether it writes the names and coordinates of axes. If not, the user is told.
    bool holds_axes = false;
};

}  // namespace loupe
