#include "core/formats/hdf5/scales.h"

#include <algorithm>
#include <set>

#include "core/formats/hdf5/attributes.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/sources.h"

namespace loupe::hdf5 {
namespace {

AxisInfo axis_from_scale(const Finder& finder, const Found& scale, std::int64_t length) {
    const auto facts = attributes_named(*scale.file->session, scale.path, {"NAME", "units"});
    AxisInfo axis{scale.path.substr(scale.path.rfind('/') + 1)};
    const std::string name = text_in(facts[0]);
    if (name.starts_with("This is a netCDF dimension but not a netCDF variable")) return axis;
    if (!name.empty()) axis.name = name;
    axis.units = text_in(facts[1]);
    try {
        SourcePtr values = open_values(finder, scale, scale.path).source;
        if (values->shape() == Shape{length}) axis.coordinates = std::move(values);
    } catch (const Error&) {
        return axis;  // A scale that cannot be read still names its axis.
    }
    return axis;
}

std::vector<ScaleLinks::User> users_in(const Tensor& value) {
    std::vector<ScaleLinks::User> users;
    const DType dtype = value.dtype();
    if (value.shape().ndim() != 1 || dtype.kind() != DType::Kind::Record || dtype.fields().size() != 2 ||
        dtype.fields()[0].dtype != DType::String || !dtype.fields()[1].dtype.is_integer()) {
        return users;
    }
    for (std::int64_t index = 0; index < value.shape()[0]; ++index) {
        const Scalar user = value.view().at({index});
        users.push_back({normal_name(user.item(0).text()), user.item(1).to<std::int32_t>()});
    }
    return users;
}

void read_links_of(Session& session, const std::string& path, ScaleLinks& links) {
    if (session.describe(path).kind != Object::Kind::Dataset) return;
    const auto lists = attributes_named(session, path, {scales_attribute, users_attribute});
    if (auto scales = lists[0] ? scale_names_in(*lists[0]) : ScaleNames(); !scales.empty()) links.scales[path] = scales;
    if (auto users = lists[1] ? users_in(*lists[1]) : std::vector<ScaleLinks::User>(); !users.empty())
        links.users[path] = users;
}

void write_references(Session& session, const std::string& path, const char* name, const std::vector<Scalar>& items) {
    if (items.empty()) return session.remove_attribute(path, name);
    Tensor values = Tensor::zeros({std::ssize(items)}, items.front().dtype());
    for (std::int64_t index = 0; index < std::ssize(items); ++index) values.view().slice({index}).fill(items[index]);
    set_attribute(session, path, name, values.view(), TextForm::Reference);
}

}  // namespace

std::vector<AxisInfo> axes_of(const Finder& finder, const Found& dataset) {
    const DatasetInfo& info = dataset.object.dataset;
    if (!info.shape) return {};
    const std::size_t own_axes = info.shape->dims().size() - static_cast<std::size_t>(info.item_axes);
    const auto lists = attributes_named(*dataset.file->session, dataset.path, {scales_attribute, labels_attribute});
    std::vector<AxisInfo> axes(info.shape->dims().size());
    const ScaleNames scales = lists[0] ? scale_names_in(*lists[0]) : ScaleNames();
    for (std::size_t axis = 0; axis < own_axes && scales.size() == own_axes; ++axis) {
        if (scales[axis].empty()) continue;
        // Deleting a scale leaves the references to it.
        const Found scale = finder.find(*dataset.file, scales[axis].front());
        if (scale.object.kind != Object::Kind::Dataset) continue;
        axes[axis] = axis_from_scale(finder, scale, info.shape->dims()[axis]);
    }
    if (lists[1] && lists[1]->dtype() == DType::String && lists[1]->shape() == Shape{own_axes}) {
        const std::vector<std::string> labels = lists[1]->view().to_vector<std::string>();
        for (std::size_t axis = 0; axis < own_axes; ++axis) {
            if (!labels[axis].empty()) axes[axis].name = escaped(labels[axis]);
        }
    }
    return axes;
}

ScaleNames scale_names_in(const Tensor& value) {
    ScaleNames names;
    if (value.dtype() != DType::ragged(DType::String) || value.shape().ndim() != 1) return names;
    for (std::int64_t axis = 0; axis < value.shape()[0]; ++axis) {
        const Scalar list = value.view().at({axis});
        names.emplace_back();
        for (std::int64_t i = 0; i < list.item_count(); ++i) names.back().push_back(normal_name(list.item(i).text()));
    }
    return names;
}

ScaleLinks ScaleLinks::around(Session& session, const std::string& path) {
    ScaleLinks links;
    read_links_of(session, path, links);
    std::set<std::string> neighbours;
    for (const auto& [dataset, axes] : links.scales) {
        for (const auto& names : axes) neighbours.insert(names.begin(), names.end());
    }
    for (const auto& [scale, its_users] : links.users) {
        for (const User& user : its_users) neighbours.insert(user.dataset);
    }
    for (const std::string& neighbour : neighbours) read_links_of(session, neighbour, links);
    return links;
}

void ScaleLinks::forget(const std::string& path) {
    for (auto& [dataset, axes] : scales) {
        for (auto& names : axes) dataset == path ? names.clear() : void(std::erase(names, path));
    }
    for (auto& [scale, its_users] : users) {
        std::erase_if(its_users,
                      [&, is_it = scale == path](const User& user) { return is_it || user.dataset == path; });
    }
}

void ScaleLinks::write(Session& session) const {
    const auto exists = [&](const std::string& path) { return session.describe(path).kind == Object::Kind::Dataset; };
    for (const auto& [dataset, axes] : scales) {
        std::vector<Scalar> lists;
        bool has_any = false;
        for (const auto& names : axes) {
            std::vector<Scalar> references;
            for (const std::string& name : names) {
                if (exists(name)) references.push_back(Scalar::from_text("/" + name));
            }
            has_any = has_any || !references.empty();
            lists.push_back(Scalar::from_items(DType::ragged(DType::String), references));
        }
        if (!has_any) lists.clear();
        if (exists(dataset)) write_references(session, dataset, scales_attribute, lists);
    }
    const DType user_dtype = DType::record({{"dataset", DType::String}, {"dimension", DType::Int32}});
    for (const auto& [scale, its_users] : users) {
        std::vector<Scalar> records;
        for (const User& user : its_users) {
            if (!exists(user.dataset)) continue;
            records.push_back(Scalar::from_items(user_dtype, {Scalar::from_text("/" + user.dataset), user.axis}));
        }
        if (exists(scale)) write_references(session, scale, users_attribute, records);
    }
}

}  // namespace loupe::hdf5
