#include "core/formats/npz/npz.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/compute/parallel.h"
#include "core/formats/npy/npy_array.h"
#include "core/formats/npy/npy_output.h"
#include "core/formats/npz/npz_save.h"
#include "core/formats/npz/scipy_sparse.h"
#include "core/formats/python_loader.h"
#include "core/formats/torch/object_arrays.h"
#include "core/io/zip/directory.h"
#include "core/source/chunk_cache.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

class NpzContainer final : public Container {
public:
    NpzContainer(std::shared_ptr<const File> file, std::int64_t cache_bytes)
        : file_(std::move(file)),
          members_(ZipArchive::open(file_, cache_bytes)),
          sparse_(ScipySparse::find(members_)) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        constexpr std::size_t batch_length = 1024;
        if (!group.empty()) throw Error(ErrorKind::NotFound, file_->name() + ": a .npz file has no groups");
        // Each member has a header of its own, and a deflated one must be inflated for it.
        for (auto rest = members_.archive().members(); !rest.empty();) {
            const auto batch = rest.first(std::min(batch_length, rest.size()));
            rest = rest.subspan(batch.size());
            std::vector<std::optional<Entry>> entries(batch.size());
            parallel_for(std::ssize(batch), 128, [&](std::int64_t begin, std::int64_t end) {
                for (auto i = static_cast<std::size_t>(begin); i < static_cast<std::size_t>(end); ++i) {
                    throw_if_stopped(stop);
                    if (!batch[i].is_folder()) entries[i] = members_.entry_of(batch[i]);
                }
            });
            for (std::optional<Entry>& entry : entries) {
                if (entry) found(std::move(*entry));
            }
        }
        if (sparse_) found(sparse_->entry(members_));
    }

    StoredTensor open(const std::string& name) const override {
        return is_dense(name) ? sparse_->open(members_) : members_.open(members_.at(name));
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        if (name.empty()) {
            const std::string& comment = members_.archive().directory().comment;
            return comment.empty() ? std::vector<Attribute>() : std::vector{Attribute::of_text("comment", comment)};
        }
        if (is_dense(name)) return {};
        const ZipMember& member = members_.at(name);
        const auto header = member.obstacle().empty() ? members_.header_of(member) : std::nullopt;
        return header ? npy_attributes(*header) : std::vector<Attribute>();
    }

    std::optional<std::string> default_tensor() const override {
        return sparse_ ? std::optional<std::string>(ScipySparse::name) : std::nullopt;
    }

    std::string obstacle(const StructureEdit& edit) const override {
        return is_dense(edit.name) ? "it is not stored, but made from the parts of a sparse matrix"
                                   : npz_obstacle(edit);
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        save_npz(*file_, members_, changes, transaction, progress);
    }

    /// As a PickleFinder.
    BytesPtr pickle_of(const std::string& name) const {
        const ZipMember* const member = members_.find(name);
        const auto header =
            member != nullptr && member->obstacle().empty() ? members_.header_of(*member) : std::nullopt;
        if (!header || !header->descr.has_objects) return nullptr;
        return bytes_within(members_.archive().content(*member),
                            {header->data_offset_bytes, member->size_bytes - header->data_offset_bytes});
    }

private:
    bool is_dense(const std::string& name) const { return sparse_ && name == ScipySparse::name; }

    std::shared_ptr<const File> file_;
    NpzMembers members_;
    std::optional<ScipySparse> sparse_;
};

bool is_npz(const Input& input) {
    const ZipArchivePtr archive = ZipArchive::open_if_zip(input.file());
    if (!archive) return false;
    const auto members = archive->members();
    // `np.savez` without arrays writes an empty archive, and `np.load` takes an array under any name.
    return members.empty() ||
           std::ranges::any_of(members, [](const ZipMember& member) { return member.name.ends_with(npz_suffix); }) ||
           (members[0].obstacle().empty() &&
            archive->read_start(members[0], std::ssize(NpyHeader::magic)) == NpyHeader::magic);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format sets the signature.
std::unique_ptr<Container> open_npz(InputPtr input) {
    const auto& cache = input->cache();
    auto arrays = std::make_unique<NpzContainer>(input->file(),
                                                 cache ? cache->budget_bytes() / 4 : ZipArchive::default_cache_bytes);
    const auto find = [own = arrays.get()](const std::string& name) { return own->pickle_of(name); };
    return with_object_arrays(std::move(arrays), input->name(), find);
}

PythonLoader scipy_sparse_in_python(const PythonRequest& request) {
    const std::string load = "x = scipy.sparse.load_npz(" + quoted_utf8(request.path) + ")";
    if (request.shape.ndim() != 2 || request.is_whole()) {
        return {{"import scipy.sparse"}, load + ".toarray()" + request.index() + "\n"};
    }
    // Only the part is made dense.
    PythonRequest matrix = request;
    matrix.dropped.assign(2, false);
    return {
        {"import scipy.sparse"},
        fmt::format("{}.tocsr(){}.toarray().reshape({})\n", load, matrix.index(), request.result_shape().to_string())};
}

PythonLoader npz_in_python(const PythonRequest& request) {
    if (request.name == ScipySparse::name) return scipy_sparse_in_python(request);
    if (auto loader = object_array_in_python(open_npz, request)) return *std::move(loader);
    const std::string path = quoted_utf8(request.path);
    if (request.dtype == DType::Float8E5M2) {
        const std::string bytes =
            fmt::format("zipfile.ZipFile({}).read({})", path, quoted_utf8(request.name + std::string(npz_suffix)));
        return {{"import io", "import zipfile"}, "x = " + python_for_float8_npy(bytes) + request.index() + "\n"};
    }
    std::string array = fmt::format("np.load({})[{}]", path, quoted_utf8(request.name));
    // NumPy gives a member that is no array as bytes.
    if (request.dtype == DType::UInt8 && request.shape.ndim() == 1) array = "np.frombuffer(" + array + ", 'uint8')";
    if (request.dtype.kind() == DType::Kind::Bytes && request.shape.ndim() == 0) array = "np.asarray(" + array + ")";
    return {.lines = "x = " + array + request.index() + "\n"};
}

constexpr Exporter npz_exporter{
    .extensions = "npz", .holds_several = true, .stored_as = numpy_dtype_for, .write = export_npz};

}  // namespace

Format npz_format() {
    return {"NumPy archive", "npz", is_npz, open_npz, npz_in_python, &npz_exporter};
}

}  // namespace loupe
