#pragma once

#include "core/formats/container.h"
#include "core/formats/onnx/splice.h"

namespace loupe::onnx {

/// The model's own fields, its metadata, and remarks on its operator sets and its graph.
std::vector<Attribute> model_attributes(const Bytes& file);
/// The doc_string and the metadata of a TensorProto.
std::vector<Attribute> tensor_attributes(const Bytes& file, Extent message);

/// `Container::obstacle` for a model: only its text can be changed.
std::string model_obstacle(const StructureEdit& edit);
void splice_model_attributes(const Bytes& file, const std::vector<StructureEdit>& edits, std::vector<Splice>& splices);

}  // namespace loupe::onnx
