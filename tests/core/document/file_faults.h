#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/io/platform_files.h"

/// Ways to watch and to fail the file operations of an action.
namespace loupe::test {

using CallKind = platform::FileCall::Kind;

struct TracedCall {
    CallKind kind;
    std::filesystem::path path;
    std::filesystem::path destination;
};

/// Shows `hook` each file operation of `action`, one at a time, with its number from 0.
void with_file_hook(const std::function<void(platform::FileCall&, int number)>& hook,
                    const std::function<void()>& action);

std::vector<TracedCall> trace_of(const std::function<void()>& action);

/// What a power cut could break, given the order of these operations; "" if nothing.
std::string flaw_in_sync_order(const std::vector<TracedCall>& trace);

enum class Fault : std::uint8_t {
    DiskFull,    ///< From this operation on, for all that need room.
    IoError,     ///< For this operation alone.
    DiskGone,    ///< For every operation from this one on.
    ShortWrite,  ///< The write takes half, and the next one fails.
    SizeLimit,
    Death,  ///< The process ends before the operation, or halfway through a write.
};

/// Those that can befall such an operation.
std::vector<Fault> faults_for(CallKind kind);

void with_fault(Fault fault, int number, const std::function<void()>& action);

/// Runs `action` in a child process, and returns whether Fault::Death ended it.
bool dies_in_child(const std::function<void()>& action);

}  // namespace loupe::test
