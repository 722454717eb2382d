#include "core/formats/npy/npy.h"

#include <fmt/core.h>

#include "core/formats/npy/npy_header.h"
#include "core/formats/python_loader.h"
#include "core/io/transaction.h"
#include "core/source/file_patch.h"
#include "core/source/file_source.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

class NpyContainer final : public Container {
public:
    explicit NpyContainer(std::shared_ptr<const File> file) : file_(std::move(file)), header_(NpyHeader::read(*file_)) {
        if (!header_.descr.dtype) return;
        const Shape stored =
            header_.fortran_order ? Layout::row_major(header_.shape).transposed().shape() : header_.shape;
        storage_ = std::make_shared<FileSource>(file_, placement(), stored, *header_.descr.dtype);
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& /*stop*/) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, file_->name() + ": a .npy file has no groups");
        found({.dtype_name = header_.descr.name, .shape = header_.shape, .error = storage_ ? "" : why_unreadable()});
    }

    StoredTensor open(const std::string& name) const override {
        check_name(name);
        if (!storage_) throw Error(ErrorKind::NotImplemented, file_->name() + ": " + why_unreadable());
        const bool big_endian = header_.descr.byte_order == std::endian::big && storage_->dtype().item_bytes() > 1;
        return {
            .storage = storage_,
            .layout = header_.fortran_order ? Layout::column_major(header_.shape) : Layout::row_major(header_.shape),
            .storage_text = fmt::format("contiguous{}{}", header_.fortran_order ? ", Fortran order" : "",
                                        big_endian ? ", big-endian" : "")};
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        check_name(name);
        std::vector<Attribute> result{{"format version", fmt::format("{}.0", header_.version)}};
        if (!storage_) return result;
        const std::int64_t data_bytes = header_.shape.num_elements() * storage_->dtype().item_bytes();
        const std::int64_t tail_bytes = file_->size_bytes() - header_.data_offset_bytes - data_bytes;
        if (tail_bytes > 0) result.push_back({"after the array", fmt::format("{} bytes, kept on saving", tail_bytes)});
        return result;
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        const FileWriter& writer = transaction.amend(*file_);
        for (const StorageChange& change : changes.values) {
            patch_row_major(writer, placement(), *change.values, change.touches, progress);
        }
    }

private:
    FilePlacement placement() const { return {header_.data_offset_bytes, header_.descr.byte_order}; }

    void check_name(const std::string& name) const {
        if (name.empty()) return;
        throw Error(
            ErrorKind::NotFound,
            fmt::format("{}: there is no tensor '{}': the one array of a .npy file has no name", file_->name(), name));
    }

    std::string why_unreadable() const {
        if (header_.descr.name == "object") return "the array holds pickled Python objects, which are never run";
        return fmt::format("the dtype {} is not supported", header_.descr.name);
    }

    std::shared_ptr<const File> file_;
    NpyHeader header_;
    /// Null if the dtype cannot be read.
    SourcePtr storage_;
};

bool is_npy(const Input& input) {
    const File& file = *input.file();
    // A file that ends inside the magic is a truncated .npy file too.
    const std::string start = file.read_start(std::ssize(NpyHeader::magic));
    return !start.empty() && NpyHeader::magic.starts_with(start);
}

std::unique_ptr<Container> open_npy(InputPtr input) {
    return std::make_unique<NpyContainer>(input->file());
}

PythonLoader npy_in_python(const PythonRequest& request) {
    return {.lines = fmt::format("x = np.load({}, mmap_mode='r'){}\n", quoted_utf8(request.path), request.index())};
}

}  // namespace

Format npy_format() {
    return {"NumPy array", "npy", is_npy, open_npy, npy_in_python};
}

}  // namespace loupe
