#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/edit/draft.h"
#include "core/view/condition.h"
#include "core/view/expression.h"

namespace loupe {

/// Gives a tensor of another file for `load(path, name)`. The source must keep its values for as long as it lives.
using Loader = std::function<SourcePtr(const std::string& path, const std::optional<std::string>& name)>;

/// One step of a history, such as `x[0, 5] = 1.5`; docs/statements.md has the forms. Its text is all that is needed to
/// take the step again. Mistakes in it throw InvalidArgument, with their span in that text.
/// Wherever a call takes `x`, that is the map from the draft's storage to the tensor, and it knows the dtype.
class Statement {
public:
    /// The arguments of `load`.
    struct Load {
        std::string path;
        std::optional<std::string> name;
    };

    static Statement parse(std::string_view text);

    /// The text of a statement that applies a value to a view of `dtype`, or to its elements that meet a condition.
    /// `value` is what a user types into a cell, so text needs no quotes. Throws if `dtype` cannot hold it.
    static std::string write(const ViewExpression& view, Operator op, std::string_view value, DType dtype,
                             const std::optional<Condition>& where = std::nullopt);
    /// The same for a block of such values in row-major order, which broadcasts to the view. A value that does not fit
    /// throws here or when the statement is applied.
    static std::string write(const ViewExpression& view, Operator op, const Shape& shape,
                             const std::vector<std::string>& values, DType dtype);

    const std::string& text() const { return text_; }
    /// The view that it assigns to, before any mask.
    const ViewExpression& target() const { return target_; }

    /// Whether it calls the Loader, and so does I/O. No other statement reads anything when it is applied.
    bool needs_loader() const { return load_.has_value(); }
    const std::optional<Load>& load() const { return load_; }
    /// The text with another path in its `load`, such as an absolute one for a history that is replayed elsewhere.
    std::string text_loading_from(const std::string& path) const;

    /// Whether it is `x = ...`, which may change the shape and the dtype. Call `replacement` for it, and not `apply`.
    bool is_replacement() const { return target_.steps.empty() && !mask_ && operator_ == Operator::Assign; }

    /// Makes exactly one undo step and returns true, or returns false if the view has no element. Throws, and changes
    /// nothing, if the view is read-only or a value is known not to fit. The rest is found by `Draft::check`.
    bool apply(Draft& draft, const ViewMap& x, const Loader& loader = {}) const;

    /// The new tensor of a replacement, computed as it is read. Later edits to the draft do not show in it.
    /// Reading a value that does not fit its cast throws InvalidArgument; so does the `check` of a Draft over it, which
    /// also checks the steps that it was made from.
    SourcePtr replacement(const Draft& draft, const ViewMap& x, const Loader& loader = {}) const;

    /// "Set [0, 5] to 1.5", "Multiply [:, 2] by 0.5", "Replace NaN with 0". It is short, whatever the statement.
    std::string in_words() const;

    /// Lines of Python, each with its newline, that do the same to a writable array `x` in the machine's byte order.
    /// They use `np`, and names that start with `view`. `loaded` is Python for the tensor of `load`; without it that is
    /// a call of `np.load`. Only the shape and dtype of `x` count.
    std::string to_numpy(const ViewMap& x, const std::string& loaded = "") const;

private:
    class Parser;

    struct Mask {
        Condition condition;
        /// What the condition names in place of `x`.
        ViewExpression tested;
        TextSpan span;
    };
    /// A value or a nested list, which is parsed once the dtype is known.
    struct Literal {};
    /// `zeros`, `ones` or `full`.
    struct Constant {
        Shape shape;
        Scalar value;
    };

    Statement() = default;
    std::string_view value_text() const;
    ViewMap target_in(const ViewMap& x) const;
    /// Cut to a length that suits a message.
    std::string short_text() const;
    std::string value_in_words() const;
    Operand literal_value(DType cell) const;
    /// Of any value but a literal.
    Operand computed_value(const Snapshot& present, const ViewMap& x, const Loader& loader) const;
    std::string numpy_value(DType cell, const std::string& loaded) const;

    std::string text_;
    ViewExpression target_;
    std::optional<Mask> mask_;
    Operator operator_ = Operator::Assign;
    /// An expression is on the tensor of `load_`, or without that on `x`.
    std::variant<Literal, ViewExpression, Constant> value_;
    TextSpan value_span_;
    std::optional<Load> load_;
    TextSpan path_span_;
};

}  // namespace loupe
