#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loupe::gguf {

/// "model-00002-of-00003.gguf", taken apart around the number of the part. It may start with folders.
struct SplitName {
    std::string before;
    std::string after;

    /// Nothing for a name of another form.
    static std::optional<SplitName> parse(std::string_view name);
    /// The first part has index 0.
    std::string of_part(std::int64_t index) const;
};

}  // namespace loupe::gguf
