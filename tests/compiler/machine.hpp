// The plain C++ that judges random programs. It shares nothing with the compiler.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "module/status.hpp"

namespace kernelc::testing {

using Int = std::int64_t;

/// One of each size that the compiler treats differently.
inline constexpr std::array<Int, 3> array_sizes = {4, 12, 40};

/// The `array` inputs `line[length]`, `picks[length]: int` and `grid[rows, columns]`.
struct SharedArrays {
  std::vector<double> line;
  std::vector<double> picks;
  std::vector<double> grid;
  Int rows = 0;
  Int columns = 0;
};

/// Thrown to end a sample.
struct Failure {
  Status status = Status::invalid;
};

struct Machine {
  std::array<double, 3> reals{};
  std::map<std::string, Int> ints;
  std::array<std::vector<double>, array_sizes.size()> arrays;
  const SharedArrays* shared = nullptr;
  Int turns_left = 0;  ///< for all `while` loops together
  double result = 0;

  double& element(std::size_t array, Int index);
  void spend_turn() {
    if (turns_left-- == 0) throw Failure{Status::max_steps};
  }
};

/// Source text, and what it means.
template <class T>
struct Piece {
  std::string text;
  std::function<T(Machine&)> run;
};

inline Int checked_index(Int index, Int size) {
  if (index < 0 || index >= size) throw Failure{};
  return index;
}

inline double& Machine::element(std::size_t array, Int index) {
  return arrays.at(array)[checked_index(index, array_sizes.at(array))];
}

inline Int floored_remainder(Int a, Int b) {
  if (b == 0) throw Failure{};
  const Int remainder = b == -1 ? 0 : a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

}  // namespace kernelc::testing
