#include "core/formats/text_table/pasted_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/text.h"
#include "core/formats/text_table/sample.h"
#include "core/formats/text_table/tally.h"
#include "core/tensor/literal.h"

namespace loupe::text_table {
namespace {

char pasted_separator(const Bytes& text, std::string_view content, DType dtype) {
    if (!dtype.is_numeric() || content.find('\t') != content.npos) return '\t';
    // A spreadsheet's one column has no tab, and may have decimal commas.
    const Sample column = Sample::of(text, {.separator = '\t', .has_comments = false});
    const bool is_column = std::ranges::all_of(column.rows, [&](const SampleRow& row) {
        return row.text_count == 0 && (!dtype.is_integer() || row.forms[0].kind != CellKind::Float) &&
               RowAt(text, column.dialect, row.place)->cells[0].content.find(' ') == std::string_view::npos;
    });
    return is_column ? '\t' : Sample::sniff(text).dialect.separator;
}

Scalar pasted_value(const Cell& cell, DType dtype, bool has_decimal_comma) {
    const DType::Kind kind = dtype.kind();
    if (kind == DType::Kind::Text || kind == DType::Kind::Bytes) return Scalar::from_text(cell.text(), dtype);
    const CellForm form = form_of(cell.content);
    if (form.kind == CellKind::Missing) {
        if (kind == DType::Kind::Float || kind == DType::Kind::Complex) return Scalar::parse("nan", dtype);
        if (kind == DType::Kind::DateTime || kind == DType::Kind::TimeDelta) return Scalar::parse("NaT", dtype);
        if (cell.content.empty()) throw_invalid(dtype.name() + " has no value for an empty cell");
    }
    if (form.kind == CellKind::Bool && dtype.is_numeric()) return Scalar(cell.content.size() == 4).cast(dtype);
    const bool is_numeral = form.is_number() && dtype.is_numeric();
    return Scalar::parse(is_numeral ? lower_case(plain_numeral(cell.content, has_decimal_comma)) : cell.text(), dtype);
}

Tensor pasted_matrix(const Bytes& text, Dialect dialect, DType dtype) {
    std::vector<Tally> tallies;
    std::int64_t row_count = 0;
    Row row;
    for (RowReader reader(text, dialect); reader.next(row); ++row_count) {
        if (row_count == 0) tallies.resize(std::max<std::size_t>(row.cells.size(), 1));
        if (!row.fits(tallies.size())) {
            fail_at(text, row.place,
                    fmt::format("has {}, but line 1 has {}", counted(std::ssize(row.cells), "cell"), tallies.size()));
        }
        for (std::size_t column = 0; dtype.is_numeric() && column < tallies.size(); ++column)
            tallies[column].add(row.cells[column].content, row.place);
    }
    const bool has_commas = has_decimal_comma(text, tallies, dialect.separator, [&](Place place, std::size_t column) {
        return excerpt(RowAt(text, dialect, place)->cells[column].text());
    });

    Tensor matrix = Tensor::zeros({row_count, std::ssize(tallies)}, dtype);
    const TensorView flat = matrix.view().reshape({matrix.view().size()});
    std::int64_t position = 0;
    for (RowReader reader(text, dialect); reader.next(row);) {
        for (std::size_t column = 0; column < tallies.size(); ++column, ++position) {
            try {
                const Scalar value = pasted_value(row.cells[column], dtype, has_commas);
                if (dtype.has_handles()) {
                    flat.select(0, position).fill(value);
                } else {
                    std::ranges::copy(value.bytes(), flat.data() + position * dtype.item_bytes());
                }
            } catch (const Error& error) {
                fail_at(text, row.place, fmt::format("cannot be pasted, in cell {}: {}", column + 1, error.what()));
            }
        }
    }
    return matrix;
}

}  // namespace
}  // namespace loupe::text_table

namespace loupe {

Tensor parse_pasted_table(std::string_view text, DType dtype) {
    if (text.starts_with("\ufeff")) text.remove_prefix(3);
    if (text.empty()) throw_invalid("the clipboard holds no text");
    const BytesPtr bytes = bytes_in_memory(std::string(text), "the clipboard");
    try {
        const char separator = text_table::pasted_separator(*bytes, text, dtype);
        return text_table::pasted_matrix(*bytes, {.separator = separator, .has_comments = false}, dtype);
    } catch (const Error& error) {
        throw Error(error.kind() == ErrorKind::BadFile ? ErrorKind::InvalidArgument : error.kind(), error.what());
    }
}

}  // namespace loupe
