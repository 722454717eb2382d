// Sparse tensors: (layout, (indices, values, size...)) for COO, and (layout, (starts, indices, values, size))
// otherwise.
#include <fmt/core.h>

#include <algorithm>

#include "core/formats/torch/rebuild.h"
#include "core/source/sparse_source.h"

namespace loupe::torch {

std::vector<pickle::Leaf> describe_sparse(Rebuilder& rebuilder, pickle::Value arguments) {
    using pickle::Array;
    using pickle::Leaf;

    const std::string layout = arguments[0].arguments()[0].text(64);
    const std::string kind = layout.substr(layout.rfind('_') + 1);
    const bool is_coo = kind == "coo";
    const bool is_by_column = kind == "csc" || kind == "bsc";
    if (!is_coo && !is_by_column && kind != "csr" && kind != "bsr") {
        throw Error(ErrorKind::NotImplemented, fmt::format("the layout {} is not supported", layout));
    }
    const std::vector<std::string> names = is_coo ? std::vector<std::string>{"indices", "values"}
                                           : is_by_column
                                               ? std::vector<std::string>{"ccol_indices", "row_indices", "values"}
                                               : std::vector<std::string>{"crow_indices", "col_indices", "values"};
    const pickle::Value data = arguments[1];
    const Shape shape(data[std::ssize(names)].integers());
    std::vector<Leaf> leaves{Leaf{{.shape = shape, .encoding = "sparse " + kind, .encoded_bytes = 0}}};
    std::vector<Array> parts;
    for (const std::string& name : names) {
        const Array& part = parts.emplace_back(rebuilder.array_at(data[std::ssize(parts)]));
        leaves.push_back(Leaf::of(part, " (" + name + ")", (is_coo ? "._" : ".") + name + "()"));
        Entry& entry = leaves.front().entry;
        entry.encoded_bytes = checked_add(entry.encoded_bytes.value_or(0),
                                          checked_multiply(part.layout.num_elements(), part.dtype().item_bytes()));
        if (entry.error.empty()) entry.error = part.error();
    }

    Leaf& own = leaves.front();
    // With strides of 0, a few bytes could stand for more entries than a read can go through.
    std::int64_t stored_bytes = 4096;
    for (const Array& part : parts) stored_bytes = checked_add(stored_bytes, part.buffer->size_bytes);
    const std::int64_t entry_count = is_coo && parts[0].layout.ndim() == 2 ? parts[0].layout.shape()[1] : 0;
    if (own.entry.error.empty() && std::max(own.entry.encoded_bytes.value_or(0) / 64, entry_count) > stored_bytes) {
        own.entry.error = "the file is damaged: it has far more entries than its storages hold";
    }
    own.entry.dtype_name = parts.back().dtype().name();
    own.python = ".to_dense()";
    own.compute = [=, file_name = data.graph().bytes()->name(), node = arguments.id()] {
        const SourcePtr values = parts.back().values();
        const SourcePtr dense =
            is_coo
                ? coo_source(file_name, shape, parts[0].values(), CooIndices::AxisByEntry, values)
                : compressed_source(file_name, shape,
                                    {is_by_column, kind.front() == 'b', parts[0].values(), parts[1].values(), values});
        return StoredTensor{
            .storage_id = fmt::format("dense {}:{}", node, parts.back().buffer->origin.id),
            .storage = dense,
            .layout = Layout::row_major(shape),
            .storage_text = "sparse " + kind,
            .read_only_reason = "the file holds only its non-zero values; edit the \"(values)\" beside it and save"};
    };
    return leaves;
}

}  // namespace loupe::torch
