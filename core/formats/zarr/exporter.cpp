#include "core/formats/zarr/exporter.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/python_loader.h"
#include "core/formats/text.h"
#include "core/formats/zarr/array_writer.h"
#include "core/formats/zarr/attributes.h"
#include "core/io/byte_reader.h"
#include "core/message/base64.h"

namespace loupe::zarr {
namespace {

/// zarr-python cannot open a group with an array of one of the types of ml_dtypes.
DType exported_dtype(DType dtype) {
    if (needs_ml_dtypes(dtype)) {
        return !dtype.is_integer() ? DType::Float32 : dtype.kind() == DType::Kind::Signed ? DType::Int8 : DType::UInt8;
    }
    if (dtype.kind() != DType::Kind::Record) return storable_dtype(dtype);
    std::vector<DType::Field> fields = dtype.fields();
    for (DType::Field& field : fields) field.dtype = exported_dtype(field.dtype);
    return DType::record(std::move(fields));
}

DType stored_in_zarr(const Source& values) {
    const DType dtype = exported_dtype(values.dtype());
    describe_data_type(dtype, 3);
    return dtype;
}

/// A part of a name that can be a folder's.
std::string folder_name_for(std::string part) {
    std::ranges::replace(part, '\\', '_');
    std::ranges::replace(part, '\0', '_');
    if (part.size() > 240) part = abbreviated(part, 200);
    return why_bad_path(part).empty() ? part : "_" + part;
}

class StoreExport {
public:
    explicit StoreExport(const Export& job) : job_(job), writer_(folder_writer(job.output)) {}

    void run() {
        for (const ExportedTensor& tensor : job_.tensors) {
            const bool is_lone = tensor.name.empty() && job_.tensors.size() == 1;
            arrays_.emplace(is_lone ? "" : path_for(tensor.name.empty() ? "data" : tensor.name, true), tensor);
        }
        if (!arrays_.contains("")) groups_.try_emplace("", Json::of_object());
        for (const auto& [name, attributes] : job_.attributes) {
            if (!arrays_.contains("")) {
                add_attributes(groups_[name.empty() ? "" : path_for(name, false)], name, attributes);
                continue;
            }
            std::vector<Attribute>& own = arrays_.at("").attributes;
            own.insert(own.begin(), attributes.begin(), attributes.end());
        }
        for (const auto& [path, tensor] : std::map(arrays_)) {
            name_scales(path, tensor);
            add_coordinates(path, tensor);
        }

        for (const auto& [path, tensor] : arrays_) job_.progress.expect(tensor.values->shape().num_elements());
        for (const auto& [path, tensor] : arrays_) write_array(path, tensor);
        for (const auto& [path, attributes] : groups_) write_node(path, Node::new_group(3), attributes);
    }

private:
    /// Makes the groups on its way. In other formats a name may be anything, and "a" and "a/b" may both be tensors.
    std::string path_for(const std::string& name, bool is_array) {
        std::string path;
        for (std::size_t start = 0, end = 0; start <= name.size(); start = end + 1) {
            end = std::min(name.find('/', start), name.size());
            const bool is_group = !is_array || end < name.size();
            path = child_key(path, folder_name_for(name.substr(start, end - start)));
            while (arrays_.contains(path) || (!is_group && groups_.contains(path))) path += '_';
            if (is_group) groups_.try_emplace(path, Json::of_object());
        }
        if (const std::string reason = why_bad_path(path); !reason.empty()) {
            throw Error(ErrorKind::NotImplemented, "'" + abbreviated(name, 200) + "' cannot be exported: " + reason);
        }
        if (path != name) job_.note(fmt::format("'{}' is named '{}' in the store", name, path));
        return path;
    }

    /// In HDF5 the coordinates of an axis have no axis name themselves, and xarray wants one for every array.
    void name_scales(const std::string& path, const ExportedTensor& tensor) {
        for (const AxisInfo& axis : tensor.axes) {
            const auto scale = arrays_.find(child_key(parent_key(path), axis.name));
            if (axis.name.empty() || scale == arrays_.end() || scale->second.values->ndim() != 1) continue;
            std::vector<AxisInfo>& own = scale->second.axes;
            own.resize(1);
            if (own.front().name.empty()) own.front().name = axis.name;
        }
    }

    /// As xarray has them: an array beside this one, under the name of the axis.
    void add_coordinates(const std::string& path, const ExportedTensor& tensor) {
        for (const AxisInfo& axis : tensor.axes) {
            if (!axis.coordinates) continue;
            const std::string sibling = child_key(parent_key(path), axis.name);
            const auto has_it = [&](const auto& entry) { return last_part(entry.first) == axis.name; };
            if (!path.empty() && (arrays_.contains(sibling) || std::ranges::any_of(arrays_, has_it))) continue;
            const bool has_place = !path.empty() && !axis.name.empty() && !groups_.contains(sibling) &&
                                   last_part(sibling) == axis.name && why_bad_path(sibling).empty();
            const std::optional<DType> stored = has_place ? storable_coordinates(*axis.coordinates) : std::nullopt;
            if (!stored) {
                job_.note(fmt::format("left out the coordinates of the axis '{}'", axis.name));
                continue;
            }
            ExportedTensor coordinates{sibling, axis.coordinates, *stored, {}, {{axis.name}}};
            if (!axis.units.empty()) coordinates.attributes.push_back(Attribute::of_text("units", axis.units));
            arrays_.emplace(sibling, std::move(coordinates));
        }
    }

    static std::optional<DType> storable_coordinates(const Source& coordinates) {
        try {
            return stored_in_zarr(coordinates);
        } catch (const Error&) {
            return std::nullopt;
        }
    }

    void add_attributes(Json& object, const std::string& owner, const std::vector<Attribute>& attributes) const {
        for (const Attribute& attribute : attributes) {
            const Tensor values = attribute.exact();
            const bool is_text = values.dtype().kind() == DType::Kind::Bytes;
            if (!is_json_dtype(values.dtype()) && !is_text) {
                job_.note(fmt::format("the attribute '{}' of '{}' is stored as text, since JSON cannot hold {}",
                                      attribute.name, owner, values.dtype().name()));
            }
            const Json json = json_of_values(values.view());
            object.set(attribute.name, attribute.is_json ? Json::parse(json.text) : json);
        }
    }

    void write_array(const std::string& path, const ExportedTensor& tensor) const {
        Node node = new_array_node(3, *tensor.values, tensor.stored, job_.progress.stop());
        Json attributes = Json::of_object();
        std::vector<Attribute> given = tensor.attributes;
        if (std::ranges::any_of(tensor.axes, [](const AxisInfo& axis) { return !axis.name.empty(); })) {
            std::vector<Json> names;
            for (const AxisInfo& axis : tensor.axes)
                names.push_back(axis.name.empty() ? Json{} : Json::of_text(axis.name));
            node.metadata.set("dimension_names", Json::of_list(std::move(names)));
            // These say the same, in the ways of version 2 and of HDF5.
            std::erase_if(
                given, [](const Attribute& one) { return one.name == axis_names_key || one.name == "DIMENSION_LIST"; });
        }
        add_attributes(attributes, tensor.name, given);
        encode_missing_value(attributes, tensor.stored);
        const Array array = Array::parse(node);
        ArrayWriter(array, path, *tensor.values, *writer_, job_.progress).write_all();
        write_node(path, std::move(node), attributes);
    }

    /// xarray wants the marker of missing values as a single value, and a float as the base64 of a double.
    static void encode_missing_value(Json& attributes, DType dtype) {
        const Json& given = attributes["_FillValue"];
        const Json value = given.kind == Json::Kind::List && given.items.size() == 1 ? given.items[0] : given;
        if (value.kind != Json::Kind::Number) return;
        std::string bits;
        if (dtype.kind() == DType::Kind::Float) append_number(bits, value.as_double());
        attributes.set("_FillValue", bits.empty() ? value : Json::of_text(to_base64(bits)));
    }

    void write_node(const std::string& path, Node node, const Json& attributes) const {
        node.metadata.set("attributes", attributes);
        write_json_file(*writer_, child_key(path, node.file_name()), node.metadata);
    }

    const Export& job_;
    std::unique_ptr<StoreWriter> writer_;
    std::map<std::string, ExportedTensor> arrays_;
    /// Their attributes.
    std::map<std::string, Json> groups_;
};

}  // namespace

const Exporter& zarr_exporter() {
    static const Exporter exporter{.extensions = "zarr",
                                   .holds_several = true,
                                   .holds_attributes = true,
                                   .is_folder = true,
                                   .stored_as = stored_in_zarr,
                                   .write = [](const Export& job) { StoreExport(job).run(); },
                                   .holds_axes = true};
    return exporter;
}

}  // namespace loupe::zarr
