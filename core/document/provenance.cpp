#include "core/document/provenance.h"

#include <chrono>

#include "core/io/io_error.h"
#include "core/io/save/places.h"

namespace loupe {

namespace fs = std::filesystem;

Provenance Provenance::of(const Input& input, std::int64_t seen_ns) {
    Provenance provenance{.folder = store_folder(input), .seen_ns = seen_ns};
    for (const auto& file : input.files()) {
        const std::int64_t modified_ns =
            attempt_io(file->name(), "inspect", [&] { return file->handle().status().modified_ns; });
        // No later version must pass for the one that was opened.
        provenance.files.push_back({file->path(), file->size_bytes(), file->was_written() ? INT64_MIN : modified_ns});
    }
    return provenance;
}

std::string Provenance::what_changed() const {
    try {
        for (const FileVersion& file : files) {
            const auto status = platform::status_of(file.path);
            if (!status) return path_text(file.path) + " is missing";
            if (status->size_bytes != file.size_bytes || status->modified_ns != file.modified_ns)
                return path_text(file.path) + " has changed";
        }
        if (folder.empty()) return "";
        if (!fs::is_directory(folder)) return path_text(folder) + " is missing";
        // The folder's own time says nothing: even a save that fails changes it.
        for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
            if (is_save_artefact(path_text(entry->path().filename()))) {
                entry.disable_recursion_pending();
            } else if (const auto status = platform::status_of(entry->path());
                       status && status->modified_ns > seen_ns) {
                return path_text(entry->path()) + " has changed";
            }
        }
        return "";
    } catch (const std::system_error& error) {
        return io_error(path_text(files.empty() ? folder : files.front().path), "inspect", error.code()).what();
    }
}

fs::path store_folder(const Input& input) {
    if (!input.is_local()) return {};
    return !input.file() || is_store_marker(path_text(input.path().filename())) ? input.folder() : fs::path();
}

std::int64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace loupe
