#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/view/condition.h"
#include "core/view/scanner.h"

namespace loupe {

class Condition::Parser {
public:
    struct Operator {
        std::string_view symbol;
        Kind kind;
        /// With the operands swapped.
        Kind mirrored;
    };
    /// Python's own spelling of each kind comes first, and no symbol follows one that it starts with.
    static constexpr std::array<Operator, 10> operators{{
        {"<=", Kind::LessOrEqual, Kind::GreaterOrEqual},
        {">=", Kind::GreaterOrEqual, Kind::LessOrEqual},
        {"==", Kind::Equal, Kind::Equal},
        {"!=", Kind::NotEqual, Kind::NotEqual},
        {"<", Kind::Less, Kind::Greater},
        {">", Kind::Greater, Kind::Less},
        {"=", Kind::Equal, Kind::Equal},
        {"\u2264", Kind::LessOrEqual, Kind::GreaterOrEqual},
        {"\u2265", Kind::GreaterOrEqual, Kind::LessOrEqual},
        {"\u2260", Kind::NotEqual, Kind::NotEqual},
    }};

    explicit Parser(std::string_view text) : text_(text), scanner_(text) {}

    Condition parse() {
        if (scanner_.at_end()) Scanner::fail(fmt::format("the condition is empty; {}", examples), {0, 0});
        if (take_call("isnan")) {
            finish(Kind::IsNan);
        } else if (take_call("isinf")) {
            finish(Kind::IsInf);
        } else if (take_operand() || sees_operator()) {
            const Kind kind = take_operator().kind;
            read_number(scanner_.offset(), text_.size());
            set_comparison(kind);
        } else {
            parse_from_number();
        }
        return condition_;
    }

private:
    static constexpr std::string_view examples = "write isnan(x), isinf(x), x > 6 or abs(x) <= 1e-3";

    /// `3.5`, `inf` or `6 < x`.
    void parse_from_number() {
        std::size_t end = text_.size();
        for (const Operator& one : operators) end = std::min(end, text_.find(one.symbol));
        const std::size_t start = scanner_.offset();
        read_number(start, end);
        if (end == text_.size()) {
            const bool has_sign = scanner_.sees("-") || scanner_.sees("+");
            return set_comparison(std::isinf(condition_.number_) && !has_sign ? Kind::IsInf : Kind::Equal);
        }
        scanner_.take(text_.substr(start, end - start));
        const Kind kind = take_operator().mirrored;
        if (!take_operand()) scanner_.fail_expecting("x or abs(x)");
        finish(kind);
        set_comparison(kind);
    }

    void finish(Kind kind) {
        if (!scanner_.at_end()) scanner_.fail_expecting("the end of the condition");
        condition_.kind_ = kind;
    }

    /// Nothing equals NaN, so whoever asks for that means `isnan`.
    void set_comparison(Kind kind) {
        condition_.kind_ = kind;
        if (!std::isnan(condition_.number_)) return;
        if (kind != Kind::Equal) Scanner::fail("nothing compares with NaN; write isnan(x)", {0, text_.size()});
        condition_.kind_ = Kind::IsNan;
    }

    /// `f(x)`, `np.f(x)` or `x.f()`.
    bool take_call(std::string_view function) {
        Scanner ahead = scanner_;
        const bool is_method = ahead.take_name("x");
        const bool has_owner =
            is_method || ahead.take_name("np") || ahead.take_name("numpy") || ahead.take_name("torch");
        if ((has_owner && !ahead.take(".")) || !ahead.take_name(function)) return false;
        scanner_ = ahead;
        if (scanner_.at_end() && !has_owner) return true;
        scanner_.expect("(");
        if (!is_method && !scanner_.take_name("x")) scanner_.fail_expecting("x");
        scanner_.expect(")");
        return true;
    }

    bool take_operand() {
        condition_.is_absolute_ = take_call("abs") || scanner_.take("|x|");
        return condition_.is_absolute_ || scanner_.take_name("x");
    }

    bool sees_operator() const {
        return std::ranges::any_of(operators, [this](const Operator& one) { return scanner_.sees(one.symbol); });
    }

    const Operator& take_operator() {
        for (const Operator& one : operators) {
            if (scanner_.take(one.symbol)) return one;
        }
        scanner_.fail_expecting("a comparison such as > or ==");
    }

    void read_number(std::size_t start, std::size_t end) {
        std::string_view typed = text_.substr(start, end - start);
        typed = typed.substr(0, typed.find_last_not_of(" \t\r\n") + 1);
        if (typed.empty()) scanner_.fail_expecting("a number");
        try {
            condition_.number_ = Scalar::parse(typed, DType::Float64).to<double>();
        } catch (const Error& error) {
            Scanner::fail(fmt::format("{}; {}", error.what(), examples), {start, typed.size()});
        }
        condition_.number_text_ = Scalar(condition_.number_).to_string();
        if (!std::isfinite(condition_.number_)) return;
        condition_.digits_ = Decimal::parse(typed);
        if (condition_.digits_) {
            condition_.number_text_ = typed;
        } else {
            read_other_spelling(typed);
        }
    }

    /// Such as `0xffffffffffffffff` or `1_000`, of which a double may not hold every digit.
    void read_other_spelling(std::string_view typed) {
        try {
            const DType dtype = condition_.number_ < 0 ? DType::Int64 : DType::UInt64;
            condition_.number_text_ = Scalar::parse(typed, dtype).to_string();
            condition_.digits_ = Decimal::parse(condition_.number_text_);
        } catch (const Error&) {
            condition_.digits_ = Decimal::exactly(condition_.number_);
        }
    }

    std::string_view text_;
    Scanner scanner_;
    Condition condition_;
};

Condition Condition::parse(std::string_view text) {
    return Parser(text).parse();
}

std::string Condition::to_string(std::string_view operand) const {
    if (kind_ == Kind::IsNan || kind_ == Kind::IsInf)
        return fmt::format("{}({})", kind_ == Kind::IsNan ? "isnan" : "isinf", operand);
    const std::string_view symbol = std::ranges::find(Parser::operators, kind_, &Parser::Operator::kind)->symbol;
    if (is_absolute_) return fmt::format("abs({}) {} {}", operand, symbol, number_text_);
    return fmt::format("{} {} {}", operand, symbol, number_text_);
}

}  // namespace loupe
