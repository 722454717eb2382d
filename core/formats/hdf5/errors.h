#pragma once

#include <string>
#include <string_view>

#include "core/io/file.h"
#include "core/tensor/error.h"

namespace loupe::hdf5 {

inline Error without_file_name(const Error& error, const File& file) {
    const std::string prefix = file.name() + ": ";
    std::string_view cause = error.what();
    if (cause.starts_with(prefix)) cause.remove_prefix(prefix.size());
    return {error.kind(), std::string(cause)};
}

/// "file: subject: cause", whether or not `error` names the file already. An empty subject is left out.
inline Error explained(const Error& error, const File& file, const std::string& subject) {
    const Error bare = without_file_name(error, file);
    return {error.kind(), file.name() + ": " + (subject.empty() ? bare : bare.about(subject)).what()};
}

/// Runs `action`, and puts the names of the file and of a tensor or group before its errors.
template <class Action>
decltype(auto) about_tensor(const File& file, const std::string& name, Action&& action) {
    try {
        return action();
    } catch (const Error& error) {
        throw explained(error, file, name);
    }
}

}  // namespace loupe::hdf5
