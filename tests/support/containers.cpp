#include "tests/support/containers.h"

#include <cstdlib>

#include "core/source/chunk_cache.h"
#include "core/view/view_source.h"

namespace loupe::test {

std::unique_ptr<Container> open_container(const std::filesystem::path& path, OpenOptions options) {
    if (!options.cache) options.cache = std::make_shared<ChunkCache>();
    const InputPtr input = Input::open(path, std::move(options));
    return format_of(*input).open(input);
}

std::map<std::string, Entry> entries_by_name(const Container& container) {
    std::map<std::string, Entry> entries;
    for (std::vector<std::string> groups{""}; !groups.empty();) {
        const std::string group = std::move(groups.back());
        groups.pop_back();
        const auto found = [&](const Entry& entry) {
            if (entry.is_group && entry.error.empty()) groups.push_back(entry.name);
            entries[entry.name] = entry;
        };
        container.list(group, found, {});
    }
    return entries;
}

SourcePtr stored_source(const Container& container, const std::string& name) {
    const StoredTensor stored = container.open(name);
    return make_view(stored.storage, ViewMap(stored.storage->shape(), stored.layout, stored.storage->dtype()));
}

std::filesystem::path fixture_path(std::string_view name) {
    // A path that was compiled in would keep checkouts from sharing their cached objects.
    const char* const folder = std::getenv("LOUPE_TEST_DATA");
    return std::filesystem::path(folder != nullptr ? folder : "tests/data") / name;
}

}  // namespace loupe::test
