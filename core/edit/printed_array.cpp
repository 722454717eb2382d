#include "core/edit/printed_array.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/edit/literal_values.h"
#include "core/tensor/literal.h"
#include "core/view/scanner.h"

namespace loupe {
namespace {

class PrintedReader {
public:
    PrintedReader(std::string_view text, std::size_t start) : text_(text), at_(start) {}

    /// Returns the offset behind the values.
    std::size_t read(PrintedArray& array) {
        std::size_t rank = 0;
        for (std::size_t at = at_; (at = text_.find_first_not_of(spaces, at)) < text_.size() && text_[at] == '['; ++at)
            ++rank;
        if (rank > max_rank) throw_invalid("the printed array has more than 32 axes");
        dims_.assign(rank, -1);
        take_items(0);
        array = {dims_, std::move(values_)};
        return at_;
    }

private:
    static constexpr std::string_view spaces = " \t\r\n";

    /// The next character that is not white space.
    char peek() {
        at_ = std::min(text_.find_first_not_of(spaces, at_), text_.size());
        if (at_ == text_.size()) throw_invalid("the printed array is cut off before its closing bracket");
        const std::string_view rest = text_.substr(at_);
        if (rest.starts_with("...") || rest.starts_with("…")) {
            throw_invalid(
                "the printed array leaves values out with '...'; print it whole after "
                "np.set_printoptions(threshold=sys.maxsize) or torch.set_printoptions(profile='full')");
        }
        return rest.front();
    }

    std::string_view take_word() {
        const std::size_t start = at_;
        at_ = find_outside_brackets(text_, at_, " \t\r\n,])");
        return text_.substr(start, at_ - start);
    }

    void take_value() {
        std::string value(take_word());
        if (value.empty() || value.starts_with('[')) throw_invalid("the rows of the printed array are uneven");
        // NumPy aligns complex numbers by padding between their parts: "1. +2.j".
        const std::size_t end = at_;
        if (!value.ends_with('j') && (peek() == '+' || peek() == '-')) {
            const std::string_view word = take_word();
            const std::size_t sign = word.find_first_of("+-", 1);
            const bool is_one_part =
                sign == std::string_view::npos ||
                (word[sign - 1] == 'e' && word.find_first_of("+-", sign + 1) == std::string_view::npos);
            if (word.ends_with('j') && is_one_part) {
                value += word;
            } else {
                at_ = end;
            }
        }
        values_.push_back(std::move(value));
    }

    void take_items(std::size_t axis) {
        const char first = peek();
        if (axis == dims_.size()) return take_value();
        if (first != '[') throw_invalid("the rows of the printed array are uneven");
        ++at_;
        std::int64_t count = 0;
        for (; peek() != ']'; ++count) {
            take_items(axis + 1);
            if (peek() == ',') ++at_;
        }
        ++at_;
        if (dims_[axis] >= 0 && dims_[axis] != count)
            throw_invalid(
                fmt::format("a row of the printed array has {} items, and the first has {}", count, dims_[axis]));
        dims_[axis] = count;
    }

    std::string_view text_;
    std::size_t at_;
    Dims dims_;
    std::vector<std::string> values_;
};

/// Takes `array(`, `tensor(` or `np.float32(`.
bool take_constructor(Scanner& scanner) {
    const bool has_module = scanner.take_name("np") || scanner.take_name("numpy") || scanner.take_name("torch");
    if (has_module && !scanner.take(".")) return false;
    const std::string_view name = scanner.peek_name();
    const bool is_known =
        name == "array" || name == "tensor" || name == "Array" || name == "memmap" || name == "matrix";
    return (is_known || (has_module && !name.empty())) && scanner.take_name(name) && scanner.take("(");
}

}  // namespace

std::optional<PrintedArray> parse_printed_array(std::string_view text) {
    Scanner scanner(text);
    scanner.take("Parameter containing:");
    const bool is_call = !scanner.sees("[");
    if (is_call && !take_constructor(scanner)) return std::nullopt;
    if (scanner.take_name("indices")) throw_invalid("this is a sparse tensor; print its to_dense()");

    PrintedArray array;
    std::size_t end = PrintedReader(text, scanner.offset()).read(array);
    if (is_call) {
        // The dtype, the device and the like say nothing that pasting needs.
        end = find_outside_brackets(text, end, ")");
        if (end++ == text.size()) throw_invalid("the printed array is cut off before its closing parenthesis");
    }
    if (const std::string_view rest = trimmed(text.substr(end)); !rest.empty()) {
        // Cells of a spreadsheet may hold lists, and are parted by tabs and lines.
        if (!is_call) return std::nullopt;
        throw_invalid("the printed array is followed by " + excerpt(rest));
    }
    return array;
}

}  // namespace loupe
