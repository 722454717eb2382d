#include "core/formats/hdf5/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/formats/hdf5/attributes.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/names.h"
#include "core/formats/hdf5/patch.h"
#include "core/formats/hdf5/scales.h"
#include "core/formats/hdf5/values.h"
#include "core/io/transaction.h"

namespace loupe::hdf5 {
namespace {

constexpr const char* scale_class = "DIMENSION_SCALE";

std::string storable_name(std::string name) {
    std::ranges::replace(name, '\0', '_');
    return normal_name(name);
}

/// One for each tensor. Other formats have names that HDF5 takes for the same, and tensors "a" beside "a/b".
std::vector<std::string> paths_for(const Export& job) {
    std::set<std::string> taken;
    std::vector<std::string> paths;
    for (const ExportedTensor& tensor : job.tensors) {
        const std::string& path = paths.emplace_back(storable_name(tensor.name));
        for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
            taken.insert(path.substr(0, end));
        }
    }
    // Those that can keep their names go first.
    for (const bool keeps_name : {true, false}) {
        for (std::size_t i = 0; i < paths.size(); ++i) {
            const std::string& name = job.tensors[i].name;
            if (keeps_name) {
                if (paths[i] != name || name.empty() || !taken.insert(name).second) paths[i].clear();
            } else if (paths[i].empty()) {
                paths[i] = storable_name(name).empty() ? "data" : storable_name(name);
                while (!taken.insert(paths[i]).second) paths[i] += '_';
                if (!name.empty())
                    job.note(fmt::format("'{}' is named '{}', as HDF5 cannot hold its name", name, paths[i]));
            }
        }
    }
    return paths;
}

class Hdf5Writer {
public:
    Hdf5Writer(const Export& job, const FileWriter& file)
        : job_(job), patcher_(file, job.progress, Session::create(file, job.progress.stop())), paths_(paths_for(job)) {
        for (std::size_t i = 0; i < paths_.size(); ++i) {
            tensors_[paths_[i]] = &job.tensors[i];
            const auto is_mark = [](const Attribute& one) { return one.name == "CLASS" && one.value == scale_class; };
            if (std::ranges::any_of(job.tensors[i].attributes, is_mark)) marked_scales_.push_back(paths_[i]);
        }
    }

    void write() {
        for (const std::string& path : paths_) {
            const ExportedTensor& tensor = *tensors_.at(path);
            patcher_.add(path, {tensor.stored, tensor.values->shape()}, *tensor.values, job_.device);
            write_attributes(path, tensor.attributes);
            write_axes(path, tensor);
        }
        for (const auto& [group, attributes] : job_.attributes) {
            const std::string path = storable_name(group);
            if (!tensors_.contains(path)) patcher_.session().make_group(path);
            write_attributes(path, attributes);
        }
        for (const auto& [scale, users] : links_.users) {
            set_attribute(patcher_.session(), scale, "CLASS", text_value(scale_class).view(), TextForm::Fixed);
        }
        links_.write(patcher_.session());
        patcher_.finish();
    }

private:
    static Tensor text_value(const std::string& text) {
        return Tensor::from_data_and_shape(std::vector{text}, Shape{});
    }

    void write_attributes(const std::string& path, const std::vector<Attribute>& attributes) {
        for (const Attribute& attribute : attributes) {
            const std::string& name = attribute.name;
            // These describe the axes before any view, and are made anew.
            if (name == labels_attribute || name == scales_attribute || name == users_attribute) continue;
            if (name == "_Netcdf4Coordinates") continue;
            std::optional<Tensor> value;
            try {
                value = attribute.exact();
                // The library reads these only as fixed text.
                const bool is_fixed = name == "CLASS" || name == "NAME";
                set_attribute(patcher_.session(), path, name, value->view(),
                              is_fixed ? TextForm::Fixed : TextForm::Variable);
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Cancelled || (value && error.kind() != ErrorKind::InvalidArgument))
                    throw;
                job_.note(fmt::format("the attribute '{}' of '/{}' is left out: {}", name, path, error.what()));
            }
        }
    }

    /// The exported tensor that an axis is named after, beside the dataset or in a group above it, or else a scale that
    /// has its coordinates.
    std::optional<std::string> scale_for(const std::string& path, const AxisInfo& axis, std::int64_t length) const {
        for (std::string group = path; !axis.name.empty() && !group.empty();) {
            const std::size_t slash = group.rfind('/');
            group.resize(slash == std::string::npos ? 0 : slash);
            const auto found = tensors_.find(name_within(group, axis.name));
            if (found == tensors_.end() || found->second->values->shape() != Shape{length}) continue;
            // A dimension of netCDF is a scale without coordinates.
            const bool is_dimension = !axis.coordinates && std::ranges::count(marked_scales_, found->first) > 0;
            if (is_dimension || has_coordinates(*found->second->values, axis)) return found->first;
        }
        for (const std::string& other : marked_scales_) {
            if (has_coordinates(*tensors_.at(other)->values, axis)) return other;
        }
        return std::nullopt;
    }

    bool has_coordinates(const Source& values, const AxisInfo& axis) const {
        const SourcePtr& coordinates = axis.coordinates;
        if (!coordinates || coordinates->shape() != values.shape() || coordinates->dtype() != values.dtype())
            return false;
        const BlockGrid grid = BlockGrid::contiguous(values.shape(), handy_count(values.dtype()));
        for (std::int64_t block = 0; block < grid.count(); ++block) {
            const Tensor part = values.read(grid[block], job_.progress.stop());
            if (!part.view().compare(coordinates->read(grid[block], job_.progress.stop()).view())) return false;
        }
        return true;
    }

    void write_axes(const std::string& path, const ExportedTensor& tensor) {
        std::vector<std::string> labels;
        for (const AxisInfo& axis : tensor.axes) {
            const auto number = static_cast<std::int32_t>(labels.size());
            labels.push_back(axis.name.substr(0, axis.name.find('\0')));
            const auto scale = scale_for(path, axis, tensor.values->shape()[number]);
            if (scale && *scale != path) {
                links_.scales.try_emplace(path, tensor.axes.size()).first->second[labels.size() - 1] = {*scale};
                links_.users[*scale].push_back({path, number});
            } else if (!scale && axis.coordinates) {
                job_.note(fmt::format("'{}': the coordinates of axis {} are left out", path, number));
            }
        }
        if (std::ranges::all_of(labels, [](const std::string& label) { return label.empty(); })) return;
        set_attribute(patcher_.session(), path, labels_attribute,
                      Tensor::from_data_and_shape(labels, {labels.size()}).view());
    }

    const Export& job_;
    Patcher patcher_;
    std::vector<std::string> paths_;
    std::map<std::string, const ExportedTensor*> tensors_;
    /// Those that were scales in the file that they come from.
    std::vector<std::string> marked_scales_;
    ScaleLinks links_;
};

void write_hdf5(const Export& job) {
    std::int64_t total_bytes = 0;
    for (const ExportedTensor& tensor : job.tensors) {
        total_bytes = checked_add(total_bytes,
                                  checked_multiply(tensor.values->shape().num_elements(), tensor.stored.item_bytes()));
    }
    const FileWriter& file = job.output.create("");
    file.require_space(total_bytes);
    job.progress.expect(total_bytes);
    Hdf5Writer(job, file).write();
}

}  // namespace

const Exporter& exporter() {
    static const Exporter one{.extensions = "h5 hdf5",
                              .holds_several = true,
                              .holds_attributes = true,
                              .stored_as = [](const Source& values) { return storable_as(values.dtype()); },
                              .write = write_hdf5,
                              .holds_axes = true};
    return one;
}

}  // namespace loupe::hdf5
