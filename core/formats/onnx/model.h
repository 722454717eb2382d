#pragma once

#include <vector>

#include "core/formats/onnx/tensor_proto.h"

namespace loupe::onnx {

/// The tensors of a model, wherever it keeps them, or the one of a bare TensorProto.
struct Model {
    /// A subgraph or a function. The first is the main graph.
    struct Scope {
        std::size_t parent = 0;
        std::string label;
    };
    struct Item {
        /// Its name is unique. That is the one in the file, unless several have it.
        TensorRecord tensor;
        std::size_t scope = 0;
        /// For people: "initializer", "constant".
        std::string_view role;
    };

    bool is_bare_tensor = false;
    std::vector<Scope> scopes{Scope{}};
    std::vector<Item> items;

    /// It reads none of the values, but for counting the lists of Constant nodes.
    static Model read(const Bytes& file);

    /// "loop/body"; empty for the main graph.
    std::string path_of(std::size_t scope) const;
};

}  // namespace loupe::onnx
