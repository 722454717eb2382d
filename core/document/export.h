#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/jobs/progress.h"
#include "core/tensor/source.h"
#include "core/view/expression.h"

// An export streams, in bounded memory, and replaces its target atomically, so the target may be the file that is read.
// The target's extension picks the format.
namespace loupe {

class Document;
class Draft;

struct ExportFormat {
    /// "NumPy array"
    std::string name;
    /// Without the dot; the usual one first.
    std::vector<std::string> extensions;
    bool holds_several = false;
    bool is_folder = false;
};

std::vector<ExportFormat> export_formats();

/// Returns the notes for the user, such as that a dtype was widened, or "".
/// `device` is where the source's reads run. It changes only the speed.
std::string export_tensor(const Source& source, const std::filesystem::path& target, Progress& progress,
                          Device device = {});

struct ExportRequest {
    std::filesystem::path target;
    /// A tensor, which keeps its name, or a group, which becomes the top of the new file. Nothing is the whole file.
    std::optional<std::string> name;
    /// It applies to each tensor.
    ViewExpression view;
    /// Whether tensors with an obstacle are left out, with a note. Otherwise they stop the export before it starts.
    bool skips_unsupported = false;
    /// Called with the draft of each tensor before it is read, to choose its device. It may be null.
    std::function<void(Draft&)> prepare;
};

/// A tensor that cannot be read, or that the target cannot hold.
struct ExportObstacle {
    std::string tensor_name;
    std::string reason;
};

struct ExportPreview {
    /// Of those without an obstacle.
    std::int64_t tensor_count = 0;
    std::vector<ExportObstacle> obstacles;
    /// What will be changed or left out. The format may add more as it writes.
    std::vector<std::string> notes;
};

/// What `export_document` would meet. It opens every tensor, and writes nothing. Throws if there is no such format, or
/// if it holds one tensor and is given several.
ExportPreview preview_export(const Document& document, const ExportRequest& request, const std::stop_token& stop = {});

/// Exports the present values, unsaved edits included, with their attributes and axes. Interpretations are passed
/// over, unless one is named. As a save does, it first checks their arithmetic.
/// Returns the notes for the user, a line each.
std::vector<std::string> export_document(const Document& document, const ExportRequest& request, Progress& progress);

}  // namespace loupe
