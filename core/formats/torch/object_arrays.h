#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/formats/formats.h"
#include "core/formats/python_loader.h"

// An array of Python objects in a .npy or .npz file is a pickle, which may hold arrays and tensors.
namespace loupe {

/// The pickle of the array with this name; null if there is no such array, or it holds no objects.
using PickleFinder = std::function<BytesPtr(const std::string& name)>;

/// `arrays` with each array of objects shown as what it holds, read-only. `find` may refer to `arrays`.
std::unique_ptr<Container> with_object_arrays(std::unique_ptr<Container> arrays, std::string file_name,
                                              PickleFinder find);

/// Where the pickle that starts at `offset_bytes` ends; nothing if it is damaged.
std::optional<std::int64_t> end_of_pickle(const BytesPtr& bytes, std::int64_t offset_bytes);

/// For a tensor within such an array, in a file that `open` opens with the above. Nothing for any other tensor.
std::optional<PythonLoader> object_array_in_python(decltype(Format::open) open, const PythonRequest& request);

}  // namespace loupe
