#include "core/formats/hdf5/structure.h"

#include "core/formats/hdf5/attributes.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/scales.h"
#include "core/formats/hdf5/values.h"

namespace loupe::hdf5 {
namespace {

using EditKind = StructureEdit::Kind;

std::string name_obstacle(const std::string& name) {
    const std::string_view bare = std::string_view(name).substr(name.starts_with('/') ? 1 : 0);
    if (name.empty() || (!bare.empty() && bare == normal_name(bare) && name.find('\0') == std::string::npos)) return "";
    return "in HDF5, no part of a name between slashes is empty or '.', or holds a NUL";
}

/// It stays chunked and compressed if it was, though always with gzip.
NewDataset successor_of(const DatasetInfo& old, const Source& values) {
    constexpr std::int64_t chunk_bytes = 1 << 20;
    NewDataset dataset{values.dtype(), values.shape(), std::nullopt, false, true};
    if (old.storage != Storage::Chunked || values.ndim() == 0 || values.shape().num_elements() == 0) return dataset;
    const std::int64_t count = std::max<std::int64_t>(chunk_bytes / values.dtype().item_bytes(), 1);
    const bool keeps_chunks = old.shape == values.shape() && old.item_axes == 0;
    dataset.chunk_shape = keeps_chunks ? old.chunk_shape : BlockGrid::contiguous(values.shape(), count).block_shape();
    dataset.is_compressed = !old.filters.empty();
    return dataset;
}

void replace_dataset(const std::string& path, const Source& values, Patcher& patcher, Dependents& dependents) {
    Session& session = patcher.session();
    const Object old = session.describe(path);
    if (old.error) throw Error(*old.error);
    if (old.kind == Object::Kind::InOtherFile) throw_invalid("it lies in another file, to which nothing is written");
    if (old.kind != Object::Kind::Dataset) throw_invalid("it is not a tensor");
    const ElementType& type = old.dataset.type;
    if ((type.has_references || type.has_region_references) && type.dtype == values.dtype())
        throw Error(ErrorKind::NotImplemented, "cannot replace it: its references would become text");
    dependents.require_replaceable(session, old.id);
    ScaleLinks links = ScaleLinks::around(session, path);
    patcher.add(path, successor_of(old.dataset, values), values);
    if (old.dataset.shape != values.shape()) {
        links.forget(path);
        session.remove_attribute(path, labels_attribute);
        // netCDF's own record of the dimensions.
        session.remove_attribute(path, "_Netcdf4Coordinates");
    }
    links.write(session);
}

}  // namespace

std::string structure_obstacle(const StructureEdit& edit) {
    if (edit.kind == EditKind::Rename) return name_obstacle(edit.text);
    if (edit.kind != EditKind::Add && edit.kind != EditKind::Replace) return "";
    if (const DType dtype = edit.values ? edit.values->dtype() : DType(); storable_as(dtype) != dtype) {
        return "HDF5 has no " + dtype.name() + "; convert the values to " + storable_as(dtype).name() + " first";
    }
    return edit.kind == EditKind::Add ? name_obstacle(edit.name) : "";
}

std::int64_t bytes_to_write(const StructureEdit& edit) {
    if (edit.kind != EditKind::Add && edit.kind != EditKind::Replace) return 0;
    return checked_multiply(edit.values->shape().num_elements(), edit.values->dtype().item_bytes());
}

void apply_structure_edit(const StructureEdit& edit, Patcher& patcher, Dependents& dependents) {
    const std::string path = normal_name(edit.name);
    Session& session = patcher.session();
    if (edit.kind == EditKind::Remove || edit.kind == EditKind::RemoveAttribute) dependents.forget();
    switch (edit.kind) {
        case EditKind::Rename: return dependents.move(session, path, normal_name(edit.text));
        case EditKind::Remove: {
            const ScaleLinks links = ScaleLinks::around(session, path);
            session.remove(path);
            return links.write(session);
        }
        case EditKind::Add: return patcher.add(path, {edit.values->dtype(), edit.values->shape()}, *edit.values);
        case EditKind::Replace: return replace_dataset(path, *edit.values, patcher, dependents);
        case EditKind::SetAttribute: return set_attribute(session, path, edit.text, edit.values->read_all().view());
        case EditKind::RemoveAttribute: return session.remove_attribute(path, edit.text);
    }
}

}  // namespace loupe::hdf5
