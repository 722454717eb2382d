#include "ui/window/new_tensor.h"

#include "core/tensor/literal.h"
#include "core/view/expression.h"
#include "ui/common/text.h"

namespace loupe::ui {

std::vector<FormDialog::Field> NewTensor::fields() {
    QStringList dtypes;
    for (const DType dtype : DType::numeric()) dtypes << text_of(dtype.name());
    return {{"Shape", "3, 4"}, {"Type", "float32", dtypes}, {"Value", "0"}};
}

NewTensor NewTensor::from(std::span<const std::string> answers) {
    const Shape shape = trimmed(answers[0]).empty() ? Shape{} : Shape(parse_sizes(text_of(answers[0])));
    return {shape, Scalar::parse(answers[2], DType::parse(trimmed(answers[1])))};
}

std::string NewTensor::to_python() const {
    return "full(" + shape.to_string() + ", " + value.to_string() + ", " + dtype_argument(value.dtype()) + ")";
}

}  // namespace loupe::ui
