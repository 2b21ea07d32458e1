#pragma once

#include "compiler/fit/algebra.hpp"
#include "compiler/ir/inliner.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/sample_program.hpp"
#include "dsl/program.hpp"

namespace kernelc::fit {

/// The three ways that a fit runs its model: for the starts, for a trial, and for the results.
/// Each inlines a copy of the model, of which the passes keep only what that use needs.
class ModelCalls {
 public:
  /// Does the part of every trial that no fitted input changes, and takes the values that those have before
  /// the fit.
  ModelCalls(const SampleProgram& model, const dsl::Unit& unit, ir::Builder& build,
             const PassObserver& observe);

  [[nodiscard]] const std::vector<const dsl::Variable*>& fitted_inputs() const { return fitted_; }
  [[nodiscard]] std::int64_t position_of(const dsl::Variable& input) const;
  /// An element of a fitted input, as the next run will see it.
  [[nodiscard]] Term get(const dsl::Variable& input, Value position) const;
  void set(const dsl::Fit::Unknown& unknown, Term value);
  /// For each unknown, the value that its default has under another seed. Only those of drawn defaults are
  /// new.
  [[nodiscard]] std::vector<Term> draw_starts(Value seed);

  /// Gives the status.
  Term run_trial();
  [[nodiscard]] Algebra::Formula digest() const;

  struct Ending {
    Term status;
    Term cost;
  };
  /// Appends the model's own results, but for its status, to those of the fit. `has_run` says whether a trial
  /// at this point gave `trial_cost`.
  Ending run_for_results(std::vector<ResultInfo>& results, Term has_run, Term trial_cost);

 private:
  using Buffers = std::map<const dsl::Variable*, ir::BufferId>;

  [[nodiscard]] std::int64_t result_named(const std::string& name) const;
  Buffers add_buffers();
  [[nodiscard]] ir::Linkage link_starts(const Buffers& buffers) const;
  /// With the fitted inputs in their buffers.
  [[nodiscard]] ir::Linkage link() const;
  [[nodiscard]] ir::Linkage link_trial() const;
  void omit_elements_of(const dsl::Variable& input, ir::Linkage& linkage) const;

  const Description& description_;
  const dsl::Fit& fit_;
  ir::Builder& build_;
  ir::Function plain_;
  ir::Function with_slopes_;
  std::vector<const dsl::Variable*> fitted_;
  Buffers values_;
  ir::BufferId digest_;
  ir::BufferId status_;
  std::optional<ir::Inliner> trial_;
};

[[nodiscard]] inline bool is_drawn(const dsl::Variable& input) {
  return input.definition != nullptr && input.definition->uses.draw;
}

}  // namespace kernelc::fit
