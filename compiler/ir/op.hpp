#pragma once

#include <cstdint>
#include <string_view>

namespace kernelc::ir {

/// Only a `pair` is complex.
enum class Type : std::uint8_t { none, boolean, i64, f32, f64, c64, c128 };

constexpr bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }
constexpr Type complex_of(Type real) { return real == Type::f32 ? Type::c64 : Type::c128; }
constexpr Type part_type(Type type) {
  if (!is_complex(type)) return type;
  return type == Type::c64 ? Type::f32 : Type::f64;
}
constexpr bool is_real(Type type) { return type == Type::f32 || type == Type::f64; }
[[nodiscard]] std::string_view name_of(Type type);

/// `rough_pow` has no special cases from the inverse of this base up to it, for exponents from -1 to 1.
inline constexpr double largest_ordinary_base = 0x1p500;

/// Every pure operation has a result for all operands, so it may be moved or run on any lane. What the
/// language calls an error is ordinary arithmetic on a fault code.
enum class Op : std::uint8_t {
  constant,      ///< `immediate` holds the bits of a `Scalar`
  sample_index,  ///< counted from `--first`
  seed,
  given,       ///< whether input `immediate` has data
  is_shared,   ///< whether all samples have the same value of input `immediate`
  is_kept,     ///< whether the run keeps result `immediate`
  task,        ///< whether the runtime is asking for task `immediate`, and not for a sample
  extent,      ///< size number `immediate`, of the run's arrays
  publish,     ///< (int) to word `immediate` of `abi::Shared`
  prepared,    ///< what a task has published to that word
  element,     ///< (a, b, c) is element a + b + c of input `immediate`, an array or a table
  fill,        ///< (element, value) to input `immediate`, a table
  accumulate,  ///< (element, value): adds to input `immediate`, a sum. Only a task does
  interval,  ///< (x, count): how many knots of table `immediate`, the first and the last aside, are at most x
  input,     ///< (element) of input `immediate`, where it is given
  output,    ///< (element, value, where) to result `immediate`
  recall,    ///< (element) of result `immediate`, which is scratch
  table,     ///< (element) of the constant buffer `immediate`
  load,      ///< (element) of buffer `immediate`
  store,     ///< (element, value, where) to buffer `immediate`
  random,    ///< (key, sample, count): the low or high half, by `immediate`, of a Philox4x32-10 block

  negate,  // Ints wrap.
  add,
  subtract,
  multiply,
  divide,        ///< of ints, truncates and takes a divisor of 0 as 1
  rare_divide,   ///< of reals, where it seldom runs and should take little room
  fma,           ///< (a, b, c) is a * b + c, rounded once; a solver's own arithmetic
  multiply_add,  ///< the library's, which `relax_rounding` may fuse
  abs,
  copysign,
  sqrt,
  rsqrt,        ///< 1 / sqrt, to an ulp or two
  rsqrt_guess,  ///< the hardware's, right to `immediate` bits
  floor,
  ceil,
  round,  ///< halves to even
  min,    ///< of reals, NaN if either is
  max,
  maths,       ///< the `dsl::Maths` function `immediate`
  paired_sin,  ///< a sine that is worked out together with the cosine
  paired_cos,  ///< (x, its `paired_sin`)
  rough_pow,   ///< a power that need only be right to 1e-6, or 4e-6 on a GPU
  rare_pow,    ///< a power that seldom runs
  estimate,    ///< (value), whose last bits do not matter. `relax_rounding` removes it
  isolate,     ///< (value), whose uses have no say in how it is rounded. Likewise

  less,
  less_equal,
  equal,
  not_equal,
  logical_not,
  bit_and,  // Of bools or of ints.
  bit_or,
  bit_xor,
  shift_left,
  shift_right,  ///< fills with zeros
  select,       ///< (condition, a, b)
  convert,      ///< between numbers; to an int it truncates, and the value must fit
  bitcast,      ///< between f64 and i64
  rarely,       ///< (condition), which seldom holds: a branch on it is kept out of the way
  any,  ///< whether the operand holds on some lane; not pure, since samples change lanes between steps
  /// (needs_rare_work): whether the sample leaves this iteration of `steps` undone, so that more lanes share
  /// that work when it tries again. A schedule may always say no, and may not always say yes.
  waits,
  /// (int), which on an idle lane may be out of any range that has been proved, so it is no safe position
  stale,
  lane_max,  ///< (count): that or more, and the same on all lanes

  // Where `vectorise_loops` has given a lane to each of `immediate` iterations.
  lane_index,  ///< (first, stride): first + stride * the lane's number. The stride is a constant
  first_lane,  ///< (condition): the first on which it holds, or else `immediate`
  extract,     ///< (value, lane): its value there

  pair,  ///< (re, im). It stands in no region and is no node's operand: whoever needs a part takes it
  vary,  ///< (value, slope) is `value`, which changes at that slope in direction `immediate`
  /// (value) in direction `immediate`, or (value, direction) among `immediate` of them. `differentiate`
  /// replaces it, and `vary`
  derivative,
  hold,        ///< (value), with no derivative
  slope_from,  ///< (value, model) is `value`, with the derivatives of `model`
  // The two ends of reverse mode. `gradient::reverse` replaces them.
  wrt,  ///< (value, position) is `value`, whose adjoint is the gradient by that element of input `immediate`
  objective,  ///< (value, cotangent): their product is a term of what the gradient is of
  /// (outcome, argument): the outcome as a solver has frozen it. `immediate` is 1 for a mere kink
  discontinuity,
  outcome,         ///< (discontinuity): the outcome to work with, frozen or not
  event_function,  ///< (discontinuity, value, is_crossed): the value is positive while the outcome holds
  // A model's past, which changes as it steps. `solve::History` replaces these.
  epoch,    ///< (time): the number of the smooth stretch that it lies in
  segment,  ///< (time, epoch): where the step of that epoch which is nearest to it is kept
  past,     ///< (time, segment, channel): derivative number `immediate` of an element, at that time

  demand,  ///< (condition) does nothing, but `share_work` may turn it into refusal number `immediate`
  note,    ///< (position, value) does nothing, but a replay sees it, under the heading `immediate`

  branch,     ///< (condition), with the `Control` numbered `immediate`
  loop,       ///< (first, end), likewise
  steps,      ///< the one loop that a launch mode schedules; it has no index
  parameter,  ///< a loop's index, or a value that it carries
  result,     ///< of a branch or a loop
};

/// The `immediate`s of `rsqrt_guess`.
inline constexpr int avx512_guess_bits = 14;
inline constexpr int gpu_guess_bits = 20;

struct OpInfo {
  std::string_view name;
  /// It depends on its operands alone and has no effect.
  bool is_pure = true;
  bool commutes = false;
};

[[nodiscard]] OpInfo info(Op op);

/// Whether it matters though nothing uses its value.
constexpr bool has_effect(Op op) {
  return op == Op::output || op == Op::publish || op == Op::fill || op == Op::accumulate ||
         op == Op::objective || op == Op::demand || op == Op::note;
}
constexpr bool is_control(Op op) { return op == Op::branch || op == Op::loop || op == Op::steps; }

}  // namespace kernelc::ir
