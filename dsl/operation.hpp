#pragma once

#include <array>
#include <string_view>

namespace kernelc::dsl {

/// What is done to scalars, and to arrays element by element.
enum class Operation {
  infinity,
  nan,
  is_single,  ///< whether reals are f32
  to_real,
  to_int,
  to_index,  ///< of a real that is whole and could be an index; of any other, some int of 0 or more
  compose,   ///< a complex number from its parts
  real_part,
  imaginary_part,
  negate,
  add,
  subtract,
  multiply,
  multiply_add,  ///< rounded once where the hardware can
  divide,
  floor_divide,
  modulo,
  power,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_not,
  rarely,       ///< a condition that seldom holds
  logical_and,  ///< the second operand is lazy
  logical_or,   ///< the second operand is lazy
  choose,       ///< `if a then b else c`; both arms are lazy
  abs,
  sign,
  copysign,
  /// (safe, plain) is `safe`. Its square and higher powers take `plain`, since they overflow wherever
  /// `plain` does
  unless_squared,
  /// (x, y): 1 if the point has gone down through the negative x axis since a solver froze its side of that
  /// branch cut, -1 if it has gone up, and otherwise 0
  turns,
  min,
  max,
  sqrt,
  floor,
  ceil,
  round,
  isnan,
  isfinite,
  maths,  ///< one of `Maths`
};

/// The functions of reals that come from a maths library, under the names that C gives them.
enum class Maths {
  cbrt,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  lgamma,
  tgamma,
  atan2,
  hypot,
  pow,
  fmod,
};

inline constexpr auto maths_names = std::to_array<std::string_view>(
    {"cbrt",  "exp",  "expm1", "log",   "log1p", "log2", "log10", "sin",   "cos",
     "tan",   "asin", "acos",  "atan",  "sinh",  "cosh", "tanh",  "asinh", "acosh",
     "atanh", "erf",  "erfc", "lgamma", "tgamma", "atan2", "hypot", "pow",  "fmod"});

constexpr std::string_view name_of(Maths function) {
  return maths_names.at(static_cast<std::size_t>(function));
}
constexpr std::size_t arity(Maths function) { return function >= Maths::atan2 ? 2 : 1; }

}  // namespace kernelc::dsl
