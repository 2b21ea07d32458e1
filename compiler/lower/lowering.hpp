#pragma once

#include <unordered_map>
#include <unordered_set>

#include "compiler/lower/discontinuities.hpp"
#include "compiler/lower/past.hpp"
#include "compiler/lower/probes.hpp"
#include "compiler/lower/rows.hpp"
#include "compiler/lower/sampler.hpp"
#include "compiler/sample_program.hpp"
#include "dsl/diagnostics.hpp"
#include "dsl/program.hpp"
#include "module/gradient.hpp"

namespace kernelc::lower {

/// What all the lowering of one function shares.
struct Lowering {
  /// A `while` that takes this many turns fails its sample, where it would otherwise hang the run.
  static constexpr std::int64_t default_max_steps = 1'000'000;

  Lowering(const dsl::Unit& unit, Precision precision, bool is_for_replay = false);

  [[nodiscard]] ir::Type type_of(dsl::Kind kind) const;
  Value constant(dsl::Kind kind, const dsl::Number& number);
  /// What stands for no answer: NaN, 0 or false.
  Value missing(ir::Type type);
  /// Notes a fault that no input can avoid, to be reported as an error.
  void refuse_certain(Value fault);
  /// Gives its position among the description's refusals.
  std::int64_t add_refusal(const std::string& array, std::string_view reason);
  /// Gives the position of the new input.
  std::int64_t add_input(InputInfo info, ir::Type type);
  [[nodiscard]] bool has_derivatives() const { return !varied.empty(); }
  /// `value`, in a form that no derivative sees through.
  Value held(Value value) { return has_derivatives() ? build(Op::hold, value) : value; }
  /// The named size that is the first extent of a result's value. If it is none, that is an error at `span`.
  Rows rows_of(const Tensor& value, dsl::Span span, std::string_view what);
  SampleProgram finish(dsl::Diagnostics& diagnostics);

  ir::Type real;
  Description description;
  ir::Builder build;
  /// The budget of each `while` in a model, and of all of them together in a kernel.
  Value while_iterations;
  /// Loops are unrolled while that makes no more than this many copies of anything.
  std::int64_t most_copies = 64;
  Discontinuities discontinuities{build};
  FaultSites sites;
  Probes probes;
  Spills spills;
  std::vector<Rows> sizes;  ///< as in the description
  Sampler sampler{*this};
  std::optional<Past> past;  ///< of a model with delays
  std::unordered_map<const dsl::Constant*, Tensor> constants;
  /// For each result of `Operation::unless_squared`, its cheaper form.
  std::unordered_map<Value, Value> plain_forms;
  /// The conditions under which an operation on ints has wrapped.
  std::unordered_set<Value> overflow_tests;
  /// A number for each way that a view has been derived, which keeps the keys short.
  std::unordered_map<std::string, std::size_t> derivations;
  /// The tables and splines made so far, by the keys of their views.
  std::unordered_map<std::string, Tensor> fitted;
  /// The direction of the first element of an input that `diff` is by; those of the others follow.
  std::unordered_map<const dsl::Variable*, std::int64_t> directions;
  /// The element that each of those directions is of.
  Values varied;
  std::map<std::int64_t, std::int64_t> direction_of_unknown;  ///< by its position in a fit
  std::int64_t directions_used = 0;
  std::optional<GradientPlan> gradient;
  std::int64_t gradient_directions = 0;  ///< its tangents, or its probes
  std::int64_t gradient_tangents = 0;    ///< see `SampleProgram`
  std::vector<dsl::Diagnostic> errors;
};

[[nodiscard]] DType storage_of(ir::Type type);

}  // namespace kernelc::lower
