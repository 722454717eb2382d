#pragma once

#include "core/formats/pickle/tree.h"
#include "core/formats/torch/storages.h"

namespace loupe::torch {

/// Knows the functions with which PyTorch rebuilds its tensors, and reads their arguments instead of calling them.
class Rebuilder final : public pickle::Recogniser {
public:
    explicit Rebuilder(Storages storages) : storages_(std::move(storages)) {}

    bool is_tensor(pickle::Value value) const override;
    pickle::Recognition describe(pickle::Value value) override;

    /// A plain tensor, which another is made of.
    pickle::Array array_at(pickle::Value value);
    /// From arguments that start with (storage, offset, size, stride). Without a type, that of the storage counts.
    pickle::Array strided(pickle::Value arguments, const Type* type, pickle::Value metadata);
    Storages& storages() { return storages_; }

private:
    std::vector<pickle::Leaf> describe_nested(pickle::Value arguments);

    Storages storages_;
    std::int64_t nested_part_count_ = 0;
};

// The first leaf of each has the values that the tensor stands for, and the others what the file holds.
std::vector<pickle::Leaf> describe_quantised(Rebuilder& rebuilder, pickle::Value arguments);
std::vector<pickle::Leaf> describe_sparse(Rebuilder& rebuilder, pickle::Value arguments);

}  // namespace loupe::torch
