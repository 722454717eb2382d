#pragma once

#include "core/formats/python_loader.h"

namespace loupe::onnx {

PythonLoader load_in_python(const PythonRequest& request);

}  // namespace loupe::onnx
