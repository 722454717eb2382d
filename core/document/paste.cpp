#include "core/document/paste.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/table_text.h"
#include "core/analysis/tile.h"
#include "core/document/export.h"
#include "core/edit/printed_array.h"
#include "core/formats/text_table/pasted_table.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

std::string sizes_text(const Shape& shape) {
    return join(shape.dims(), "×");
}

/// Where a block goes. A row that only fits as a column, or the other way round, is turned.
CellTarget place_block(const CellTarget& selection, Shape& block) {
    const Region& selected = selection.cells();
    const Shape turned{block[1], block[0]};
    const bool is_line = block[0] == 1 || block[1] == 1;
    if (selected.num_elements() == 1) {
        const Sheet& sheet = selection.sheet();
        if (is_line && (block[0] == 1 ? sheet.columns() : sheet.rows()) == 1) block = turned;
        const Shape room{sheet.rows() - selected[0].start, sheet.columns() - selected[1].start};
        if (block[0] > room[0] || block[1] > room[1]) {
            throw_invalid(fmt::format("the clipboard holds {} values, and from this cell on there is room for {}",
                                      sizes_text(block), sizes_text(room)));
        }
        return selection.with_cells({{selected[0].start, block[0], 1}, {selected[1].start, block[1], 1}});
    }
    if (is_line && turned == selected.shape()) block = turned;
    const auto fits = [&](int axis) { return block[axis] == 1 || block[axis] == selected[axis].count; };
    if (fits(0) && fits(1)) return selection;
    throw_invalid(fmt::format(
        "the clipboard holds {0} values, and {1} cells are selected; select {0} cells, or just the first{2}",
        sizes_text(block), sizes_text(selected.shape()), turned == selected.shape() ? ", or transpose the view" : ""));
}

Shape as_matrix(const Shape& printed) {
    Dims sizes = printed.dims();
    while (sizes.size() > 2 && sizes.front() == 1) sizes.erase(sizes.begin());
    if (sizes.size() > 2) {
        throw_invalid("the clipboard holds " + sizes_text(printed) +
                      " values, and a paste covers one plane; give them to a statement, as in x[...] = [[[1, 2]]]");
    }
    while (sizes.size() < 2) sizes.insert(sizes.begin(), 1);
    return sizes;
}

/// Text that is a whole string in quotes is how `cell_text` guards it. Any other stays as it is.
std::string as_literal(const std::string& text) {
    try {
        if (text.starts_with('\'') || text.starts_with('"')) return quoted_utf8(unquoted_utf8(text));
    } catch (const Error&) {
        // It only starts with a quote.
    }
    return quoted_utf8(text);
}

PrintedArray read_block(const CellTarget& selection, std::string_view text) {
    const Sheet& sheet = selection.sheet();
    if (sheet.dtype().is_numeric()) {
        if (auto printed = parse_printed_array(text)) return {as_matrix(printed->shape), std::move(printed->values)};
    }
    const Tensor table = parse_pasted_table(text, sheet.dtype().is_numeric() ? sheet.dtype() : DType::String);
    PrintedArray block{table.shape()};
    for (std::int64_t row = 0; row < table.shape()[0]; ++row) {
        for (std::int64_t column = 0; column < table.shape()[1]; ++column) {
            const Scalar value = table.view().at({row, column});
            const FieldColumn* field = sheet.field_at(selection.cells()[1].start + column);
            const bool is_text = (field != nullptr ? field->dtype : sheet.dtype()).kind() == DType::Kind::Text;
            block.values.push_back(value.dtype().is_numeric() ? value.to_string()
                                   : is_text                  ? as_literal(value.text())
                                                              : value.text());
        }
    }
    return block;
}

}  // namespace

Paste paste_text(const CellTarget& selection, std::string_view text) {
    PrintedArray block = read_block(selection, text);
    if (block.values.empty()) throw_invalid("the clipboard holds no values");
    const CellTarget target = place_block(selection, block.shape);
    return {target.cells(), target.assign(block.shape, block.values)};
}

Paste paste_cells(const CellTarget& selection, const Sheet& from, const Region& cells,
                  const std::filesystem::path& spool, Progress& progress) {
    constexpr std::int64_t most_spelled_out = 1 << 14;
    Shape shape = cells.shape();
    const CellTarget target = place_block(selection, shape);
    const Sheet& sheet = target.sheet();
    if (cells.num_elements() > most_spelled_out && from.dtype().is_numeric() && sheet.dtype().is_numeric()) {
        attempt_io(path_text(spool), "write", [&] { std::filesystem::create_directories(spool.parent_path()); });
        export_tensor(*from.snapshot()->view(from.map().slice(cells).reshape(shape)), spool, progress);
        return {target.cells(), {target.assign_from_file(shape, path_text(spool))}};
    }
    if (cells.num_elements() > most_cells_as_text)
        throw_invalid(
            fmt::format("at most {} cells that are not plain numbers can be pasted at once", most_cells_as_text));
    const Tile tile = Tile::read_values(from, cells, progress.stop());
    std::vector<std::string> values;
    for (std::int64_t i = 0; i < cells.num_elements(); ++i) {
        const FieldColumn* field = sheet.field_at(target.cells()[1].start + i % shape[1]);
        values.push_back(tile.value(i).cast(field != nullptr ? field->dtype : sheet.dtype()).to_string());
    }
    return {target.cells(), target.assign(shape, values)};
}

}  // namespace loupe
