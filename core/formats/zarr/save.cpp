#include "core/formats/zarr/save.h"

#include "core/formats/zarr/array_writer.h"
#include "core/formats/zarr/attributes.h"
#include "core/formats/zarr/hierarchy.h"

namespace loupe::zarr {
namespace {

constexpr std::int64_t most_attribute_values = 1 << 20;

std::string dtype_obstacle(DType dtype, int version) {
    try {
        describe_data_type(dtype, version);
    } catch (const Error& error) {
        return error.what();
    }
    return storable_dtype(dtype) == dtype ? ""
                                          : "a Zarr record has no gaps; convert it to " + storable_dtype(dtype).name();
}

std::string attribute_obstacle(const Source& values) {
    if (!is_json_dtype(values.dtype())) return "a Zarr attribute is JSON, which cannot hold " + values.dtype().name();
    return values.shape().num_elements() > most_attribute_values ? "an attribute holds at most a million values" : "";
}

/// Its metadata must be what the values were read by.
Array unchanged_array(const Store& store, const std::string& path) {
    const std::optional<Node> node = Node::read(store, path);
    if (!node || !node->is_array) throw Error(ErrorKind::Conflict, "another program has removed it");
    store.require_unchanged(child_key(path, node->file_name()));
    return Array::parse(*node);
}

/// For an array whose chunks are all thrown away, though the new ones may well be made of them.
void require_unchanged_chunks(const Store& store, const std::string& path, const std::stop_token& stop) {
    std::optional<Array> array;
    try {
        array = unchanged_array(store, path);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Conflict) throw;
        return;  // Nothing can have been read from it.
    }
    const auto check = [&](std::int64_t file) { store.require_unchanged(child_key(path, array->file_key(file))); };
    array->list_files(store, path, INT64_MAX, check, stop);
}

/// An array whose values a save writes: some files of one in the store, or all of a new one.
struct ArrayJob {
    std::string path;
    Array array;
    const StorageChange* change = nullptr;
    std::vector<std::int64_t> files;
};

void for_array(const std::string& path, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        // Errors from reading and writing name their subject already.
        const bool is_named = error.kind() != ErrorKind::NotImplemented && error.kind() != ErrorKind::Conflict;
        throw is_named || path.empty() ? error : error.about(path);
    }
}

}  // namespace

std::string edit_obstacle(const StructureEdit& edit, int version, bool is_lone_array) {
    using Kind = StructureEdit::Kind;
    const bool is_about_members = edit.kind == Kind::Rename || edit.kind == Kind::Remove || edit.kind == Kind::Add;
    if (is_about_members && is_lone_array) return "this store is one array without a name, and not a group";
    if (edit.kind == Kind::Rename && !edit.text.empty()) {
        if (edit.text.starts_with(edit.name + '/')) return "nothing can be moved into itself";
        if (std::string reason = why_bad_path(edit.text); !reason.empty()) return reason;
    }
    if (!edit.values) return "";
    if (edit.kind == Kind::SetAttribute) return attribute_obstacle(*edit.values);
    if (std::string reason = edit.kind == Kind::Add ? why_bad_path(edit.name) : ""; !reason.empty()) return reason;
    return dtype_obstacle(edit.values->dtype(), version);
}

bool is_consolidated_above(const std::filesystem::path& folder) {
    try {
        for (auto above = std::filesystem::weakly_canonical(folder); above.has_relative_path();) {
            above = above.parent_path();
            const StorePtr store = folder_store(above);
            if (store->contains(".zmetadata")) return true;
            const std::optional<Node> group = Node::read(*store, "");
            if (!group) break;
            if (group->version == 3 && !group->metadata["consolidated_metadata"].is_null()) return true;
        }
    } catch (const std::runtime_error&) {
        // What cannot be read here is no part of what the user opened.
    }
    return false;
}

void save_store(const Store& store, const Changes& changes, StoreWriter& writer, Progress& progress) {
    const Hierarchy nodes =
        changes.structure.empty() ? Hierarchy() : edit_hierarchy(store, changes.structure, writer, progress.stop());
    std::vector<ArrayJob> jobs;
    std::map<std::string, std::string> paths_by_origin;
    for (const auto& [path, planned] : nodes) {
        if (planned.new_values) {
            jobs.push_back({path, Array::parse(planned.node)});
            progress.expect(planned.new_values->shape().num_elements());
        } else if (planned.origin) {
            paths_by_origin[*planned.origin] = path;
        }
    }
    for (const StorageChange& change : changes.values) {
        const std::string& origin = change.tensor_name;
        if (!nodes.empty() && !paths_by_origin.contains(origin)) continue;  // It is removed or replaced.
        for_array(origin, [&] {
            ArrayJob job{nodes.empty() ? origin : paths_by_origin[origin], unchanged_array(store, origin), &change};
            job.files = ArrayWriter::plan_changes(job.array, change, progress);
            jobs.push_back(std::move(job));
        });
    }

    for (const ArrayJob& job : jobs) {
        for_array(job.path, [&] {
            if (job.change != nullptr) {
                return ArrayWriter(job.array, job.path, *job.change->values, writer, progress)
                    .write_changes(job.files, *job.change, store, job.change->tensor_name);
            }
            const PlannedNode& planned = nodes.at(job.path);
            ArrayWriter(job.array, job.path, *planned.new_values, writer, progress).write_all();
            if (planned.origin) require_unchanged_chunks(store, *planned.origin, progress.stop());
        });
    }
    write_metadata(store, nodes, writer);
    writer.finish();
}

}  // namespace loupe::zarr
