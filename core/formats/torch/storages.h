#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/formats/pickle/array.h"

namespace loupe::torch {

/// One of PyTorch's dtypes.
struct Type {
    /// As in `torch.float32`, without the "torch.".
    std::string_view name;
    /// As in `torch.FloatStorage`; empty for a dtype whose storages are untyped.
    std::string_view storage_class;
    DType dtype;
    /// Whether each of PyTorch's elements is two of `dtype`.
    bool is_pair = false;

    /// These take a name with its module, and throw NotImplemented for one that they do not know.
    static const Type& named(std::string_view global);
    static const Type& of_storage(std::string_view global);
};

/// A storage, as the pickle refers to it.
struct Storage {
    std::shared_ptr<pickle::Buffer> buffer;
    const Type* type = nullptr;
    /// In very old files a storage may be a part of another, from this element on.
    std::int64_t offset = 0;
    std::int64_t count = 0;
    bool is_big_endian = false;
};

/// The storages that the pickles of one file refer to.
class Storages {
public:
    /// Gives the bytes of the storage with this key, or a buffer with an error.
    using Finder = std::function<std::shared_ptr<pickle::Buffer>(const std::string& key)>;

    /// `origin` is that of the pickle. Without a finder, only storages within it are there.
    explicit Storages(pickle::Origin origin, Finder finder = nullptr, bool is_big_endian = false)
        : origin_(std::move(origin)), finder_(std::move(finder)), is_big_endian_(is_big_endian) {}

    /// Whether it is a persistent id ('storage', class, key, device, count).
    static bool is_storage_id(pickle::Value value);
    /// Whether it is that, or a storage that pickle.dump has put inside the pickle.
    static bool is_storage(pickle::Value value);

    Storage at(pickle::Value value);

private:
    Storage embedded(pickle::Value call);

    pickle::Origin origin_;
    Finder finder_;
    bool is_big_endian_;
    std::unordered_map<std::string, std::shared_ptr<pickle::Buffer>> by_key_;
    std::unordered_map<pickle::NodeId, Storage> embedded_;
};

/// A buffer that cannot be read, for this reason.
std::shared_ptr<pickle::Buffer> missing_buffer(const std::string& key, std::string error,
                                               ErrorKind kind = ErrorKind::BadFile);

}  // namespace loupe::torch
