#pragma once

#include <map>

#include "core/document/document.h"
#include "tests/support/test_files.h"

namespace loupe::test {

std::shared_ptr<Document> document_at(const std::filesystem::path& path);

/// A safetensors file of uint8 vectors, from their names and their letters.
std::string letters_model(const std::map<std::string, std::string>& tensors);
/// "a=xyz b=uv": every tensor that can be read, with its bytes.
std::string content_of(const Document& document);

StepEffect take(Document& document, const std::string& name, const std::string& statement);
void save_with(Document& document, const SaveOptions& options = {});

/// The bytes of every file below a folder, by their keys, without what saves keep for themselves.
std::map<std::string, std::string> own_files(const std::filesystem::path& folder);
/// The names of the temporary files and journals below a folder.
std::string artefacts_in(const std::filesystem::path& folder);

}  // namespace loupe::test
