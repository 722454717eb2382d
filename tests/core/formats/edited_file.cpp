#include "tests/core/formats/edited_file.h"

#include "core/document/document.h"
#include "core/io/save/save.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/containers.h"

namespace loupe::test {

void save_element(const std::filesystem::path& path, const std::string& name, const Dims& index, const Scalar& value) {
    const auto document = Document::open(path, std::make_shared<ChunkCache>(1 << 20));
    const OpenTensor tensor = document->open_tensor(name);
    tensor.fill(tensor.map.slice(Region::element(index)), value);
    Progress progress;
    document->save(progress);
}

void save_changes(const std::filesystem::path& path, const Changes& changes) {
    const auto container = open_container(path);
    for (const StructureEdit& edit : changes.structure) {
        if (const std::string obstacle = container->obstacle(edit); !obstacle.empty()) throw_invalid(obstacle);
    }
    Progress progress;
    const auto save = begin_save(path, path, "the file", progress);
    container->save(changes, *save, progress);
    save->commit();
}

SourcePtr source_holding(Tensor values) {
    return std::make_shared<MemorySource>(std::move(values));
}

SourcePtr source_holding(const Scalar& value) {
    Tensor one = Tensor::zeros({}, value.dtype());
    one.view().fill(value);
    return source_holding(std::move(one));
}

Attribute attribute_named(const Container& container, const std::string& owner, const std::string& key) {
    for (const Attribute& attribute : container.attributes(owner)) {
        if (attribute.name == key) return attribute;
    }
    throw Error(ErrorKind::NotFound, "there is no attribute " + key);
}

}  // namespace loupe::test
