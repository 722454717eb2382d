#include "core/library/tensor_file.h"

#include <algorithm>

#include "core/analysis/sheet.h"
#include "core/document/names.h"
#include "core/formats/formats.h"
#include "core/library/described_source.h"
#include "core/source/chunk_cache.h"
#include "core/view/view_source.h"

namespace loupe {
namespace {

/// Programs read an enum as its integer, as h5py does.
std::string readable_dtype_name(const std::string& stored) {
    if (!stored.starts_with("enum(")) return stored;
    const std::size_t start = stored.find('(') + 1;
    return stored.substr(start, stored.find(',') - start);
}

}  // namespace

struct TensorFile::State {
    InputPtr input;
    const Format* format;
    std::unique_ptr<const Container> container;
};

TensorFile TensorFile::open(const std::filesystem::path& path, std::int64_t cache_bytes) {
    if (cache_bytes < 0) throw_invalid("a cache cannot have a negative size");
    const InputPtr input = Input::open(path, {std::make_shared<ChunkCache>(cache_bytes)});
    try {
        const Format& format = format_of(*input);
        return TensorFile(std::make_shared<State>(State{input, &format, format.open(input)}));
    } catch (const Error& error) {
        throw error.about(input->name());
    }
}

std::string TensorFile::format() const {
    return std::string(state_->format->name);
}

std::vector<TensorFile::Item> TensorFile::list(const std::stop_token& stop) const {
    std::vector<Item> items;
    for (Entry& entry : all_tensors(*state_->container, stop)) {
        items.push_back({std::move(entry.name), readable_dtype_name(entry.dtype_name), std::move(entry.shape),
                         std::move(entry.error)});
    }
    return items;
}

SourcePtr TensorFile::tensor(const std::string& name) const {
    const StoredTensor stored = state_->container->open(name);
    const auto some_attributes = [file = *this, name] {
        Attributes found = file.attributes(name);
        return found.values.empty() ? std::nullopt : std::optional(std::move(found));
    };
    const DType dtype = stored.storage->dtype();
    const ViewMap numbers = as_numbers(ViewMap(stored.storage->shape(), stored.layout, dtype));
    return described(make_view(stored.storage, numbers),
                     {.origin = [origin = Origin{state_->input->path(), name, format()}] { return origin; },
                      .attributes = some_attributes,
                      .axes = [file = *this, name, shape = stored.layout.shape()] { return file.axes_of(name, shape); },
                      .storage = [info = StorageInfo{stored.storage_text, stored.storage_id, dtype}] { return info; }});
}

SourcePtr TensorFile::tensor() const {
    const std::vector<Entry> all = all_tensors(*state_->container, {});
    if (const Entry* only = only_tensor(all, *state_->format)) return tensor(only->name);
    throw_invalid(state_->input->name() +
                  (all.empty() ? ": the file holds no tensor" : ": name one of " + some_names(all)));
}

Attributes TensorFile::attributes(const std::string& name) const {
    Attributes found;
    for (Attribute& one : state_->container->attributes(name)) found.values[one.name] = std::move(one.value);
    return found;
}

std::optional<Axes> TensorFile::axes_of(const std::string& name, const Shape& shape) const {
    Axes found;
    for (AxisInfo& axis : state_->container->axes(name)) {
        const Shape own_shape{shape[static_cast<int>(found.axes.size())]};
        if (axis.coordinates && axis.coordinates->shape() != own_shape) axis.coordinates = nullptr;
        found.axes.push_back({std::move(axis.name), std::move(axis.coordinates)});
    }
    const auto is_blank = [](const Axes::Axis& axis) { return axis.name.empty() && !axis.coordinates; };
    return std::ranges::all_of(found.axes, is_blank) ? std::nullopt : std::optional(std::move(found));
}

}  // namespace loupe
