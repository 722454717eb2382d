#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/formats/container.h"
#include "core/formats/input.h"

namespace loupe {

struct Exporter;
struct PythonLoader;
struct PythonRequest;

struct Format {
    /// "NumPy array"
    std::string_view name;
    /// For file dialogs, with spaces between: "h5 hdf5". Content alone decides the format.
    std::string_view extensions;
    /// It reads little. Only a format that `opens_folders` is asked about a folder.
    bool (*recognises)(const Input& input) = nullptr;
    std::unique_ptr<Container> (*open)(InputPtr input) = nullptr;
    /// How the format's own Python library loads a part of a tensor; null if there is none.
    PythonLoader (*python_loader)(const PythonRequest& request) = nullptr;
    const Exporter* exporter = nullptr;
    bool opens_folders = false;
};

std::span<const Format> formats();

/// The format of this content. Throws BadFile with what it seems to be instead.
const Format& format_of(const Input& input);

}  // namespace loupe
