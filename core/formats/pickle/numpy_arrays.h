#pragma once

#include <optional>
#include <unordered_map>

#include "core/formats/npy/descr.h"
#include "core/formats/pickle/tree.h"

namespace loupe::pickle {

/// Whether it is a NumPy array, of any dtype.
bool is_array(Value value);

/// Whether it is the object with which joblib describes one. Its state has the keys shape, dtype and order.
bool is_joblib_array(Value value);

/// A NumPy array of Python objects.
struct ObjectArray {
    Shape shape;
    /// A list, in row-major order.
    Value items;

    /// It throws nothing.
    static std::optional<ObjectArray> of(Value value);
};

/// Describes the arrays of one graph.
class NumpyReader {
public:
    /// `origin` is that of the pickle.
    explicit NumpyReader(Origin origin) : origin_(std::move(origin)) {}

    /// As Recogniser::describe.
    Recognition describe(Value array);

private:
    Leaf describe_elements(Value data, const Descr& descr, const Layout& layout, std::string suffix);
    Recognition describe_objects(Value array, const ObjectArray& objects) const;
    const Descr& descr_at(Value dtype);

    Origin origin_;
    std::unordered_map<NodeId, Descr> descrs_;
    std::unordered_map<NodeId, std::shared_ptr<Buffer>> buffers_;
};

}  // namespace loupe::pickle
