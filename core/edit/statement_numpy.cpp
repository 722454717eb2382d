// Statements as NumPy code.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/edit/literal_values.h"
#include "core/edit/statement.h"
#include "core/tensor/literal.h"
#include "core/tensor/scalar_compound.h"
#include "core/tensor/time_text.h"

namespace loupe {
namespace {

/// Of the array that NumPy, h5py or ml_dtypes hold such values in.
std::string numpy_dtype(DType dtype) {
    using Kind = DType::Kind;
    if (dtype.is_variable()) return "object";
    if (dtype.kind() == Kind::Enum) return numpy_dtype(dtype.underlying());
    if (dtype.kind() == Kind::SubArray)
        return tuple_of({numpy_dtype(dtype.element()), dtype.subarray_shape().to_string()});
    if (dtype.kind() != Kind::Record) return quoted_utf8(dtype.name());
    if (!dtype.has_handles() && dtype.name().find("enum(") == std::string::npos) return dtype.name();
    return nested_lists({std::ssize(dtype.fields())}, [&](std::int64_t i) {
        return tuple_of({quoted_utf8(dtype.fields()[i].name), numpy_dtype(dtype.fields()[i].dtype)});
    });
}

std::string python_float(const Scalar& value) {
    const auto number = value.to<long double>();
    if (!std::isfinite(number)) return std::isnan(number) ? "np.nan" : (number < 0 ? "-np.inf" : "np.inf");
    if (value.dtype() == DType::LongDouble) return "np.longdouble('" + value.to_string() + "')";
    return value.to_string();
}

std::string python_value(const Scalar& value) {
    using Kind = DType::Kind;
    const DType dtype = value.dtype();
    const auto item = [&](std::int64_t i) { return python_value(value.item(i)); };
    switch (dtype.kind()) {
        case Kind::Float: return python_float(value);
        case Kind::Complex: {
            const auto half = [&](std::size_t i) {
                return python_float(
                    Scalar::from_bytes(dtype.component(), &value.bytes()[i * value.bytes().size() / 2]));
            };
            if (dtype == DType::ComplexLongDouble) return fmt::format("({} + 1j * {})", half(0), half(1));
            return fmt::format("complex({}, {})", half(0), half(1));
        }
        case Kind::Enum: return value.cast(dtype.underlying()).to_string();
        case Kind::DateTime:
        case Kind::TimeDelta: {
            const std::string unit = unit_suffix(dtype.time_unit());
            const auto ticks = value.to<std::int64_t>();
            return fmt::format("np.{}64({}{})", dtype.kind() == Kind::DateTime ? "datetime" : "timedelta",
                               ticks == not_a_time ? "'NaT'" : std::to_string(ticks),
                               unit.empty() ? "" : ", '" + unit.substr(1, unit.size() - 2) + "'");
        }
        case Kind::SubArray: return nested_lists(dtype.subarray_shape(), item);
        case Kind::Ragged:
            return fmt::format("np.array({}, {})", nested_lists({value.item_count()}, item),
                               numpy_dtype(dtype.element()));
        case Kind::Record: {
            std::vector<std::string> words;
            for (std::int64_t i = 0; i < value.item_count(); ++i) words.push_back(item(i));
            return tuple_of(words);
        }
        default: return value.to_string();
    }
}

/// An array, since NumPy would guess the dtype of a list, and take a ragged value for an axis.
std::string python_array(const ConstTensorView& values) {
    const DType dtype = values.dtype();
    const auto word = [&](std::int64_t i) {
        return python_value(Scalar::from_bytes(dtype, values.data() + i * dtype.item_bytes()));
    };
    if (dtype.kind() == DType::Kind::Ragged) {
        return fmt::format("np.fromiter({}, object).reshape({})", nested_lists({values.size()}, word),
                           values.shape().to_string());
    }
    return fmt::format("np.array({}, {})", nested_lists(values.shape(), word), numpy_dtype(dtype));
}

std::string python_condition(const Condition& condition, const std::string& operand) {
    std::string text = condition.to_string(operand);
    if (text.starts_with("is")) return "np." + text;
    return text.ends_with("inf") ? text.insert(text.size() - 3, "np.") : text;
}

std::string python_step(const ViewStep& step, const std::string& operand, const ViewMap& input) {
    if (step.kind == ViewStep::Kind::AsType) return fmt::format("{}.astype({})", operand, numpy_dtype(step.dtype));
    if (step.kind != ViewStep::Kind::View) return step.to_string(operand);
    // NumPy regroups only contiguous bytes.
    const bool regroups = !input.dtype() || input.dtype()->item_bytes() != step.dtype.item_bytes();
    return fmt::format("{}.view({})", regroups ? "np.ascontiguousarray(" + operand + ")" : operand,
                       numpy_dtype(step.dtype));
}

bool may_copy(const ViewStep& step) {
    return step.kind == ViewStep::Kind::Reshape || step.kind == ViewStep::Kind::Flatten ||
           step.kind == ViewStep::Kind::Ravel;
}

/// Keeps an index that ends on one element from giving a scalar, which cannot be written through.
ViewStep as_array_step(ViewStep step, const ViewMap& result) {
    const auto is_ellipsis = [](const IndexItem& item) { return std::holds_alternative<Ellipsis>(item.value); };
    if (step.only_narrows() && result.shape().ndim() == 0 && std::ranges::none_of(step.items, is_ellipsis))
        step.items.push_back({Ellipsis{}});
    return step;
}

}  // namespace

std::string Statement::numpy_value(DType cell, const std::string& loaded) const {
    if (const auto* constant = std::get_if<Constant>(&value_)) {
        const Scalar& value = constant->value;
        return fmt::format("np.full({}, {})", constant->shape.to_string(),
                           python_array({value.bytes().data(), Shape(), value.dtype()}));
    }
    if (const auto* expression = std::get_if<ViewExpression>(&value_)) {
        std::string text = load_ ? loaded : "x";
        if (text.empty()) {
            text = fmt::format("np.load({})", quoted_utf8(load_->path));
            if (load_->name) text += "[" + quoted_utf8(*load_->name) + "]";
        }
        for (const ViewStep& step : expression->steps) text = python_step(step, text, ViewMap());
        return text;
    }
    const Operand operand = literal_value(cell);
    if (const auto* list = std::get_if<SourcePtr>(&operand.values)) return python_array((*list)->read_all().view());
    const auto& value = std::get<Scalar>(operand.values);
    const bool is_one_word = cell.kind() != DType::Kind::Ragged && cell.kind() != DType::Kind::Record;
    return is_one_word ? python_value(value) : python_array({value.bytes().data(), Shape(), cell});
}

std::string Statement::to_numpy(const ViewMap& x, const std::string& loaded) const {
    if (is_replacement()) return fmt::format("x = np.array({})\n", numpy_value({}, loaded));
    const DType cell = target_in(x).dtype().value_or(DType::Float64);

    // Where NumPy may copy, the copy is edited and then written back.
    std::string before;
    std::string after;
    std::string target = "x";
    ViewMap view = x;
    int copies = 0;
    bool is_indexed = false;
    for (const ViewStep& step : target_.steps) {
        const ViewMap next = step.apply(view);
        const bool is_assigned = &step == &target_.steps.back() && !mask_ && cell.is_numeric();
        const std::string stepped = python_step(is_assigned ? step : as_array_step(step, next), target, view);
        is_indexed = step.kind == ViewStep::Kind::Index;
        if (may_copy(step)) {
            const std::string name = ++copies == 1 ? "view" : fmt::format("view{}", copies);
            before += fmt::format("{} = {}\n", name, stepped);
            after.insert(0, fmt::format("{}[...] = {}.reshape({})\n", target, name, view.shape().to_string()));
            target = name;
        } else {
            target = stepped;
        }
        view = next;
    }
    if (mask_) {
        target += "[" + python_condition(mask_->condition, target) + "]";
    } else if (!is_indexed && !target_.steps.empty()) {
        target += "[...]";
    }

    std::string value = numpy_value(cell, loaded);
    const bool is_whole = cell.is_integer() || cell.kind() == DType::Kind::TimeDelta;
    if (is_whole && operator_ != Operator::Assign && !std::holds_alternative<Literal>(value_))
        value += ".astype(" + numpy_dtype(Operand::dtype_for(cell, operator_)) + ")";
    const std::string_view symbol = is_whole && operator_ == Operator::Divide ? "//=" : symbol_of(operator_);
    return fmt::format("{}{} {} {}\n{}", before, target, symbol, value, after);
}

}  // namespace loupe
