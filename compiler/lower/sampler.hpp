#pragma once

#include <map>

#include "compiler/lower/flow.hpp"
#include "compiler/lower/random.hpp"
#include "dsl/program.hpp"
#include "module/variant.hpp"

namespace kernelc::lower {

struct Lowering;

/// Says which bits each draw gets: random ones, or a coordinate of a Sobol point or of a Latin hypercube.
class Sampler {
 public:
  explicit Sampler(Lowering& lowering) : lowering_(lowering) {}

  /// Gives the draws of the params and the initial values their dimensions, and adds the inputs that the variant needs. Without this
  /// call all draws are random. It must come before any branch or loop.
  void plan(const dsl::Unit& unit, std::span<const dsl::Variable* const> initial_values,
            const Variant& variant);

  // `input` is the one whose default or initial value is being drawn, or null for any other draw.

  [[nodiscard]] bool spreads(const dsl::Variable* input) const {
    return sampling_ != Sampling::random && factors_.contains(input) && input != nullptr;
  }
  /// Draw number `count` of `name`, if it is not spread.
  [[nodiscard]] RandomBlock block(const dsl::Variable* input, std::string_view name, Value count) const;
  /// The same draw as a fraction of 64 bits, spread or not. Draws past the most that one evaluation of the
  /// input makes are random.
  [[nodiscard]] Value bits(Flow& flow, const dsl::Variable* input, std::string_view name, Value count) const;

 private:
  /// A drawn input, or all the other draws.
  struct Factor {
    std::int64_t first_dimension = 0;
    std::int64_t dimensions = 0;
    Value side = Value::none;  ///< which of the two points of a pick-freeze group it reads, or 0
  };

  Value read_input(std::string name);
  void add_factor(const dsl::Variable& input);
  void plan_pick_freeze(const dsl::Unit& unit, std::span<const dsl::Variable* const> drawn);
  [[nodiscard]] Value sobol_bits(Flow& flow, const Factor& factor, std::string_view name, Value count,
                                 ir::Term random) const;
  [[nodiscard]] Value latin_bits(Flow& flow, const dsl::Variable& input, Value count, ir::Term random) const;

  Lowering& lowering_;
  Sampling sampling_ = Sampling::random;
  std::map<const dsl::Variable*, Factor> factors_;
  std::int64_t dimensions_ = 0;
  Value group_ = Value::none;  ///< the number of the sample's pick-freeze group, in a run that has such
  Value strata_ = Value::none;
  std::optional<ir::BufferId> directions_;
};

}  // namespace kernelc::lower
