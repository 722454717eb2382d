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

/// netCDF would refuse the file, or cut the variables to the dimension's new length.
void require_no_netcdf_users(Session& session, const std::string& path, const ScaleLinks& links) {
    const auto users = links.users.find(path);
    if (users == links.users.end() || !attributes_named(session, path, {"_Netcdf4Dimid"}).front()) return;
    for (const ScaleLinks::User& user : users->second) {
        if (user.dataset == path || !links.scales.contains(user.dataset)) continue;
        throw Error(ErrorKind::NotImplemented, "cannot delete or reshape it: it is a netCDF dimension of '" +
                                                   user.dataset + "'; delete or reshape that first");
    }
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
    if (old.dataset.shape != values.shape()) require_no_netcdf_users(session, path, links);
    patcher.add(path, successor_of(old.dataset, values), values);
    if (old.dataset.shape != values.shape()) {
        links.forget(path);
        session.remove_attribute(path, labels_attribute);
        // netCDF's own record of the dimensions.
        session.remove_attribute(path, "_Netcdf4Coordinates");
    }
    links.write(session);
}

/// A duplicate is given the scales of its original by their names. As text, they would make netCDF refuse the file.
void attach_scales(Session& session, const std::string& path, const ScaleNames& scales) {
    const DatasetInfo info = session.describe(path).dataset;
    if (!info.shape || info.shape->dims().size() != scales.size()) return;
    ScaleLinks links;
    for (std::size_t axis = 0; axis < scales.size(); ++axis) {
        for (const std::string& name : scales[axis]) {
            const DatasetInfo scale = session.describe(name).dataset;
            // An unlimited dimension of netCDF may be shorter than its variables.
            const bool fits = scale.shape == Shape{info.shape->dims()[axis]} || scale.storage == Storage::Chunked;
            const ScaleLinks around = ScaleLinks::around(session, name);
            // An earlier edit may have renamed or replaced it.
            if (!fits || !around.users.contains(name)) return;
            auto& users = links.users.try_emplace(name, around.users.at(name)).first->second;
            users.push_back({path, static_cast<std::int32_t>(axis)});
        }
    }
    links.scales[path] = scales;
    links.write(session);
}

void set_edited_attribute(Session& session, const std::string& path, const std::string& key, const Tensor& value) {
    if (const ScaleNames scales = key == scales_attribute ? scale_names_in(value) : ScaleNames(); !scales.empty())
        return attach_scales(session, path, scales);
    set_attribute(session, path, key, value.view());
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
            require_no_netcdf_users(session, path, links);
            session.remove(path);
            return links.write(session);
        }
        case EditKind::Add: return patcher.add(path, {edit.values->dtype(), edit.values->shape()}, *edit.values);
        case EditKind::Replace: return replace_dataset(path, *edit.values, patcher, dependents);
        case EditKind::SetAttribute: return set_edited_attribute(session, path, edit.text, edit.values->read_all());
        case EditKind::RemoveAttribute: return session.remove_attribute(path, edit.text);
    }
}

}  // namespace loupe::hdf5
