#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace loupe {

using Action = std::function<void()>;

/// Runs the two in turns, and reports the ratio of their median times.
void race(benchmark::State& state, const Action& kernel, const Action& baseline);
void add_race(const std::string& name, const std::function<void(benchmark::State&)>& body);

void add_scan_benchmarks();
void add_edit_benchmarks();

}  // namespace loupe
