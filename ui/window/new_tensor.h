#pragma once

#include <span>

#include "core/tensor/scalar.h"
#include "ui/panels/form_dialog.h"

namespace loupe::ui {

/// A constant tensor, as a form asks for it.
struct NewTensor {
    Shape shape;
    Scalar value;

    static std::vector<FormDialog::Field> fields();
    /// Throws InvalidArgument for a mistake in the answers to `fields`.
    static NewTensor from(std::span<const std::string> answers);

    /// "full((2, 3), 1.5, 'float16')"
    std::string to_python() const;
};

}  // namespace loupe::ui
