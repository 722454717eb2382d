#include "core/formats/hdf5/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/formats/hdf5/chunk_store.h"
#include "core/formats/hdf5/dataset.h"
#include "core/formats/hdf5/flat_source.h"
#include "core/formats/hdf5/virtual_plan.h"

namespace loupe::hdf5 {
namespace {

/// Opens one dataset, and the sources of its sources once each.
class ValueOpener {
public:
    ValueOpener(const Finder& finder, std::stop_token stop) : finder_(finder), stop_(std::move(stop)) {}

    Values open(const Found& dataset, const std::string& name) {
        const DatasetInfo& info = dataset.object.dataset;
        if (const auto obstacle = read_obstacle(info)) throw Error(*obstacle);
        if (info.storage == Storage::Virtual) return open_virtual(dataset, name);
        if (info.storage == Storage::External || (info.storage == Storage::Contiguous && !info.type.needs_library)) {
            return flat_values(dataset);
        }
        return {chunked_source(dataset, finder_.home().input->file(), name), info.type.warning};
    }

private:
    static constexpr std::size_t deepest_nesting = 4;

    Values open_virtual(const Found& dataset, const std::string& name) {
        if (!ancestors_.insert(dataset.object.id).second || ancestors_.size() > deepest_nesting) {
            throw Error(ErrorKind::BadFile, "virtual datasets are their own sources, or nested more than 4 deep");
        }
        const auto source_at = [&](const std::string& file, const std::string& path) {
            throw_if_stopped(stop_);
            return open_source(*dataset.file, file, path, name);
        };
        VirtualPlan plan =
            plan_virtual(dataset.object.dataset, dataset.file->session->mappings(dataset.path, stop_), source_at);
        ancestors_.erase(dataset.object.id);
        return {virtual_source(std::move(plan.shape), fill_value_of(dataset.object.dataset), std::move(plan.parts)),
                std::move(plan.warning)};
    }

    /// The source is null if it is missing.
    Values open_source(const LinkedFile& from, const std::string& file, const std::string& path,
                       const std::string& name) {
        const std::string shown = file == "." ? path : file + "::" + path;
        try {
            const Found found = finder_.find(file == "." ? from : finder_.open(from, file), path);
            if (found.object.error) throw Error(*found.object.error);
            if (found.object.kind != Object::Kind::Dataset) return {};
            if (const auto known = opened_.find(found.object.id); known != opened_.end()) return known->second;
            Values values = open(found, fmt::format("{}: its source {}", name, shown));
            return opened_[found.object.id] = std::move(values);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::NotFound) return {};
            throw error.about("its source " + shown);
        }
    }

    const Finder& finder_;
    std::stop_token stop_;
    // By object id.
    std::set<std::string> ancestors_;
    std::map<std::string, Values> opened_;
};

}  // namespace

Values open_values(const Finder& finder, const Found& dataset, const std::string& name) {
    return ValueOpener(finder, {}).open(dataset, name);
}

Shape shape_to_list(const Finder& finder, const Found& dataset, const std::stop_token& stop) {
    const DatasetInfo& info = dataset.object.dataset;
    if (const auto obstacle = read_obstacle(info)) throw Error(*obstacle);
    for (const Segment& segment : info.segments) storage_file(dataset, segment.file);
    if (info.storage != Storage::Virtual) return info.shape.value();
    const std::vector<Mapping> mappings = dataset.file->session->mappings(dataset.path, stop);
    const auto needs_its_source = [&](const Mapping& mapping) {
        return unlimited_axis(mapping.in_virtual) || dataset.file->input->is_external(mapping.file);
    };
    if (std::ranges::none_of(mappings, needs_its_source)) return info.shape.value();
    return ValueOpener(finder, stop).open(dataset, dataset.path).source->shape();
}

std::shared_ptr<const File> storage_file(const Found& dataset, const std::string& named) {
    try {
        return Finder::companion(*dataset.file, named)->file();
    } catch (const Error& error) {
        // NotFound would say that there is no such tensor.
        const ErrorKind kind = error.kind() == ErrorKind::NotFound ? ErrorKind::BadFile : error.kind();
        throw Error(kind, error.what()).about("its values are in another file");
    }
}

}  // namespace loupe::hdf5
