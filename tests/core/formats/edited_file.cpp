#include "tests/core/formats/edited_file.h"

#include "core/document/document.h"
#include "core/source/chunk_cache.h"

namespace loupe::test {

void save_element(const std::filesystem::path& path, const std::string& name, const Dims& index, const Scalar& value) {
    const auto document = Document::open(path, std::make_shared<ChunkCache>(1 << 20));
    const OpenTensor tensor = document->open_tensor(name);
    tensor.fill(tensor.map.slice(Region::element(index)), value);
    Progress progress;
    document->save(progress);
}

void save_steps(const std::filesystem::path& path, const std::vector<Step>& steps) {
    const auto document = Document::open(path, std::make_shared<ChunkCache>(1 << 20));
    for (const Step& step : steps) document->apply(step);
    Progress progress;
    document->save(progress);
}

Attribute attribute_named(const Container& container, const std::string& owner, const std::string& key) {
    for (const Attribute& attribute : container.attributes(owner)) {
        if (attribute.name == key) return attribute;
    }
    throw Error(ErrorKind::NotFound, "there is no attribute " + key);
}

}  // namespace loupe::test
