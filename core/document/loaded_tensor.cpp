#include "core/document/loaded_tensor.h"

#include "core/document/document.h"
#include "core/io/io_error.h"
#include "core/source/memory_source.h"

namespace loupe {
namespace {

constexpr std::int64_t most_copied_operand_bytes = std::int64_t{16} << 20;

[[noreturn]] void throw_operand_changed(const std::string& what) {
    throw Error(ErrorKind::Conflict, what + " since it was loaded; undo that step, and take it again");
}

class PinnedSource final : public Source {
public:
    PinnedSource(SourcePtr values, InputPtr input) : values_(std::move(values)), input_(std::move(input)) {}

    const Shape& shape() const override { return values_->shape(); }
    DType dtype() const override { return values_->dtype(); }
    Shape chunk_shape() const override { return values_->chunk_shape(); }

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        values_->read(region, destination, stop);
        for (const auto& file : input_->files()) {
            if (file->was_written()) throw_operand_changed(file->name() + " has changed");
        }
    }

    SourcePtr values_;
    InputPtr input_;
};

}  // namespace

LoadedTensor LoadedTensor::open(const std::string& path, const std::optional<std::string>& name, OpenOptions options) {
    options.raw.reset();
    const std::int64_t seen_ns = now_ns();
    const auto document = Document::open(path_from_text(path), std::move(options));
    const OpenTensor tensor = document->open_tensor(name ? *name : document->only_tensor_name());
    LoadedTensor loaded{document->path(), tensor.name, &document->format()};
    loaded.values = std::make_shared<PinnedSource>(tensor.source(tensor.map), document->input());
    const DType dtype = loaded.values->dtype();
    loaded.is_copied =
        loaded.values->shape().num_elements() <=
        most_copied_operand_bytes / (dtype.has_handles() ? 1024 : std::max<std::int64_t>(dtype.item_bytes(), 1));
    if (loaded.is_copied) loaded.values = std::make_shared<MemorySource>(loaded.values->read_all());
    loaded.provenance = Provenance::of(*document->input(), seen_ns);
    // The other arrays of a store may change.
    std::error_code unknown;
    std::filesystem::path& folder = loaded.provenance.folder;
    if (const auto own = folder / path_from_text(tensor.name); !folder.empty() && is_directory(own, unknown))
        folder = own;
    return loaded;
}

void LoadedTensor::require_unchanged() const {
    if (is_copied || provenance.folder.empty()) return;
    if (const std::string what = provenance.what_changed(); !what.empty()) throw_operand_changed(what);
}

}  // namespace loupe
