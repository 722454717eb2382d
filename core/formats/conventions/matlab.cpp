#include "core/formats/conventions/matlab.h"

#include <algorithm>
#include <numeric>

#include "core/formats/conventions/derived_source.h"
#include "core/source/memory_source.h"
#include "core/source/sparse_source.h"
#include "core/tensor/fields.h"
#include "core/tensor/utf8.h"
#include "core/view/view_source.h"

namespace loupe::conventions {
namespace {

SourcePtr source_over(Tensor tensor) {
    return std::make_shared<MemorySource>(std::move(tensor));
}

bool is_complex_record(DType dtype) {
    if (dtype.kind() != DType::Kind::Record || dtype.fields().size() != 2) return false;
    const std::vector<DType::Field>& parts = dtype.fields();
    return parts[0].name == "real" && parts[1].name == "imag" && is_real_number(parts[0].dtype) &&
           parts[1].dtype == parts[0].dtype;
}

SourcePtr joined_if_complex(const SourcePtr& stored) {
    if (!is_complex_record(stored->dtype())) return stored;
    const DType dtype = stored->dtype().fields()[0].dtype == DType::Float32 ? DType::Complex64 : DType::Complex128;
    return derive_from_elements(stored, dtype, [dtype](const ConstTensorView& records) {
        Tensor numbers = Tensor::uninitialized(records.shape(), dtype);
        const TensorView parts(numbers.view().data(), {records.size(), std::int64_t{2}}, dtype.component());
        const ConstTensorView flat = records.reshape({records.size()});
        copy_field(flat, "real").view().copy_to(parts.select(1, 0));
        copy_field(flat, "imag").view().copy_to(parts.select(1, 1));
        return numbers;
    });
}

SourcePtr cast_if_logical(const SourcePtr& stored, const std::string& matlab_class) {
    if (matlab_class != "logical" || !stored->dtype().is_integer()) return stored;
    return make_view(stored, ViewMap(stored->shape(), stored->dtype()).cast(DType::Bool));
}

/// Half of a surrogate pair becomes U+FFFD.
Tensor texts_of_utf16(const ConstTensorView& rows) {
    const std::vector<std::uint32_t> units = rows.to_vector<std::uint32_t>();
    const Shape shape = without_last_axis(rows.shape());
    const auto length = static_cast<std::size_t>(rows.shape().dims().back());
    std::vector<std::string> texts(static_cast<std::size_t>(shape.num_elements()));
    for (std::size_t i = 0; i < units.size(); ++i) {
        std::string& text = texts[i / length];
        char32_t character = units[i];
        if (character >> 10 == 0x36 && (i + 1) % length != 0 && units[i + 1] >> 10 == 0x37) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (units[++i] & 0x3ff));
        }
        append_utf8(text, character);
    }
    return Tensor::from_data_and_shape(texts, shape);
}

/// In MATLAB's order, the characters of a string run along the second axis. A single row is one string.
SourcePtr strings_of(const SourcePtr& stored) {
    Layout positions = Layout::row_major(stored->shape()).transposed();
    std::vector<int> order(static_cast<std::size_t>(positions.ndim()));
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    positions = positions.transposed(order);
    if (positions.ndim() == 2 && positions.shape()[0] == 1) positions = positions.select(0, 0);
    return derive_from_rows(rearranged(stored, positions), DType::String, texts_of_utf16);
}

DType dtype_of_class(const std::string& matlab_class) {
    if (matlab_class == "logical") return DType::Bool;
    if (matlab_class == "single") return DType::Float32;
    if (matlab_class == "cell") return DType::String;
    return DType::from_name(matlab_class).value_or(DType::Float64);
}

/// The file stores the shape in place of the values.
SourcePtr empty_array(const Source& stored, const std::string& matlab_class) {
    if (matlab_class == "char") return source_over(Tensor::from_data_and_shape(std::vector{std::string()}, Shape{}));
    if (stored.dtype().is_integer() && stored.shape().num_elements() <= max_rank) {
        const Shape shape(stored.read_all().view().to_vector<std::int64_t>());
        if (shape.num_elements() == 0) return source_over(Tensor::zeros(shape, dtype_of_class(matlab_class)));
    }
    throw Error(ErrorKind::BadFile, "it is marked as empty, but does not hold an empty shape");
}

/// A matrix of zeros has only the starts of its columns.
SourcePtr dense_matrix(const Node& group, std::int64_t rows, const std::string& matlab_class) {
    CompressedParts parts{.is_by_column = true, .starts = group.child("jc").values()};
    const bool has_entries = first_entries(group.container(), group.name(), 2).size() > 1;
    parts.indices = has_entries ? group.child("ir").values() : source_over(Tensor::zeros({0}, DType::UInt64));
    const DType zeros = matlab_class == "logical" ? DType::UInt8 : DType::Float64;
    parts.values =
        has_entries ? joined_if_complex(group.child("data").values()) : source_over(Tensor::zeros({0}, zeros));
    const Shape shape{rows, parts.starts->shape().num_elements() - 1};
    return cast_if_logical(compressed_source(group.name(), shape, std::move(parts)), matlab_class);
}

}  // namespace

std::optional<Meaning> matlab_meaning(const Node& variable) {
    const std::string matlab_class = variable.text("MATLAB_class");
    if (const std::optional<Scalar> rows = variable.number("MATLAB_sparse")) {
        return Meaning{"dense", "a sparse matrix, by columns",
                       [=] { return dense_matrix(variable, rows->to<std::int64_t>(), matlab_class); }};
    }
    // Objects, such as tables and strings, are codes for a part of the file that MATLAB does not document.
    if (variable.has("MATLAB_object_decode") || variable.name().starts_with("#subsystem#")) return std::nullopt;
    const SourcePtr stored =
        matlab_class == "struct" && !variable.has("MATLAB_empty") ? nullptr : variable.try_values();
    if (!stored || matlab_class == "canonical empty") return std::nullopt;
    const std::string_view word = matlab_class == "char" ? "text" : "MATLAB";
    if (variable.number("MATLAB_empty").value_or(0).to<double>() != 0) {
        return Meaning{word, "an empty array", [=] { return empty_array(*stored, matlab_class); }};
    }
    if (stored->ndim() < 2) return std::nullopt;
    if (matlab_class == "char" && stored->dtype().is_integer()) {
        return Meaning{word, "a string for each row of UTF-16", [=] { return strings_of(stored); }};
    }
    const SourcePtr typed = cast_if_logical(joined_if_complex(stored), matlab_class);
    if (typed == stored && stored->shape().num_elements() == 1) return std::nullopt;
    return Meaning{"MATLAB",
                   typed->dtype() == DType::String ? "the name of the entry that each cell holds, in MATLAB's order"
                                                   : "with MATLAB's type and order of axes",
                   [=] { return rearranged(typed, Layout::row_major(typed->shape()).transposed()); }};
}

}  // namespace loupe::conventions
