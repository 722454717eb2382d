#pragma once

#include "core/document/document.h"
#include "ui/common/text.h"

namespace loupe::ui {

/// Where a document is, for people. The socket of a Python program means nothing to them.
inline QString place_text(const Document& document) {
    return document.input()->live() ? text_of(document.name()) + " in Python" : path_text(document.path());
}

/// The folder that a file dialog about this path starts in. Empty, for the present one, if it is not on this machine.
inline std::filesystem::path local_folder_of(const std::filesystem::path& path) {
    return is_elsewhere(path) ? std::filesystem::path() : path.parent_path();
}

}  // namespace loupe::ui
