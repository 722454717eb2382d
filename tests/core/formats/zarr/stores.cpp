#include "tests/core/formats/zarr/stores.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/io/zip/zip_archive.h"
#include "tests/support/containers.h"

namespace loupe::test {

std::filesystem::path sample_store(const ScratchFolder& scratch, const std::string& name, bool is_zip) {
    const auto file = File::open(fixture_path("zarr/" + name + ".zip"));
    if (is_zip) return scratch.write(name + ".zip", file->read_start(file->size_bytes()));
    const ZipArchivePtr archive = ZipArchive::open(file);
    for (const ZipMember& member : archive->members()) {
        put_key(scratch, name + "/" + member.name, archive->read_start(member, member.size_bytes));
    }
    return scratch / name;
}

void put_key(const ScratchFolder& scratch, const std::string& key, std::string content) {
    if (key.ends_with(".json") || key.find("/.z") != std::string::npos) std::ranges::replace(content, '\'', '"');
    std::filesystem::create_directories((scratch / key).parent_path());
    scratch.write(key, content);
}

std::string array_json(std::string_view shape, std::string_view chunk, std::string_view type, std::string_view fill,
                       std::string_view codecs) {
    return fmt::format(
        "{{'zarr_format': 3, 'node_type': 'array', 'shape': [{}], 'data_type': '{}', 'fill_value': {}, 'codecs': [{}], "
        "'chunk_grid': {{'name': 'regular', 'configuration': {{'chunk_shape': [{}]}}}}, 'chunk_key_encoding': "
        "'default'",
        shape, type, fill, codecs, chunk);
}

Tensor sample_ramp() {
    std::vector<std::int32_t> values(30);
    std::iota(values.begin(), values.end(), 0);
    return Tensor::from_data_and_shape(values, {2, 3, 5});
}

std::string described(const Container& store, const std::string& name) {
    const Tensor values = stored_source(store, name)->read_all();
    std::string text = values.dtype().name() + ":";
    for (std::int64_t i = 0; i < values.view().size(); ++i) {
        text += (i == 0 ? " " : ", ") + values.view().at(values.shape().unravel(i)).to_string();
    }
    return text;
}

Attribute attribute_named(const Container& store, const std::string& owner, const std::string& name) {
    const std::vector<Attribute> all = store.attributes(owner);
    return all.at(std::ranges::find(all, name, &Attribute::name) - all.begin());
}

}  // namespace loupe::test
