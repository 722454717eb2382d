#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loupe::hdf5 {

/// The parts of a path, without empty ones and ".".
std::vector<std::string> parts_of_path(std::string_view path);

/// Those joined again, and so without a slash at either end.
std::string normal_name(std::string_view path);

inline std::string name_within(const std::string& group, const std::string& name) {
    return group.empty() ? name : group + "/" + name;
}

/// `bytes` with each one that is not part of valid UTF-8 written as `\xe9`. HDF5 checks no encoding.
std::string escaped(std::string_view bytes);

/// The way back.
std::string unescaped(std::string_view text);

}  // namespace loupe::hdf5
