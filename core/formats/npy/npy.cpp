#include "core/formats/npy/npy.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <mutex>

#include "core/formats/npy/npy_array.h"
#include "core/formats/npy/npy_output.h"
#include "core/formats/python_loader.h"
#include "core/formats/text.h"
#include "core/formats/torch/object_arrays.h"
#include "core/io/copy_bytes.h"
#include "core/io/transaction.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

constexpr std::string_view npy_name_prefix = "arr_";

std::string npy_array_name(std::size_t number) {
    return fmt::format("{}{}", npy_name_prefix, number);
}

std::optional<std::size_t> npy_array_number(const std::string& name) {
    std::size_t number = 0;
    if (name.starts_with(npy_name_prefix)) {
        std::from_chars(name.data() + npy_name_prefix.size(), name.data() + name.size(), number);
    }
    return name.empty() || name == npy_array_name(number) ? std::optional(number) : std::nullopt;
}

class NpyContainer final : public Container {
public:
    explicit NpyContainer(std::shared_ptr<const File> file) : file_(std::move(file)), first_(NpyHeader::read(*file_)) {
        // A truncated file is refused at once.
        if (first_.descr.dtype) open_npy_array(file_, first_);
        is_lone_ = !next_offset_bytes(0, first_);
    }

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& stop) const override {
        if (!group.empty()) throw Error(ErrorKind::NotFound, file_->name() + ": a .npy file has no groups");
        for (std::size_t number = 0; const auto offset_bytes = find_offset_bytes(number); ++number) {
            throw_if_stopped(stop);
            found(entry_at(*offset_bytes, is_lone_ ? "" : npy_array_name(number)));
        }
    }

    StoredTensor open(const std::string& name) const override {
        const std::int64_t offset_bytes = offset_bytes_of(name);
        StoredTensor tensor = open_npy_array(bytes_from(offset_bytes), header_at(offset_bytes));
        if (offset_bytes > 0) tensor.storage_id = name;
        return tensor;
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        const std::int64_t offset_bytes = offset_bytes_of(name);
        const NpyHeader header = header_at(offset_bytes);
        std::vector<Attribute> result = npy_attributes(header);
        const std::int64_t tail_bytes = file_->size_bytes() - offset_bytes - total_bytes_at(offset_bytes, header);
        if (tail_bytes > 0 && !next_offset_bytes(offset_bytes, header)) {
            result.push_back({"after the array", fmt::format("{} bytes, kept on saving", tail_bytes)});
        }
        return result;
    }

    std::optional<std::string> default_tensor() const override {
        return is_lone_ ? std::nullopt : std::optional(npy_array_name(0));
    }

    std::string obstacle(const StructureEdit& edit) const override {
        if (edit.kind == StructureEdit::Kind::Replace) return numpy_dtype_obstacle(edit);
        return "a .npy file holds neither names nor attributes; export to another format first";
    }

    void save(const Changes& changes, Transaction& transaction, Progress& progress) const override {
        std::map<std::int64_t, SourcePtr> replacements;
        for (const StructureEdit& edit : changes.structure) replacements[offset_bytes_of(edit.name)] = edit.values;
        const FileWriter& writer = replacements.empty() ? transaction.amend(*file_) : transaction.rewrite(*file_);
        const auto shifts = replacements.empty() ? Shifts{{0, 0}} : rewrite(replacements, writer, progress);
        for (const StorageChange& change : changes.values) {
            const std::int64_t offset_bytes = offset_bytes_of(change.tensor_name);
            if (replacements.contains(offset_bytes)) continue;
            const std::int64_t shift_bytes = std::prev(shifts.upper_bound(offset_bytes))->second;
            patch_npy_array(writer, offset_bytes + shift_bytes, header_at(offset_bytes), change, progress);
        }
    }

    /// As a PickleFinder.
    BytesPtr pickle_of(const std::string& name) const {
        const auto number = is_lone_ == name.empty() ? npy_array_number(name) : std::nullopt;
        const auto offset_bytes = number ? find_offset_bytes(*number) : std::nullopt;
        if (!offset_bytes) return nullptr;
        const NpyHeader header = header_at(*offset_bytes);
        return header.descr.has_objects ? bytes_from(*offset_bytes + header.data_offset_bytes) : nullptr;
    }

private:
    /// How far a rewrite moved the bytes from each offset on.
    using Shifts = std::map<std::int64_t, std::int64_t>;

    BytesPtr bytes_from(std::int64_t offset_bytes) const {
        return offset_bytes == 0 ? file_ : bytes_within(file_, {offset_bytes, file_->size_bytes() - offset_bytes});
    }

    NpyHeader header_at(std::int64_t offset_bytes) const {
        return offset_bytes == 0 ? first_ : NpyHeader::read(*bytes_from(offset_bytes));
    }

    /// With its header; more than any file has if that is unknown.
    std::int64_t total_bytes_at(std::int64_t offset_bytes, const NpyHeader& header) const {
        return (header.descr.has_objects ? end_of_pickle(bytes_from(offset_bytes), header.data_offset_bytes)
                                         : header.total_bytes())
            .value_or(INT64_MAX);
    }

    Entry entry_at(std::int64_t offset_bytes, std::string name) const {
        try {
            return npy_entry(name, header_at(offset_bytes), file_->size_bytes() - offset_bytes);
        } catch (const Error& error) {
            return {.name = std::move(name), .error = without_subject(error.what(), file_->name())};
        }
    }

    /// Of the array that follows this one, if one does.
    std::optional<std::int64_t> next_offset_bytes(std::int64_t offset_bytes, const NpyHeader& header) const {
        const std::int64_t size_bytes = total_bytes_at(offset_bytes, header);
        if (size_bytes >= file_->size_bytes() - offset_bytes) return std::nullopt;
        if (bytes_from(offset_bytes + size_bytes)->read_start(std::ssize(NpyHeader::magic)) != NpyHeader::magic) {
            return std::nullopt;
        }
        return offset_bytes + size_bytes;
    }

    /// It walks only as far as it must. An array whose header is damaged is the last.
    std::optional<std::int64_t> find_offset_bytes(std::size_t number) const {
        const std::lock_guard lock(mutex_);
        while (number >= offsets_bytes_.size()) {
            std::optional<std::int64_t> next;
            try {
                next = next_offset_bytes(offsets_bytes_.back(), header_at(offsets_bytes_.back()));
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::Io) throw;
            }
            if (!next) return std::nullopt;
            offsets_bytes_.push_back(*next);
        }
        return offsets_bytes_[number];
    }

    std::int64_t offset_bytes_of(const std::string& name) const {
        const auto number = is_lone_ && !name.empty() ? std::nullopt : npy_array_number(name);
        if (const auto offset_bytes = number ? find_offset_bytes(*number) : std::nullopt) return *offset_bytes;
        throw Error(ErrorKind::NotFound, fmt::format("{}: there is no tensor '{}'{}", file_->name(), name,
                                                     is_lone_ ? ": the one array of a .npy file has no name" : ""));
    }

    /// Writes the file with some arrays replaced, and all around them as it is.
    Shifts rewrite(const std::map<std::int64_t, SourcePtr>& replacements, const FileWriter& writer,
                   Progress& progress) const {
        std::vector<std::pair<platform::Extent, NpyOutput>> outputs;
        std::int64_t size_bytes = file_->size_bytes();
        for (const auto& [offset_bytes, values] : replacements) {
            const std::int64_t old_bytes =
                std::min(total_bytes_at(offset_bytes, header_at(offset_bytes)), file_->size_bytes() - offset_bytes);
            outputs.push_back({{offset_bytes, old_bytes}, {values, numpy_dtype_for(*values, progress.stop())}});
            size_bytes = checked_add(size_bytes - old_bytes, outputs.back().second.size_bytes());
        }
        writer.require_space(size_bytes);
        progress.expect(size_bytes);

        Shifts shifts{{0, 0}};
        const auto copy_up_to = [&](std::int64_t end_bytes) {
            const auto [start_bytes, shift_bytes] = *shifts.rbegin();
            copy_bytes(*bytes_within(file_, {start_bytes, end_bytes - start_bytes}), writer, start_bytes + shift_bytes,
                       progress);
            return shift_bytes;
        };
        for (const auto& [old, output] : outputs) {
            const std::int64_t shift_bytes = copy_up_to(old.offset_bytes);
            output.write(writer, old.offset_bytes + shift_bytes, progress);
            shifts[old.offset_bytes + old.size_bytes] = shift_bytes + output.size_bytes() - old.size_bytes;
        }
        copy_up_to(file_->size_bytes());
        return shifts;
    }

    std::shared_ptr<const File> file_;
    NpyHeader first_;
    bool is_lone_ = true;
    mutable std::mutex mutex_;
    /// Of the arrays found so far.
    mutable std::vector<std::int64_t> offsets_bytes_{0};
};

bool is_npy(const Input& input) {
    const File& file = *input.file();
    // A file that ends inside the magic is a truncated .npy file too.
    const std::string start = file.read_start(std::ssize(NpyHeader::magic));
    return !start.empty() && NpyHeader::magic.starts_with(start);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format sets the signature.
std::unique_ptr<Container> open_npy(InputPtr input) {
    auto arrays = std::make_unique<NpyContainer>(input->file());
    const auto find = [own = arrays.get()](const std::string& name) { return own->pickle_of(name); };
    return with_object_arrays(std::move(arrays), input->name(), find);
}

PythonLoader npy_in_python(const PythonRequest& request) {
    if (auto loader = object_array_in_python(open_npy, request)) return *std::move(loader);
    const std::string path = quoted_utf8(request.path);
    if (const std::size_t number = npy_array_number(request.name).value_or(0); number > 0) {
        return {.lines = fmt::format("with open({}, 'rb') as f:\n    for _ in range({}):\n        x = np.load(f)\n{}",
                                     path, number + 1, request.is_whole() ? "" : "x = x" + request.index() + "\n")};
    }
    if (request.dtype == DType::Float8E5M2) {
        return {{"import io"},
                "x = " + python_for_float8_npy("open(" + path + ", 'rb').read()") + request.index() + "\n"};
    }
    return {.lines = fmt::format("x = np.load({}, mmap_mode='r'){}\n", path, request.index())};
}

void export_npy(const Export& job) {
    const NpyOutput output(job.tensors.front(), job);
    const FileWriter& file = job.output.create("");
    file.require_space(output.size_bytes());
    job.progress.expect(output.size_bytes());
    output.write(file, 0, job.progress);
}

constexpr Exporter npy_exporter{.extensions = "npy", .stored_as = numpy_dtype_for, .write = export_npy};

}  // namespace

Format npy_format() {
    return {"NumPy array", "npy", is_npy, open_npy, npy_in_python, &npy_exporter};
}

}  // namespace loupe
