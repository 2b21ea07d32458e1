#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kernelc::card {

template <std::size_t size>
using Vector = std::array<double, size>;

struct Steps {
  std::int32_t accepted = 0;
  std::int32_t rejected = 0;
};

/// Calls `solve_one(input, result)`, which gives its `Steps`, for each row.
template <std::size_t inputs, std::size_t results, class Solve>
void solve_each(std::int64_t count, const void* start, void* end, Steps* steps, int threads,
                Solve solve_one) {
#pragma omp parallel for schedule(dynamic, 32) num_threads(threads)
  for (std::int64_t i = 0; i < count; ++i)
    steps[i] = solve_one(static_cast<const Vector<inputs>*>(start)[i], static_cast<Vector<results>*>(end)[i]);
}

/// What each arm in C++ defines, and native.py calls. Only an arm with a method of its own reads `tolerance`.
extern "C" void solve(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance,
                      int threads);

}  // namespace kernelc::card
