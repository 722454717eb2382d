#include "core/edit/statement.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/edit/check.h"
#include "core/edit/checked_cast.h"
#include "core/edit/literal_values.h"
#include "core/edit/operands.h"
#include "core/source/memory_source.h"
#include "core/view/scanner.h"

namespace loupe {
namespace {

/// Each level of a lineage takes room on a reader's stack.
constexpr Lineage longest_lineage{.depth = 100, .reads = 4096};
constexpr std::int64_t most_remembered_bytes = 64 << 10;
/// Each read of a reduction would go over its whole axes again.
constexpr std::int64_t most_remembered_reduction_bytes = 16 << 20;

Lineage lineage_of(const Overlay& present, const ViewMap& view) {
    const ViewMap* root = &view;
    while (root->derivation() != nullptr) root = &root->derivation()->input;
    return root->shape().num_elements() == 0 ? Lineage{} : present.lineage_in(storage_bounds(*root));
}

bool is_worth_remembering(const Source& values, const ViewExpression& expression) {
    const bool reduces = std::ranges::count(expression.steps, ViewStep::Kind::Reduce, &ViewStep::kind) > 0;
    const std::int64_t most_bytes = reduces ? most_remembered_reduction_bytes : most_remembered_bytes;
    const std::int64_t item_bytes = std::max<std::int64_t>(values.dtype().item_bytes(), 1);
    return !values.dtype().has_handles() && values.shape().num_elements() <= most_bytes / item_bytes;
}

}  // namespace

std::string_view Statement::value_text() const {
    return std::string_view(text_).substr(value_span_.offset, value_span_.length);
}

ViewMap Statement::target_in(const ViewMap& x) const {
    ViewMap view = x;
    for (const ViewStep& step : target_.steps) {
        view = step.apply(view);
        const std::string reason = view.read_only_reason();
        if (!reason.empty()) Scanner::fail("the view is read-only: " + reason, step.span);
    }
    if (mask_ && mask_->tested.apply(x) != view) {
        const std::string name = target_.to_string();
        Scanner::fail(
            fmt::format("a mask tests the view that it changes, as in {}[{}]", name, mask_->condition.to_string(name)),
            mask_->span);
    }
    return view;
}

Operand Statement::literal_value(DType cell) const {
    const DType dtype = Operand::dtype_for(cell, operator_);
    if (!is_value_list(value_text(), dtype)) return {parse_value(value_text(), dtype)};
    // To NumPy, a list of floats is an array of float64.
    const DType listed = Operand::dtype_for(cell, operator_, DType::Float64);
    return {std::make_shared<MemorySource>(parse_value_list(text_, value_span_, listed))};
}

Operand Statement::computed_value(const Snapshot& present, const ViewMap& x, const Loader& loader) const {
    if (const auto* constant = std::get_if<Constant>(&value_)) return {make_constant(constant->shape, constant->value)};
    const auto& expression = std::get<ViewExpression>(value_);
    Operand operand;
    SourcePtr values;
    if (load_) {
        if (!loader) throw Error(ErrorKind::NotImplemented, "files cannot be loaded here");
        const SourcePtr loaded = loader(load_->path, load_->name);
        values = make_checked_view(loaded, ViewMap(loaded->shape(), loaded->dtype()), expression, operand.may_refuse);
    } else {
        values = make_checked_view(present.on_host(), x, expression, operand.may_refuse);
        operand.lineage = lineage_of(*present.on_host(), expression.apply(x));
    }
    if (!is_replacement() && is_worth_remembering(*values, expression)) {
        values = make_remembered(std::move(values));
        operand.lineage.reads = 0;
    }
    if (operand.lineage.depth > longest_lineage.depth || operand.lineage.reads > longest_lineage.reads)
        throw_invalid("these values rest on too many unsaved steps that copy within the tensor; save first");
    operand.values = std::move(values);
    return operand;
}

bool Statement::apply(Draft& draft, const ViewMap& x, const Loader& loader) const {
    if (is_replacement()) throw_invalid("this statement replaces the tensor, which a draft cannot do");
    Change change{.view = target_in(x), .op = operator_, .name = short_text(), .tensor = x};
    if (mask_) change.condition = mask_->condition;
    const std::shared_ptr<const Snapshot> present = draft.snapshot();
    try {
        const DType cell = change.view.dtype().value_or(present->dtype());
        change.operand =
            std::holds_alternative<Literal>(value_) ? literal_value(cell) : computed_value(*present, x, loader);
        if (const auto* constant = std::get_if<Constant>(&value_);
            constant != nullptr && operator_ == Operator::Assign) {
            // As one value it is a fill, which scans need not read.
            require_broadcast(constant->shape, change.view.shape(), operator_);
            change.operand = {constant->value};
        }
        return draft.apply(change);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::InvalidArgument || error.span()) throw;
        const bool names_file = !load_ || std::string_view(error.what()).find(load_->path) != std::string_view::npos;
        Scanner::fail(names_file ? error.what() : error.about(load_->path).what(), value_span_);
    }
}

SourcePtr Statement::replacement(const Draft& draft, const ViewMap& x, const Loader& loader) const {
    if (!is_replacement()) throw_invalid("this statement does not replace the tensor");
    const std::shared_ptr<const Snapshot> present = draft.snapshot();
    const Operand value = computed_value(*present, x, loader);
    const bool reads_x = !load_ && std::holds_alternative<ViewExpression>(value_);
    return make_replacement(std::get<SourcePtr>(value.values), value.may_refuse, reads_x ? present->on_host() : nullptr,
                            short_text());
}

}  // namespace loupe
