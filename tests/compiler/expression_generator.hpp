#pragma once

#include <random>

#include "tests/compiler/machine.hpp"

namespace kernelc::testing {

/// Random expressions of the reals `r0` to `r2`, the arrays `x0` to `x2` and the ints in scope. They keep to
/// operations that IEEE 754 defines, so the source and its meaning must agree exactly.
class ExpressionGenerator {
 public:
  /// In a kernel, they read the `SharedArrays` too.
  ExpressionGenerator(std::uint64_t seed, bool for_kernel);

  /// Small, so that sums and products of them cannot overflow.
  Piece<Int> integer(int depth);
  /// Into one of `x0` to `x2`. Now and then it may be one past the end.
  Piece<Int> index(std::size_t array);
  Piece<bool> condition(int depth);
  Piece<double> real(int depth);

 protected:
  std::size_t pick(std::size_t count) { return random_() % count; }
  Int small(std::size_t count) { return static_cast<Int>(pick(count)); }
  static Piece<Int> literal(Int number);
  static Piece<Int> variable(const std::string& name);

  const bool in_kernel;
  std::vector<std::string> int_names = {"k", "n"};
  /// The variables of the enclosing loops over `0..length`, whose checks the compiler may drop.
  std::vector<std::string> line_positions;

 private:
  Piece<double> leaf();
  Piece<Int> shared_index(const std::string& size);
  Piece<double> shared_element();
  Piece<double> guarded_element();
  Piece<double> shared_reduction();

  std::mt19937_64 random_;
};

}  // namespace kernelc::testing
