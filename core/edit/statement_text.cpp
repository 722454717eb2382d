// Writes statements, and says them in words.
#include <fmt/core.h>

#include <algorithm>

#include "core/edit/literal_values.h"
#include "core/edit/statement.h"
#include "core/tensor/literal.h"
#include "core/tensor/scalar_compound.h"

namespace loupe {
namespace {

constexpr std::size_t most_value_bytes = 40;
constexpr std::size_t most_statement_bytes = 100;

/// On one line, and cut between characters.
std::string clipped(std::string_view text, std::size_t most_bytes) {
    std::size_t end = std::min(text.size(), most_bytes);
    while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;
    std::string line(text.substr(0, end));
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' '; }, ' ');
    return end < text.size() ? line + "…" : line;
}

/// Whether it can stand in a statement as it is, where it is a number or a mistake.
bool is_plain_number(std::string_view text) {
    const auto is_plain = [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' || c == '+' ||
               c == '-';
    };
    return !text.empty() && std::ranges::all_of(text, is_plain);
}

/// Valid NumPy up to the value.
std::string left_side(const ViewExpression& view, Operator op, const std::optional<Condition>& where) {
    const std::string name = view.to_string();
    const bool is_indexed = !view.steps.empty() && view.steps.back().kind == ViewStep::Kind::Index;
    const bool stands_alone = is_indexed || (view.steps.empty() && op != Operator::Assign);
    const std::string index = where ? "[" + where->to_string(name) + "]" : (stands_alone ? "" : "[...]");
    return fmt::format("{}{} {} ", name, index, symbol_of(op));
}

/// "[0, 5]", "x.T[1]"; empty for the whole tensor.
std::string place_in_words(ViewExpression view) {
    const auto is_whole = [](const IndexItem& item) {
        const auto* slice = std::get_if<Slice>(&item.value);
        return std::holds_alternative<Ellipsis>(item.value) || (slice != nullptr && *slice == Slice{});
    };
    const auto is_index = [](const ViewStep& step) { return step.kind == ViewStep::Kind::Index; };
    while (!view.steps.empty() && is_index(view.steps.back()) && std::ranges::all_of(view.steps.back().items, is_whole))
        view.steps.pop_back();
    return clipped(view.to_string().substr(std::ranges::all_of(view.steps, is_index) ? 1 : 0), 2 * most_value_bytes);
}

/// "NaN", "values > 6"
std::string selected_in_words(const Condition& condition) {
    const std::string text = condition.to_string();
    if (text.starts_with("is")) return text.starts_with("isnan") ? "NaN" : "Inf";
    const std::string comparison = clipped(text.substr(text.find(' ')), most_value_bytes);
    return (text.starts_with("abs") ? "values of magnitude" : "values") + comparison;
}

}  // namespace

std::string Statement::write(const ViewExpression& view, Operator op, std::string_view value, DType dtype,
                             const std::optional<Condition>& where) {
    const Scalar parsed = parse_value(value, Operand::dtype_for(dtype, op));
    const bool keeps_spelling = parsed.dtype().is_numeric() && is_plain_number(trimmed(value));
    return left_side(view, op, where) + (keeps_spelling ? std::string(trimmed(value)) : spelled(parsed));
}

std::string Statement::write(const ViewExpression& view, Operator op, const Shape& shape,
                             const std::vector<std::string>& values, DType dtype) {
    if (shape.num_elements() != std::ssize(values))
        throw_invalid(fmt::format("{} values do not fill the shape {}", values.size(), shape.to_string()));
    if (shape.ndim() == 0) return write(view, op, values.front(), dtype);
    const DType listed = Operand::dtype_for(dtype, op, DType::Float64);
    return left_side(view, op, std::nullopt) + nested_lists(shape, [&](std::int64_t position) {
               const std::string& value = values[position];
               if (listed.is_numeric() && is_plain_number(value)) return value;
               try {
                   return spelled(parse_value(value, listed));
               } catch (const Error& error) {
                   throw_invalid(fmt::format("at [{}] of the values, {}", join(shape.unravel(position)), error.what()));
               }
           });
}

std::string Statement::text_loading_from(const std::string& path) const {
    return load_ ? std::string(text_).replace(path_span_.offset, path_span_.length, quoted_utf8(path)) : text_;
}

std::string Statement::short_text() const {
    return clipped(trimmed(text_), most_statement_bytes);
}

std::string Statement::value_in_words() const {
    if (!load_) {
        const bool is_long_list = value_text().starts_with('[') && value_text().size() > most_value_bytes;
        return is_long_list ? "a list of values" : clipped(value_text(), (is_replacement() ? 2 : 1) * most_value_bytes);
    }
    const std::string file = clipped(load_->path.substr(load_->path.find_last_of("/\\") + 1), most_value_bytes);
    std::string part = load_->name ? excerpt(*load_->name) : "values";
    for (const ViewStep& step : std::get<ViewExpression>(value_).steps) part = step.to_string(part);
    return clipped(part, 2 * most_value_bytes) + " from " + file;
}

std::string Statement::in_words() const {
    const std::string value = value_in_words();
    if (is_replacement()) return "Replace the tensor with " + value;
    std::string place = place_in_words(target_);
    if (mask_) place = selected_in_words(mask_->condition) + (place.empty() ? "" : " in " + place);
    if (place.empty()) place = "all values";
    switch (operator_) {
        case Operator::Add: return fmt::format("Add {} to {}", value, place);
        case Operator::Subtract: return fmt::format("Subtract {} from {}", value, place);
        case Operator::Multiply: return fmt::format("Multiply {} by {}", place, value);
        case Operator::Divide: return fmt::format("Divide {} by {}", place, value);
        case Operator::Assign: break;
    }
    return mask_ ? fmt::format("Replace {} with {}", place, value) : fmt::format("Set {} to {}", place, value);
}

}  // namespace loupe
