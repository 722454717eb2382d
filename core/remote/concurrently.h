#pragma once

#include <cstddef>
#include <functional>

namespace loupe::remote {

/// Calls `request` for each number below `count`, several at once however few the cores are, since they mostly wait.
/// After the first failure no more start, and it is thrown.
void concurrently(std::size_t count, const std::function<void(std::size_t)>& request);

}  // namespace loupe::remote
