#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "tests/stand_in/settings.hpp"

namespace kernelc::stand_in {

/// Makes every choice of order that CUDA leaves open.
class Shuffler {
 public:
  /// Starts afresh if the environment's seed has changed.
  void follow_seed() {
    const long long seed = settings::seed();
    if (seed != seed_) engine_.seed(seed);
    seed_ = seed;
  }

  /// Removes one of the choices, and gives it.
  template <class T>
  T take(std::vector<T>& choices) {
    std::swap(choices[engine_() % choices.size()], choices.back());
    const T choice = choices.back();
    choices.pop_back();
    return choice;
  }

 private:
  long long seed_ = settings::seed();
  std::mt19937_64 engine_ = std::mt19937_64(seed_);
};

}  // namespace kernelc::stand_in
