#include "core/edit/cell_update.h"

#include <cmath>
#include <limits>
#include <type_traits>

namespace loupe {
namespace {

template <class T, class Work>
void update_float_cell(Operator op, const std::byte* operand, std::byte* element) {
    const auto a = convert_element<Work>(load_element<T>(element));
    if (std::isnan(a)) return;
    const auto b = load_element<Work>(operand);
    Work result = a + b;
    if (op == Operator::Subtract) result = a - b;
    if (op == Operator::Multiply) result = a * b;
    if (op == Operator::Divide) result = a / b;
    store_element(element, std::isnan(result) ? convert_element<T>(std::numeric_limits<double>::quiet_NaN())
                                              : convert_element<T>(result));
}

template <class T>
void update_integer_cell(Operator op, const std::byte* operand, std::byte* element) {
    constexpr IntegerRange range = IntegerRange::of(std::is_signed_v<T>, 8 * sizeof(T));
    auto value = convert_element<std::uint64_t>(load_element<T>(element));
    if (range.update(op, value, load_element<std::uint64_t>(operand))) store_element(element, static_cast<T>(value));
}

}  // namespace

std::optional<CellUpdate> CellUpdate::of(DType dtype, Operator op, const Scalar& operand) {
    if (op == Operator::Assign || !dtype.is_numeric()) return std::nullopt;
    CellUpdate update;
    update.op_ = op;
    dispatch(dtype, [&]<class T>(std::type_identity<T>) {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            update.apply_ = update_integer_cell<T>;
            store_element(update.operand_.data(), operand.to<std::uint64_t>());
        } else if constexpr (SmallFloatType<T> || std::is_same_v<T, float> || std::is_same_v<T, double>) {
            using Work = std::conditional_t<std::is_same_v<T, double>, double, float>;
            update.apply_ = update_float_cell<T, Work>;
            store_element(update.operand_.data(), operand.to<Work>());
        }
    });
    return update.is_arithmetic() ? std::optional(update) : std::nullopt;
}

}  // namespace loupe
