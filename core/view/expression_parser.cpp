#include "core/view/expression_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/view/dtype_parser.h"

namespace loupe {
namespace {

using Kind = ViewStep::Kind;

/// Each step copies those before it, and reading goes through them all.
constexpr std::size_t most_steps = 256;

struct Method {
    std::string_view name;
    Kind kind;
    /// The keyword under which NumPy takes its arguments, if it does.
    std::string_view keyword;
    Reduction::Kind reduction = Reduction::Kind::Sum;
};

constexpr std::array<Method, 18> methods{{
    {"reshape", Kind::Reshape, ""},
    {"flatten", Kind::Flatten, ""},
    {"ravel", Kind::Ravel, ""},
    {"squeeze", Kind::Squeeze, "axis"},
    {"T", Kind::T, ""},
    {"mT", Kind::MatrixT, ""},
    {"transpose", Kind::Transpose, ""},
    {"permute", Kind::Transpose, "dims"},
    {"swapaxes", Kind::SwapAxes, ""},
    {"view", Kind::View, "dtype"},
    {"astype", Kind::AsType, "dtype"},
    {"real", Kind::Real, ""},
    {"imag", Kind::Imag, ""},
    {"min", Kind::Reduce, "", Reduction::Kind::Min},
    {"max", Kind::Reduce, "", Reduction::Kind::Max},
    {"sum", Kind::Reduce, "", Reduction::Kind::Sum},
    {"mean", Kind::Reduce, "", Reduction::Kind::Mean},
    {"std", Kind::Reduce, "", Reduction::Kind::Std},
}};

/// These are written round their operand.
constexpr std::array<Method, 5> functions{{
    {"abs", Kind::Abs, ""},
    {"absolute", Kind::Abs, ""},
    {"angle", Kind::Angle, ""},
    {"real", Kind::Real, ""},
    {"imag", Kind::Imag, ""},
}};

const Method* find_in(std::span<const Method> table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &Method::name);
    return found == table.end() ? nullptr : &*found;
}

bool take_none(Scanner& scanner) {
    if (!scanner.take_name("np") && !scanner.take_name("numpy")) return scanner.take_name("None");
    scanner.expect(".");
    if (!scanner.take_name("newaxis")) scanner.fail_expecting("'newaxis'");
    return true;
}

std::optional<std::int64_t> slice_bound(Scanner& scanner) {
    if (take_none(scanner) || !scanner.sees_integer()) return std::nullopt;
    return scanner.integer();
}

/// After the first colon.
Slice rest_of_slice(Scanner& scanner, std::optional<std::int64_t> start) {
    Slice slice{start, slice_bound(scanner)};
    if (scanner.take(":")) slice.step = slice_bound(scanner).value_or(1);
    return slice;
}

decltype(IndexItem::value) index_value(Scanner& scanner) {
    if (scanner.take("...") || scanner.take_name("Ellipsis")) return Ellipsis{};
    if (auto name = scanner.take_string()) return Field{*std::move(name)};
    if (scanner.sees("["))
        Scanner::fail("a list cannot index a view: use a slice such as 2:8:3", {scanner.offset(), 1});
    const std::size_t start = scanner.offset();
    const auto first = slice_bound(scanner);
    if (scanner.take(":")) return rest_of_slice(scanner, first);
    if (first) return *first;
    if (scanner.offset() == start) scanner.fail_expecting("an integer, a slice, '...' or None");
    return NewAxis{};
}

/// After the opening bracket.
ViewStep index_step(Scanner& scanner) {
    ViewStep step;
    if (Scanner ahead = scanner; ahead.take("(") && ahead.take(")") && ahead.take("]")) {
        scanner = ahead;
        return step;
    }
    while (true) {
        const std::size_t start = scanner.offset();
        auto value = index_value(scanner);
        step.items.push_back({std::move(value), scanner.span_from(start)});
        const bool comma = scanner.take(",");
        if (scanner.take("]")) return step;
        if (!comma) scanner.fail_expecting("',' or ']'");
    }
}

/// Up to, but not including, `closing`; an empty `closing` is the end of the text.
Dims integers_until(Scanner& scanner, std::string_view closing) {
    const auto is_closed = [&] { return closing.empty() ? scanner.at_end() : scanner.sees(closing); };
    Dims values;
    while (!is_closed()) {
        values.push_back(scanner.integer());
        if (!scanner.take(",") && !is_closed()) {
            scanner.fail_expecting(closing.empty() ? "','" : fmt::format("',' or '{}'", closing));
        }
    }
    return values;
}

/// Whether the parenthesis that comes next opens a tuple, as in `((2, 3))`, and not a number, as in `((2 + 1) * 4)`.
bool sees_tuple(Scanner ahead) {
    if (!ahead.take("(")) return false;
    if (ahead.sees(")")) return true;
    ahead.integer();
    return ahead.sees(",");
}

/// Integers as they are, or as one tuple or list.
Dims integer_list(Scanner& scanner, std::string_view closing) {
    const bool tuple = sees_tuple(scanner);
    if (!scanner.take(tuple ? "(" : "[")) return integers_until(scanner, closing);
    Dims values = integers_until(scanner, tuple ? ")" : "]");
    scanner.expect(tuple ? ")" : "]");
    return values;
}

/// Takes `name=`.
bool take_keyword(Scanner& scanner, std::string_view name) {
    if (name.empty() || !scanner.take_name(name)) return false;
    scanner.expect("=");
    return true;
}

void reduction_axes(Scanner& scanner, ViewStep& step) {
    step.reduces_all = scanner.take_name("None");
    if (step.reduces_all) return;
    step.arguments = sees_tuple(scanner) || scanner.sees("[") ? integer_list(scanner, ")") : Dims{scanner.integer()};
}

/// Up to the closing parenthesis. PyTorch's keywords are taken too.
void reduction_arguments(Scanner& scanner, ViewStep& step) {
    step.reduces_all = true;
    bool had_axes = false;
    bool had_keepdims = false;
    while (!scanner.sees(")")) {
        if (!had_keepdims && (take_keyword(scanner, "keepdims") || take_keyword(scanner, "keepdim"))) {
            step.keeps_axes = scanner.take_name("True");
            if (!step.keeps_axes && !scanner.take_name("False")) scanner.fail_expecting("True or False");
            had_keepdims = true;
        } else if (!had_axes && (take_keyword(scanner, "axis") || take_keyword(scanner, "dim") ||
                                 (!had_keepdims && (scanner.peek_name().empty() || scanner.peek_name() == "None")))) {
            reduction_axes(scanner, step);
            had_axes = true;
        } else {
            scanner.fail_expecting("an axis or one tuple of them, and keepdims=True at most");
        }
        if (!scanner.take(",")) return;
    }
}

ViewStep method_step(Scanner& scanner) {
    const std::size_t start = scanner.offset();
    const std::string_view name = scanner.peek_name();
    if (name.empty()) scanner.fail_expecting("a method such as reshape or T");
    scanner.take_name(name);
    const Method* method = find_in(methods, name);
    if (method == nullptr && find_in(functions, name) != nullptr) {
        Scanner::fail(fmt::format("{0} is a function: write {0}(x)", name), scanner.span_from(start));
    }
    if (method == nullptr) {
        Scanner::fail(
            fmt::format("a view has no '{}': use reshape, flatten, ravel, squeeze, T, mT, transpose, permute, "
                        "swapaxes, view, astype, real, imag, min, max, sum, mean or std",
                        name),
            scanner.span_from(start));
    }
    ViewStep step{.kind = method->kind, .reduction = method->reduction};
    if (step.kind == Kind::T || step.kind == Kind::MatrixT || step.kind == Kind::Real || step.kind == Kind::Imag)
        return step;

    scanner.expect("(");
    take_keyword(scanner, method->keyword);
    const bool bare = scanner.sees(")");
    if (step.kind == Kind::Reduce) {
        reduction_arguments(scanner, step);
    } else if (step.kind == Kind::View || step.kind == Kind::AsType) {
        step.dtype = parse_dtype(scanner);
    } else {
        step.arguments = integer_list(scanner, ")");
    }
    scanner.expect(")");

    const auto require = [&](bool holds, std::string_view what) {
        if (!holds) Scanner::fail(fmt::format("{} takes {}", name, what), scanner.span_from(start));
    };
    if (step.kind == Kind::Reshape) require(!bare, "the new sizes, as in reshape(12, -1)");
    if (step.kind == Kind::Flatten || step.kind == Kind::Ravel) require(bare, "no arguments");
    if (step.kind == Kind::SwapAxes) require(step.arguments.size() == 2, "two axes");
    if (step.kind == Kind::Squeeze) require(bare || !step.arguments.empty(), "some axes, or no argument");
    return step;
}

/// Takes a function's name and its opening parenthesis, if they come next.
std::optional<ViewStep> open_function(Scanner& scanner) {
    const std::size_t start = scanner.offset();
    Scanner ahead = scanner;
    const bool has_module = ahead.take_name("np") || ahead.take_name("numpy");
    if (has_module) ahead.expect(".");
    const Method* function = find_in(functions, ahead.peek_name());
    if (function == nullptr && has_module) ahead.fail_expecting("abs, angle, real or imag");
    if (function == nullptr) return std::nullopt;
    ahead.take_name(function->name);
    if (!has_module && !ahead.sees("(") && find_in(methods, function->name) != nullptr) return std::nullopt;
    const ViewStep step{.kind = function->kind, .span = ahead.span_from(start)};
    ahead.expect("(");
    scanner = ahead;
    return step;
}

}  // namespace

ViewExpression parse_expression(Scanner& scanner, const std::function<bool()>& take_root) {
    std::vector<ViewStep> open;
    ViewExpression expression;
    const auto check_length = [&](TextSpan last_step) {
        if (open.size() + expression.steps.size() > most_steps)
            Scanner::fail(fmt::format("a view can have at most {} steps", most_steps), last_step);
    };
    while (auto function = open_function(scanner)) {
        open.push_back(*std::move(function));
        check_length(open.back().span);
    }
    bool bare_method = open.empty() && find_in(methods, scanner.peek_name()) != nullptr;
    const bool has_root = !bare_method && (scanner.take_name("x") || (take_root && take_root()));
    if (!bare_method && !has_root && (!scanner.peek_name().empty() || !open.empty()))
        scanner.fail_expecting("the tensor, x");
    while (true) {
        const std::size_t start = scanner.offset();
        if (scanner.take("[")) {
            expression.steps.push_back(index_step(scanner));
        } else if (bare_method || scanner.take(".")) {
            expression.steps.push_back(method_step(scanner));
        } else if (open.empty()) {
            return expression;
        } else {
            scanner.expect(")");
            expression.steps.push_back(std::move(open.back()));
            open.pop_back();
            continue;
        }
        expression.steps.back().span = scanner.span_from(start);
        check_length(expression.steps.back().span);
        bare_method = false;
    }
}

ViewExpression ViewExpression::parse(std::string_view text) {
    Scanner scanner(text);
    ViewExpression expression = parse_expression(scanner);
    if (!scanner.at_end()) scanner.fail_expecting("'[' or '.'");
    return expression;
}

Dims parse_integers(std::string_view text) {
    Scanner scanner(text);
    Dims values = integer_list(scanner, "");
    if (!scanner.at_end()) scanner.fail_expecting("the end");
    return values;
}

Slice parse_slice(std::string_view text) {
    Scanner scanner(text);
    if (scanner.at_end()) return {};
    const auto start = slice_bound(scanner);
    if (!scanner.take(":")) scanner.fail_expecting("a range such as 10:20:2");
    const Slice slice = rest_of_slice(scanner, start);
    if (!scanner.at_end()) scanner.fail_expecting("the end");
    if (slice.step == 0) Scanner::fail("a slice's step cannot be zero", scanner.span_from(0));
    return slice;
}

}  // namespace loupe
