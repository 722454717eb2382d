#include "core/formats/torch/checkpoint.h"

#include <fmt/core.h>

#include <optional>

#include "core/formats/pickle/numpy_arrays.h"
#include "core/formats/safetensors/safetensors_header.h"
#include "core/formats/text.h"
#include "core/formats/torch/legacy.h"
#include "core/formats/torch/rebuild.h"
#include "core/io/byte_reader.h"

namespace loupe::torch {
namespace {

using pickle::Tree;
using pickle::Value;

/// Whether the first member is the pickle, as PyTorch writes it. That tells a truncated file, which has no directory.
bool starts_as_checkpoint(const Bytes& file) {
    constexpr std::size_t name_offset_bytes = 30;
    const std::string start = file.read_start(1024);
    if (start.size() < name_offset_bytes || !start.starts_with("PK\3\4")) return false;
    const std::string_view name =
        std::string_view(start).substr(name_offset_bytes, load_number<std::uint16_t>(&start[name_offset_bytes - 4]));
    return name.ends_with("/data.pkl") && std::string_view(start).substr(name_offset_bytes + name.size(), 2) == "FB";
}

/// The folder of the pickle and the storages, with its "/". Zipping the folder again may have put it into another.
std::optional<std::string> folder_of(const ZipArchive& archive) {
    constexpr std::string_view pickle_name = "data.pkl";
    for (const ZipMember& member : archive.members()) {
        if (member.name != pickle_name && !member.name.ends_with("/data.pkl")) continue;
        std::string folder = member.name.substr(0, member.name.size() - pickle_name.size());
        for (const char* companion : {"version", ".data/version", "data/0"}) {
            if (archive.find(folder + companion) != nullptr) return folder;
        }
    }
    return std::nullopt;
}

pickle::Origin origin_of(const ZipMember& member) {
    return {.id = member.name, .member = member.name, .storage_text = member.is_stored() ? "" : "deflated"};
}

/// The pickle "STEM.pkl", whose storages are in "STEM/".
void add_member(Tree& tree, const std::string& name, const ZipArchivePtr& archive, const std::string& stem,
                bool is_big_endian) {
    const auto find_storage = [&](const std::string& key) {
        const ZipMember* const member = archive->find(stem + "/" + key);
        if (member == nullptr) {
            return missing_buffer(key,
                                  fmt::format("the file is damaged: it lacks the storage '{}'", abbreviated(key, 80)));
        }
        if (!member->obstacle().empty()) return missing_buffer(key, member->obstacle(), ErrorKind::NotImplemented);
        return std::make_shared<pickle::Buffer>(pickle::Buffer{
            origin_of(*member), member->size_bytes, [archive, member] { return archive->content(*member); }});
    };
    const ZipMember& member = archive->at(stem + ".pkl");
    const auto graph = std::make_shared<pickle::Graph>(archive->content(member));
    std::int64_t offset_bytes = 0;
    const Value root = graph->load(offset_bytes);
    if (!name.empty() && root.size() == 0) return;
    Rebuilder rebuilder(Storages(origin_of(member), find_storage, is_big_endian));
    tree.add(name, root, origin_of(member), rebuilder);
}

Checkpoint::Kind read_archive(Tree& tree, const ZipArchivePtr& archive) {
    const std::optional<std::string> folder = folder_of(*archive);
    if (!folder) {
        throw Error(ErrorKind::BadFile,
                    archive->bytes()->name() + ": the PyTorch file is damaged: it lacks its data.pkl");
    }
    const ZipMember* const order = archive->find(*folder + "byteorder");
    const bool is_big_endian = order != nullptr && archive->read_start(*order, 3) == "big";
    const bool is_script = archive->find(*folder + "constants.pkl") != nullptr;
    tree.add_remark({"saved as", is_script ? "TorchScript" : "PyTorch's zip format"});
    add_member(tree, "", archive, *folder + "data", is_big_endian);
    // A frozen module has all its weights there.
    if (is_script) add_member(tree, "constants", archive, *folder + "constants", is_big_endian);
    return is_script ? Checkpoint::Kind::TorchScript : Checkpoint::Kind::Zip;
}

void read_legacy(Tree& tree, const BytesPtr& file) {
    const LegacyFile legacy = LegacyFile::read(file, {});
    Rebuilder rebuilder(Storages({}, legacy.finder));
    tree.add_remark({"saved as", "PyTorch's legacy format"});
    tree.add("", legacy.root, {}, rebuilder);
}

/// Several pickles in a row are numbered, like the items of a list.
void read_pickles(Tree& tree, const BytesPtr& file, Checkpoint& checkpoint) {
    const auto graph = std::make_shared<pickle::Graph>(file);
    std::int64_t offset_bytes = 0;
    std::vector<Value> roots{graph->load(offset_bytes)};
    try {
        while (offset_bytes < file->size_bytes()) roots.push_back(graph->load(offset_bytes));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        tree.add_remark({"warning", fmt::format("the last {} bytes are not shown: {}",
                                                file->size_bytes() - offset_bytes, abbreviated(error.what(), 400))});
    }
    Rebuilder rebuilder{Storages({})};
    tree.add_remark({"saved as", roots.size() == 1 ? "a pickle" : fmt::format("{} pickles in a row", roots.size())});
    tree.add("", roots.size() == 1 ? roots.front() : graph->tuple_of(roots), {}, rebuilder);
    checkpoint.pickle_count = std::ssize(roots);
    for (pickle::NodeId node = 0; node < graph->node_count(); ++node) {
        if (pickle::is_joblib_array({*graph, node})) checkpoint.kind = Checkpoint::Kind::Joblib;
    }
}

bool is_pickle(const BytesPtr& file) {
    const std::string start = file->read_start(3);
    if (start.size() < 3) return false;
    // The length of a safetensors header may start with the same two bytes.
    if (start[0] == '\x80')
        return start[1] >= 2 && start[1] <= 5 && start[2] != 0 && !safetensors::Header::starts(*file);
    // Protocols 0 and 1 have no signature, so the file must prove to be a container or object.
    if (std::string_view("(]}c").find(start[0]) == std::string_view::npos) return false;
    if (file->read_text({file->size_bytes() - 1, 1}) != ".") return false;
    try {
        std::int64_t offset_bytes = 0;
        pickle::Graph graph(file);
        return graph.load(offset_bytes).has_parts();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

bool Checkpoint::is_one(const std::shared_ptr<const File>& file) {
    if (LegacyFile::starts(*file) || is_pickle(file) || starts_as_checkpoint(*file)) return true;
    try {
        const ZipArchivePtr archive = ZipArchive::open_if_zip(file);
        return archive && folder_of(*archive);
    } catch (const Error&) {
        return false;
    }
}

Checkpoint Checkpoint::read(const std::shared_ptr<const File>& file) {
    Checkpoint checkpoint;
    auto tree = std::make_unique<Tree>(file->name());
    if (LegacyFile::starts(*file)) {
        checkpoint.kind = Kind::Legacy;
        read_legacy(*tree, file);
    } else if (is_pickle(file)) {
        read_pickles(*tree, file, checkpoint);
    } else {
        checkpoint.archive = ZipArchive::open(file);
        checkpoint.kind = read_archive(*tree, checkpoint.archive);
    }
    checkpoint.tree = std::move(tree);
    return checkpoint;
}

}  // namespace loupe::torch
