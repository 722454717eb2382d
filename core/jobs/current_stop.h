#pragma once

#include <stop_token>

namespace loupe {

/// That of the work which this thread is doing. It reaches those who wait for a server beneath calls that take no
/// token.
std::stop_token current_stop();

/// Sets `current_stop()` while it lives, unless the token can never be stopped.
class StopScope {
public:
    explicit StopScope(const std::stop_token& stop);
    ~StopScope();
    StopScope(const StopScope&) = delete;
    StopScope& operator=(const StopScope&) = delete;

private:
    std::stop_token outer_;
};

}  // namespace loupe
