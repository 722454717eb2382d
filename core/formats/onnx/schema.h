#pragma once

#include <cstdint>

/// The numbers of the fields of onnx.proto that are used here, by message.
namespace loupe::onnx::schema {

using Number = std::uint32_t;

namespace model {
constexpr Number ir_version = 1, producer_name = 2, producer_version = 3, domain = 4, model_version = 5, doc_string = 6,
                 graph = 7, opset_import = 8, metadata_props = 14, training_info = 20, functions = 25;
}
namespace graph {
constexpr Number node = 1, name = 2, initializer = 5, input = 11, output = 12, sparse_initializer = 15;
}
namespace node {
constexpr Number output = 2, name = 3, op_type = 4, attribute = 5;
}
namespace attribute {
constexpr Number name = 1, f = 2, i = 3, s = 4, t = 5, g = 6, floats = 7, ints = 8, strings = 9, tensors = 10,
                 graphs = 11, ref_attr_name = 21, sparse_tensor = 22, sparse_tensors = 23;
}
namespace function {
constexpr Number name = 1, node = 7, attribute_proto = 11;
}
namespace training {
constexpr Number initialization = 1, algorithm = 2;
}
namespace tensor {
constexpr Number dims = 1, data_type = 2, segment = 3, float_data = 4, int32_data = 5, string_data = 6, int64_data = 7,
                 name = 8, raw_data = 9, double_data = 10, uint64_data = 11, doc_string = 12, external_data = 13,
                 data_location = 14, metadata_props = 16;
}
namespace sparse {
constexpr Number values = 1, indices = 2, dims = 3;
}
/// Of metadata and of external data; also an operator set's domain and version, and a value's name and type.
namespace pair {
constexpr Number key = 1, value = 2;
}

}  // namespace loupe::onnx::schema
