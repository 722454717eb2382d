#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/library/facts.h"

namespace loupe {

/// A file of tensors in any format that Tensorloupe reads, recognised by its content. It is never changed or locked.
/// Safe from several threads; copies share the open file. Errors start with the file's name.
class TensorFile {
public:
    struct Item {
        /// As the format's own library gives it. The one tensor of a file without names has "".
        std::string name;
        /// Also of a dtype that cannot be read.
        std::string dtype_name;
        std::optional<Shape> shape;
        /// Why it cannot be read; empty if it can.
        std::string error;
    };

    /// Reads only the header. `cache_bytes` bounds the decoded chunks that are kept.
    static TensorFile open(const std::filesystem::path& path, std::int64_t cache_bytes = std::int64_t{256} << 20);

    /// "safetensors"
    std::string format() const;

    /// The tensors of every group, in the file's order.
    std::vector<Item> list(const std::stop_token& stop = {}) const;

    /// A read-only source that stays valid without this object. It offers Origin and StorageInfo, and Attributes and
    /// Axes where the file has some. Throws NotFound if there is no such tensor, or the reason why it cannot be read.
    SourcePtr tensor(const std::string& name) const;
    /// The file's one stored tensor, or the first array of a .npy file. Throws InvalidArgument, naming some, if it has
    /// none or several.
    SourcePtr tensor() const;

    /// Of a group or a tensor, or of the file for "".
    Attributes attributes(const std::string& name = "") const;

private:
    struct State;

    explicit TensorFile(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    std::optional<Axes> axes_of(const std::string& name, const Shape& shape) const;

    std::shared_ptr<const State> state_;
};

}  // namespace loupe
