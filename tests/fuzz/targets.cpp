#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>

#include "core/document/address.h"
#include "core/document/attribute_value.h"
#include "core/document/names.h"
#include "core/document/recovery_format.h"
#include "core/edit/printed_array.h"
#include "core/edit/statement.h"
#include "core/formats/conventions/conventions.h"
#include "core/formats/formats.h"
#include "core/formats/text_table/pasted_table.h"
#include "core/io/save/commit_journal.h"
#include "core/io/save/journal_file.h"
#include "core/io/save/patch_journal.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "core/tensor/print.h"
#include "core/view/plane.h"
#include "core/view/view_source.h"
#include "tests/fuzz/seeds.h"
#include "tests/support/test_files.h"

namespace loupe::fuzz {
namespace {

namespace fs = std::filesystem;

template <class Action>
bool is_accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Internal || error.kind() == ErrorKind::OutOfMemory) throw;
        return false;
    }
}

/// Prints the first and the last few elements, and reads all of a small tensor.
void read_corners(const Source& source) {
    constexpr std::int64_t most_corner_bytes = 1 << 16;
    if (source.dtype().item_bytes() > most_corner_bytes) return;
    Region first = Region::all(source.shape());
    Region last = first;
    for (int axis = 0; axis < first.ndim(); ++axis) {
        const std::int64_t count = std::min<std::int64_t>(first[axis].count, axis + 2 >= first.ndim() ? 3 : 1);
        last[axis] = {first[axis].count - count, count, 1};
        first[axis].count = count;
    }
    for (const Region& corner : {first, last}) {
        if (corner.num_elements() > 0) print_to_string(MemorySource(source.read(corner)));
    }
    // A string or a list may be of any length.
    const std::int64_t item_bytes = source.dtype().has_handles() ? 4096 : source.dtype().item_bytes();
    if (source.shape().num_elements() <= most_corner_bytes / std::max<std::int64_t>(item_bytes, 16)) source.read_all();
}

void read_attributes(const Container& container, const std::string& name) {
    for (const Attribute& attribute : container.attributes(name)) {
        if (attribute.exact) is_accepted(attribute.exact);
    }
}

void look_at_tensor(const Container& container, const std::string& name) {
    const StoredTensor stored = container.open(name);
    read_attributes(container, name);
    for (const AxisInfo& axis : container.axes(name)) {
        if (axis.coordinates) read_corners(*axis.coordinates);
    }
    read_corners(*make_view(stored.storage, ViewMap(stored.storage->shape(), stored.layout, stored.storage->dtype())));
    if (stored.cell_facts && stored.storage->shape().num_elements() > 0) stored.cell_facts(0);
}

bool look_at(const fs::path& path) {
    constexpr std::size_t most_tensors = 48;
    return is_accepted([&] {
        const InputPtr input = Input::open(path, {std::make_shared<ChunkCache>(16 << 20)});
        const Format& format = format_of(*input);
        // That parser is not ours, and runs in a process of its own.
        if (format.name == "HDF5") throw_invalid("not fuzzed");
        std::unique_ptr<Container> container = format.open(input);
        // MATLAB's conventions lie over HDF5, for which a Zarr store stands in.
        if (!input->file() && fs::is_regular_file(path / "MATLAB"))
            container = with_conventions(std::move(container), *Input::open(path / "MATLAB", input->options()));
        is_accepted([&] { read_attributes(*container, ""); });
        is_accepted([&] { container->default_tensor(); });
        const std::vector<Entry> entries = all_tensors(*container, {});
        for (const Entry& entry : std::span(entries).first(std::min(entries.size(), most_tensors)))
            is_accepted([&] { look_at_tensor(*container, entry.name); });
    });
}

bool run_file(std::string_view input) {
    static const test::ScratchFolder folder;
    // A new file each time: one that is cut and written again is flushed to the disk.
    fs::remove(folder / "input");
    return look_at(folder.write("input", input));
}

bool run_folder(std::string_view input) {
    const test::ScratchFolder folder;
    unpack_folder(input, folder.path());
    // These name the other files.
    for (const char* const name : {"main.onnx", "main-00001-of-00002.gguf"}) {
        if (fs::is_regular_file(folder / name)) return look_at(folder / name);
    }
    return look_at(folder.path());
}

bool run_expression_on(std::string_view text, DType dtype) {
    const Shape shape{2, 3, 4};
    const auto values = std::make_shared<MemorySource>(Tensor::zeros(shape, dtype));
    const ViewMap x(shape, dtype);
    Draft draft(values);
    const bool is_view = is_accepted([&] {
        const ViewExpression view = ViewExpression::parse(text);
        const ViewMap map = view.apply(x);
        if (ViewExpression::parse(view.to_string()).apply(x) != map)
            throw std::logic_error("it prints as another view");
        read_corners(*draft.snapshot()->view(map));
        Plane(view, x).matrix();
    });
    const bool is_statement = is_accepted([&] {
        const Statement statement = Statement::parse(text);
        const auto load = [&](const std::string&, const std::optional<std::string>&) { return SourcePtr(values); };
        statement.in_words();
        if (statement.is_replacement()) return read_corners(*statement.replacement(draft, x, load));
        statement.apply(draft, x, load);
        statement.to_numpy(x);
        draft.snapshot()->read_all();
        Progress progress;
        draft.check(progress);
    });
    return is_view || is_statement;
}

/// All that a user types or pastes.
bool run_expression(std::string_view text) {
    static const std::array dtypes{DType(DType::Float32), DType(DType::Int8), DType(DType::Complex64),
                                   DType::parse("[('a', 'uint16', (2,)), ('s', 'U3'), ('t', 'datetime64[ms]')]")};
    static const std::array cell_dtypes{DType(DType::Float32), DType(DType::UInt64), DType::parse("datetime64[ns]"),
                                        DType::parse("timedelta64[s]")};
    bool is_something = is_accepted([&] { Condition::parse(text).test_for(DType::Int64); });
    is_accepted([&] { Address::parse(text); });
    is_accepted([&] { parse_printed_array(text); });
    for (const DType dtype : cell_dtypes) {
        is_accepted([&] { parse_pasted_table(text, dtype); });
        is_accepted([&] { Condition::parse(text).test_for(dtype); });
    }
    is_accepted([&] { parse_attribute(std::string(text), std::nullopt, [](const SourcePtr&) { return true; }); });
    for (const DType dtype : dtypes) is_something = run_expression_on(text, dtype) || is_something;
    return is_something;
}

bool parses_as_journal(std::string content) {
    const BytesPtr bytes = bytes_in_memory(std::move(content), "journal");
    return is_accepted([&] { CommitJournal::parse(*bytes); }) || is_accepted([&] { RecoveryContent::parse(*bytes); }) ||
           is_accepted([&] { PatchJournal::parse(*bytes).for_each_page(*bytes, [](const PatchJournal::Page&) {}); });
}

bool run_journal(std::string_view input) {
    // With its checksum put right, a changed journal gets past the first check.
    std::string mended(input.substr(0, input.size() - std::min<std::size_t>(input.size(), 4)));
    append_number(mended, checksum_of(mended));
    parses_as_journal(std::move(mended));
    return parses_as_journal(std::string(input));
}

}  // namespace

std::span<const Target> targets() {
    static constexpr std::array all{
        Target{"npy", "npy/* torch/*.npy", run_file},
        Target{"zip", "npz/* torch/*.npz conventions/*.zip seeds/*.zip", run_file},
        Target{"safetensors", "safetensors/*", run_file},
        Target{"pickle", "torch/*.pt torch/*.pkl torch/*.joblib", run_file},
        Target{"gguf", "gguf/*", run_file},
        Target{"zarr", "zarr/*.zip seeds/*.folder", run_folder, true},
        Target{"onnx", "onnx/*.onnx onnx/*.pb", run_file},
        Target{"vertex", "vertex/*", run_file},
        Target{"text", "text/*", run_file},
        Target{"expressions", "seeds/expressions.lines", run_expression},
        Target{"journals", "stored/*", run_journal},
    };
    return all;
}

}  // namespace loupe::fuzz
