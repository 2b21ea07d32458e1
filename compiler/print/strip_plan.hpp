#pragma once

#include <map>
#include <variant>

#include "compiler/ir/phases.hpp"

namespace kernelc::print {

/// A step as a series of short loops over several vectors of samples.
struct StripPlan {
  /// Where a value lies between strips: in the field that carries some value between steps, or in a slot.
  using Home = std::variant<ir::Value, std::size_t>;

  struct Copy {
    Home to;
    ir::Value value;
  };
  struct Strip {
    ir::Values recalled;       ///< from their homes
    ir::Values nodes;          ///< whose values go home, if they have one
    std::vector<Copy> copies;  ///< made all at once, at the end
  };
  struct Fork;
  using Piece = std::variant<Strip, Fork>;
  /// A branch that all samples of a run take alike.
  struct Fork {
    ir::Value condition;
    std::vector<Piece> body;
    std::vector<Piece> otherwise;
  };

  std::vector<Piece> pieces;
  std::map<ir::Value, Home> homes;
  /// For each slot, a value of the type that it holds.
  ir::Values slots;
};

[[nodiscard]] StripPlan plan_strips(const ir::Function& function, const ir::Phases& phases,
                                    const ir::ValueMap<bool>& varying);

}  // namespace kernelc::print
