#include "compiler/ir/op.hpp"

#include <array>
#include <stdexcept>

namespace kernelc::ir {

std::string_view name_of(Type type) {
  constexpr auto names =
      std::to_array<std::string_view>({"none", "bool", "i64", "f32", "f64", "c64", "c128"});
  return names.at(static_cast<std::size_t>(type));
}

OpInfo info(Op op) {
  switch (op) {
    case Op::constant: return {.name = "constant"};
    case Op::sample_index: return {.name = "sample_index"};
    case Op::seed: return {.name = "seed"};
    case Op::given: return {.name = "given"};
    case Op::is_shared: return {.name = "is_shared"};
    case Op::is_kept: return {.name = "is_kept"};
    case Op::task: return {.name = "task"};
    case Op::extent: return {.name = "extent"};
    case Op::publish: return {.name = "publish", .is_pure = false};
    case Op::prepared: return {.name = "prepared"};
    case Op::element: return {.name = "element"};
    case Op::fill: return {.name = "fill", .is_pure = false};
    case Op::accumulate: return {.name = "accumulate", .is_pure = false};
    case Op::interval: return {.name = "interval"};
    case Op::input: return {.name = "input", .is_pure = false};
    case Op::output: return {.name = "output", .is_pure = false};
    case Op::recall: return {.name = "recall", .is_pure = false};
    case Op::table: return {.name = "table"};
    case Op::load: return {.name = "load", .is_pure = false};
    case Op::store: return {.name = "store", .is_pure = false};
    case Op::random: return {.name = "random"};
    case Op::negate: return {.name = "negate"};
    case Op::add: return {.name = "add", .commutes = true};
    case Op::subtract: return {.name = "subtract"};
    case Op::multiply: return {.name = "multiply", .commutes = true};
    case Op::divide: return {.name = "divide"};
    case Op::rare_divide: return {.name = "rare_divide"};
    case Op::fma: return {.name = "fma"};
    case Op::multiply_add: return {.name = "multiply_add"};
    case Op::abs: return {.name = "abs"};
    case Op::copysign: return {.name = "copysign"};
    case Op::sqrt: return {.name = "sqrt"};
    case Op::rsqrt: return {.name = "rsqrt"};
    case Op::rsqrt_guess: return {.name = "rsqrt_guess"};
    case Op::floor: return {.name = "floor"};
    case Op::ceil: return {.name = "ceil"};
    case Op::round: return {.name = "round"};
    case Op::min: return {.name = "min"};
    case Op::max: return {.name = "max"};
    case Op::maths: return {.name = "maths"};
    case Op::paired_sin: return {.name = "paired_sin"};
    case Op::paired_cos: return {.name = "paired_cos"};
    case Op::rough_pow: return {.name = "rough_pow"};
    case Op::rare_pow: return {.name = "rare_pow"};
    case Op::estimate: return {.name = "estimate"};
    case Op::isolate: return {.name = "isolate"};
    case Op::less: return {.name = "less"};
    case Op::less_equal: return {.name = "less_equal"};
    case Op::equal: return {.name = "equal", .commutes = true};
    case Op::not_equal: return {.name = "not_equal", .commutes = true};
    case Op::logical_not: return {.name = "logical_not"};
    case Op::bit_and: return {.name = "bit_and", .commutes = true};
    case Op::bit_or: return {.name = "bit_or", .commutes = true};
    case Op::bit_xor: return {.name = "bit_xor", .commutes = true};
    case Op::shift_left: return {.name = "shift_left"};
    case Op::shift_right: return {.name = "shift_right"};
    case Op::select: return {.name = "select"};
    case Op::convert: return {.name = "convert"};
    case Op::bitcast: return {.name = "bitcast"};
    case Op::rarely: return {.name = "rarely"};
    case Op::any: return {.name = "any", .is_pure = false};
    case Op::waits: return {.name = "waits", .is_pure = false};
    case Op::stale: return {.name = "stale", .is_pure = false};
    case Op::lane_max: return {.name = "lane_max", .is_pure = false};
    case Op::lane_index: return {.name = "lane_index", .is_pure = false};
    case Op::first_lane: return {.name = "first_lane", .is_pure = false};
    case Op::extract: return {.name = "extract"};
    case Op::pair: return {.name = "pair"};
    case Op::vary: return {.name = "vary"};
    case Op::derivative: return {.name = "derivative"};
    case Op::hold: return {.name = "hold"};
    case Op::slope_from: return {.name = "slope_from"};
    case Op::wrt: return {.name = "wrt", .is_pure = false};
    case Op::objective: return {.name = "objective", .is_pure = false};
    case Op::discontinuity: return {.name = "discontinuity"};
    case Op::outcome: return {.name = "outcome"};
    case Op::event_function: return {.name = "event_function"};
    case Op::epoch: return {.name = "epoch", .is_pure = false};
    case Op::segment: return {.name = "segment", .is_pure = false};
    case Op::past: return {.name = "past", .is_pure = false};
    case Op::demand: return {.name = "demand", .is_pure = false};
    case Op::note: return {.name = "note", .is_pure = false};
    case Op::branch: return {.name = "branch", .is_pure = false};
    case Op::loop: return {.name = "loop", .is_pure = false};
    case Op::steps: return {.name = "steps", .is_pure = false};
    case Op::parameter: return {.name = "parameter", .is_pure = false};
    case Op::result: return {.name = "result", .is_pure = false};
  }
  throw std::logic_error("unknown operation");
}

}  // namespace kernelc::ir
