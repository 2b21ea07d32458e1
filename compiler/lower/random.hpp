#pragma once

#include <string_view>

#include "compiler/ir/term.hpp"

namespace kernelc::lower {

/// The Philox block behind one draw. Its bits are promised to stay the same in every release;
/// docs/language.md spells them out.
class RandomBlock {
 public:
  /// Draw number `count` of `name`, in sample number `sample`.
  RandomBlock(ir::Builder& build, std::string_view name, ir::Value sample, ir::Value count);

  [[nodiscard]] ir::Term half(int which) const;
  /// Standard normal.
  [[nodiscard]] ir::Value normal(ir::Type real) const;

 private:
  ir::Builder& build_;
  ir::Value key_;
  ir::Value sample_;
  ir::Value count_;
};

/// A cheap hash, one to one, in which each bit follows from all of the argument's.
[[nodiscard]] ir::Term mixed_bits(ir::Builder& build, ir::Term bits);
/// The top bits as a fraction in [0, 1). It is exact, so an f32 run sees an f64 run's draws cut short.
[[nodiscard]] ir::Value fraction_of(ir::Builder& build, ir::Value bits, ir::Type real);
/// The top 52 bits and a 1 as an f64 in (0, 1), whose complement is exact too.
[[nodiscard]] ir::Value open_fraction_of(ir::Builder& build, ir::Value bits);

}  // namespace kernelc::lower
