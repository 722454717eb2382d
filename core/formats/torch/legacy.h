#pragma once

#include <memory>

#include "core/formats/torch/storages.h"

namespace loupe::torch {

/// What PyTorch wrote before version 1.6: five pickles, and then each storage after its count.
struct LegacyFile {
    std::shared_ptr<const pickle::Graph> graph;
    pickle::Value root;
    Storages::Finder finder;

    /// Whether they start with its magic number, in any pickle protocol.
    static bool starts(const Bytes& bytes);
    /// A file that ends among its storages loses only the later ones.
    static LegacyFile read(const BytesPtr& bytes, const pickle::Origin& origin);
};

}  // namespace loupe::torch
