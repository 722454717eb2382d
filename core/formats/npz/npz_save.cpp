#include "core/formats/npz/npz_save.h"

#include "core/formats/npy/npy_array.h"
#include "core/formats/npy/npy_output.h"
#include "core/io/zip/zip_save.h"

namespace loupe {
namespace {

std::string npz_name_obstacle(const std::string& name) {
    if (name.find('\0') != std::string::npos) return "a name in a .npz file cannot hold a NUL";
    if (name.size() + npz_suffix.size() > UINT16_MAX) return "a name in a .npz file has at most 65,531 bytes";
    return "";
}

/// It announces its work at once.
ZipContent npz_content(NpyOutput output, Progress& progress) {
    const std::int64_t size_bytes = output.size_bytes();
    progress.expect(size_bytes);
    return {size_bytes,
            [array = std::move(output), &progress](const FileWriter& content) { array.write(content, 0, progress); }};
}

/// The name of a file that is no array stays without the suffix.
std::string renamed_npz_member(const ZipMember& old, const std::string& name) {
    const bool is_name_kept_by_numpy = !name.ends_with(npz_suffix) && !name.ends_with('/');
    return !old.name.ends_with(npz_suffix) && is_name_kept_by_numpy ? name : name + std::string(npz_suffix);
}

void add_npz_structure(const NpzMembers& members, const std::vector<StructureEdit>& edits, ZipChanges& changes,
                       Progress& progress) {
    std::vector<std::string> names;
    for (const ZipMember& member : members.archive().members()) {
        if (member.is_folder()) continue;
        names.push_back(members.name_of(member));
        changes.removed.insert(member.name);
    }
    for (const PlannedTensor& tensor : plan_tensors(names, edits)) {
        std::string member_name = tensor.name + std::string(npz_suffix);
        if (tensor.original_name) {
            const ZipMember& old = members.at(*tensor.original_name);
            changes.removed.erase(old.name);
            member_name = tensor.name == tensor.original_name ? old.name : renamed_npz_member(old, tensor.name);
            if (member_name != old.name) changes.renamed[old.name] = member_name;
        }
        if (!tensor.new_values) continue;
        const NpyOutput output(tensor.new_values, numpy_dtype_for(*tensor.new_values, progress.stop()));
        changes.written.emplace_back(member_name, npz_content(output, progress));
    }
}

}  // namespace

std::string npz_obstacle(const StructureEdit& edit) {
    switch (edit.kind) {
        case StructureEdit::Kind::Rename: return npz_name_obstacle(edit.text);
        case StructureEdit::Kind::Remove: return "";
        case StructureEdit::Kind::Add:
        case StructureEdit::Kind::Replace: {
            const std::string obstacle = npz_name_obstacle(edit.name);
            return obstacle.empty() ? numpy_dtype_obstacle(edit) : obstacle;
        }
        default: return "a .npz file holds no attributes; add a tensor instead, or export to another format";
    }
}

void save_npz(const File& file, const NpzMembers& members, const Changes& changes, Transaction& transaction,
              Progress& progress) {
    ZipChanges zip_changes;
    for (const StorageChange& change : changes.values) {
        const ZipMember& member = members.at(change.tensor_name);
        zip_changes.amended[member.name] = [&](const FileWriter& content) {
            patch_npy_array(content, 0, members.header_of(member).value(), change, progress);
        };
    }
    if (!changes.structure.empty()) add_npz_structure(members, changes.structure, zip_changes, progress);
    save_zip(file, members.archive(), zip_changes, transaction, progress);
}

void export_npz(const Export& job) {
    std::vector<std::pair<std::string, ZipContent>> contents;
    std::int64_t size_bytes = 0;
    for (const ExportedTensor& tensor : job.tensors) {
        if (const std::string obstacle = npz_name_obstacle(tensor.name); !obstacle.empty()) {
            throw Error(ErrorKind::NotImplemented, obstacle);
        }
        contents.emplace_back((tensor.name.empty() ? "data" : tensor.name) + std::string(npz_suffix),
                              npz_content({tensor, job}, job.progress));
        size_bytes = checked_add(size_bytes, contents.back().second.size_bytes);
    }
    const FileWriter& file = job.output.create("");
    file.require_space(size_bytes);
    ZipWriter writer(file, job.progress);
    for (const auto& [name, content] : contents) writer.add(name, content);
    writer.finish();
}

}  // namespace loupe
