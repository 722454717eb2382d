#include "tests/core/document/saving_support.h"

#include <fmt/core.h>

#include <fstream>

#include "core/io/save/places.h"
#include "core/source/chunk_cache.h"

namespace loupe::test {

namespace fs = std::filesystem;

std::shared_ptr<Document> document_at(const fs::path& path) {
    return Document::open(path, std::make_shared<ChunkCache>());
}

std::string letters_model(const std::map<std::string, std::string>& tensors) {
    std::string header = "{'__metadata__':{'format':'pt'}";
    std::string data;
    for (const auto& [name, letters] : tensors) {
        header += fmt::format(",'{}':{{'dtype':'U8','shape':[{}],'data_offsets':[{},{}]}}", name, letters.size(),
                              data.size(), data.size() + letters.size());
        data += letters;
    }
    return safetensors_bytes(header + "}", data);
}

std::string content_of(const Document& document) {
    std::map<std::string, std::string> tensors;
    for (const Entry& entry : document.tensors()) {
        if (!entry.error.empty()) continue;
        const SourcePtr values = document.read_tensor(entry.name).values;
        tensors[entry.name] = values->dtype().has_handles() ? values->to_string() : bytes_of(values->read_all().view());
    }
    std::string text;
    for (const auto& [name, bytes] : tensors) text += (text.empty() ? "" : " ") + name + "=" + bytes;
    return text;
}

StepEffect take(Document& document, const std::string& name, const std::string& statement) {
    return document.apply({Step::Kind::Statement, name, statement});
}

void save_with(Document& document, const SaveOptions& options) {
    Progress progress;
    document.save(options, progress);
}

std::map<std::string, std::string> own_files(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const std::string key = key_within(folder, entry.path()).value();
        if (!entry.is_regular_file() || !is_plain_key(key)) continue;
        std::string& bytes = files[key] = std::string(entry.file_size(), '\0');
        std::ifstream(entry.path(), std::ios::binary).read(bytes.data(), std::ssize(bytes));
    }
    return files;
}

std::string artefacts_in(const fs::path& folder) {
    std::string names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (const std::string name = entry.path().filename(); is_save_artefact(name)) names += name + " ";
    }
    return names;
}

}  // namespace loupe::test
