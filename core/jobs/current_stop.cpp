#include "core/jobs/current_stop.h"

#include <utility>

namespace loupe {
namespace {

thread_local std::stop_token stop_of_thread;

}  // namespace

std::stop_token current_stop() {
    return stop_of_thread;
}

StopScope::StopScope(const std::stop_token& stop) : outer_(stop_of_thread) {
    if (stop.stop_possible()) stop_of_thread = stop;
}

StopScope::~StopScope() {
    stop_of_thread = std::move(outer_);
}

}  // namespace loupe
