#include <fmt/core.h>

#include <algorithm>

#include "core/edit/literal_values.h"
#include "core/edit/statement.h"
#include "core/tensor/literal.h"
#include "core/view/dtype_parser.h"
#include "core/view/expression_parser.h"

namespace loupe {

class Statement::Parser {
public:
    explicit Parser(std::string_view text) : text_(text) { statement_.text_ = text; }

    Statement parse() {
        text_ = text_.substr(0, text_.find_last_not_of(" \t\r\n;") + 1);
        if (const std::size_t more = find_outside_brackets(text_, 0, ";"); more < text_.size())
            Scanner::fail("give one statement at a time", {more, 1});
        const std::size_t equals = find_outside_brackets(text_, 0, "=");
        read_target(read_operator(equals));
        if (equals == text_.size()) Scanner(text_, equals).fail_expecting("'='");
        read_value(Scanner(text_, equals + 1));
        return std::move(statement_);
    }

private:
    /// Returns where the operator starts.
    std::size_t read_operator(std::size_t equals) {
        if (equals == text_.size() || equals == 0) return equals;
        const std::size_t start = text_.find_last_not_of("+-*/%&|^<>!@", equals - 1) + 1;
        const std::string_view symbol = text_.substr(start, text_.find_first_not_of('=', equals) - start);
        for (const Operator op :
             {Operator::Assign, Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide}) {
            statement_.operator_ = op;
            if (symbol == symbol_of(op)) return start;
        }
        Scanner::fail("a statement takes one of =, +=, -=, *= and /=", {start, symbol.size()});
    }

    void read_target(std::size_t end) {
        std::string_view view = text_.substr(0, end);
        if (trimmed(view).empty()) Scanner(text_).fail_expecting("the tensor, x");
        // A mask is the last thing in square brackets.
        for (std::size_t open = 0; (open = find_outside_brackets(view, open, "[")) < view.size();) {
            const std::size_t close = find_outside_brackets(view, open + 1, "]");
            if (close < view.size() && is_condition(open + 1, close)) {
                if (Scanner rest(view, close + 1); !rest.at_end()) rest.fail_expecting("an operator after the mask");
                read_mask(open + 1, close);
                view = view.substr(0, open);
            }
            open = close + 1;
        }
        Scanner scanner(view);
        statement_.target_ = parse_expression(scanner);
        if (!scanner.at_end()) scanner.fail_expecting("'='");
    }

    /// Where `x` first comes in a part of the text, or else the part's end.
    std::size_t find_tensor(std::size_t start, std::size_t end) const {
        Scanner scanner(text_.substr(0, end), start);
        while (!scanner.at_end() && scanner.peek_name() != "x") {
            if (scanner.take_string()) continue;
            const std::string_view name = scanner.peek_name();
            scanner.take(name.empty() ? text_.substr(scanner.offset(), 1) : name);
        }
        return scanner.offset();
    }

    bool is_condition(std::size_t start, std::size_t end) const {
        const bool compares = find_outside_brackets(text_.substr(0, end), start, "<>=") < end;
        const Scanner inside(text_.substr(0, end), start);
        // In a number such as 0x10, an x is no name.
        const std::size_t x = find_tensor(start, end);
        return compares || (x < end && (x == inside.offset() || text_[x - 1] != '0'));
    }

    void read_mask(std::size_t start, std::size_t end) {
        Mask mask{.span = {start, end - start}};
        const std::size_t x = find_tensor(start, end);
        if (x == end) Scanner::fail("a mask names what it tests, as in x[x > 6]", mask.span);
        Scanner scanner(text_.substr(0, end), x);
        mask.tested = parse_expression(scanner);
        try {
            mask.condition = Condition::parse(fmt::format("{}x {}", text_.substr(start, x - start),
                                                          text_.substr(scanner.offset(), end - scanner.offset())));
        } catch (const Error& error) {
            Scanner::fail(error.what(), mask.span);
        }
        statement_.mask_ = std::move(mask);
    }

    static void skip_module(Scanner& scanner) {
        Scanner ahead = scanner;
        if ((ahead.take_name("np") || ahead.take_name("numpy")) && ahead.take(".")) scanner = ahead;
    }

    /// Takes `name(` for one of the names.
    static std::string_view take_call(Scanner& scanner, std::initializer_list<std::string_view> names) {
        Scanner ahead = scanner;
        skip_module(ahead);
        const std::string_view name = ahead.peek_name();
        if (std::ranges::count(names, name) == 0 || !ahead.take_name(name) || !ahead.sees("(")) return "";
        scanner = ahead;
        return name;
    }

    static bool sees_expression(Scanner ahead) {
        while (!take_call(ahead, {"abs", "absolute", "angle", "real", "imag"}).empty()) ahead.take("(");
        return ahead.peek_name() == "x" || !take_call(ahead, {"load"}).empty();
    }

    void read_value(Scanner scanner) {
        if (scanner.at_end()) scanner.fail_expecting("a value");
        statement_.value_span_ = {scanner.offset(), text_.size() - scanner.offset()};
        if (sees_expression(scanner)) {
            statement_.value_ = parse_expression(scanner, [&] { return take_load(scanner); });
        } else if (const std::string_view name = take_call(scanner, {"zeros", "ones", "full"}); !name.empty()) {
            statement_.value_ = read_constant(name, scanner);
        } else if (statement_.is_replacement()) {
            Scanner::fail("to set every element, write x[...] = value", {0, scanner.offset()});
        } else {
            return;
        }
        if (!scanner.at_end()) {
            Scanner::fail("a value is one view, number or list; compute in steps, with +=, -=, *= and /=",
                          {scanner.offset(), text_.size() - scanner.offset()});
        }
    }

    static void skip_keyword(Scanner& scanner, std::string_view name) {
        Scanner ahead = scanner;
        if (ahead.take_name(name) && ahead.take("=")) scanner = ahead;
    }

    bool take_load(Scanner& scanner) {
        if (scanner.peek_name() != "load") return false;
        scanner.take_name("load");
        scanner.expect("(");
        const std::size_t start = scanner.offset();
        std::optional<std::string> path = scanner.take_string();
        if (!path) scanner.fail_expecting("a file's path in quotes");
        statement_.path_span_ = scanner.span_from(start);
        Load& load = statement_.load_.emplace(Load{*std::move(path)});
        if (scanner.take(",") && !scanner.sees(")")) {
            skip_keyword(scanner, "name");
            if (load.name = scanner.take_string(); !load.name) scanner.fail_expecting("a tensor's name in quotes");
        }
        scanner.expect(")");
        return true;
    }

    /// Takes the text up to the next comma or closing parenthesis.
    std::string_view take_argument(Scanner& scanner, std::string_view keyword) const {
        skip_keyword(scanner, keyword);
        const std::size_t start = scanner.offset();
        const std::string_view text = text_.substr(start, find_outside_brackets(text_, start, ",)") - start);
        if (text.empty()) scanner.fail_expecting(fmt::format("the {}", keyword));
        scanner.take(text);
        return trimmed(text);
    }

    /// As in NumPy.
    static DType natural_dtype(std::string_view value) {
        if (value == "True" || value == "False") return DType::Bool;
        if (is_quoted(value)) return DType::text(std::max<std::int64_t>(std::ssize(unquoted_characters(value)), 1));
        if (value.find_first_not_of("+-0123456789_") == std::string_view::npos) return DType::Int64;
        return value.find('j') != std::string_view::npos ? DType::Complex128 : DType::Float64;
    }

    Constant read_constant(std::string_view name, Scanner& scanner) const {
        constexpr std::int64_t largest_item_bytes = 16 << 20;
        scanner.expect("(");
        const std::string_view shape = take_argument(scanner, "shape");
        if (name == "full") scanner.expect(",");
        const std::string_view value = name == "full" ? take_argument(scanner, "fill_value") : "1.0";
        std::optional<DType> named;
        if (scanner.take(",") && !scanner.sees(")")) {
            skip_keyword(scanner, "dtype");
            named = parse_dtype(scanner);
        }
        scanner.expect(")");
        try {
            const DType dtype = named ? *named : natural_dtype(value);
            if (dtype.item_bytes() == 0 || dtype.item_bytes() > largest_item_bytes)
                throw_invalid("an element of a new tensor takes from 1 byte to 16 MiB");
            if (name == "full") return {parse_integers(shape), parse_value(value, dtype)};
            // A dtype of powers of two has no zero, and must say so.
            if (name == "ones" || dtype.is_numeric())
                return {parse_integers(shape), Scalar(name == "ones" ? 1 : 0).cast(dtype)};
            return {parse_integers(shape), Tensor::zeros({}, dtype).view().at({})};
        } catch (const Error& error) {
            Scanner::fail(error.what(), statement_.value_span_);
        }
    }

    std::string_view text_;
    Statement statement_;
};

Statement Statement::parse(std::string_view text) {
    return Parser(text).parse();
}

}  // namespace loupe
