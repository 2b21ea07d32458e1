#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/lower/random.hpp"

namespace kernelc::solve {

/// Two independent standard normals, as f64s, by Box and Muller's transform. Each step draws some, so they
/// take a small part of the time of a model's own `normal`. In return, a value is right to only 7 digits, and
/// lies within 7.5 standard deviations.
class NormalPair {
 public:
  /// Pair number `count` of a stream.
  NormalPair(ir::Builder& build, const lower::RandomBlock& stream, ir::Term count);

  [[nodiscard]] ir::Term first() const;
  [[nodiscard]] ir::Term second() const;

 private:
  [[nodiscard]] ir::Term word(std::uint64_t bits) const;
  [[nodiscard]] ir::Term above(ir::Term bits, int shift) const {
    return bits.with(ir::Op::shift_right, word(shift));
  }
  [[nodiscard]] ir::Term masked(ir::Term bits, std::uint64_t mask) const {
    return bits.with(ir::Op::bit_and, word(mask));
  }
  [[nodiscard]] ir::Term as_real(ir::Term bits) const {
    return {build_, build_.bitcast(bits, ir::Type::f64)};
  }
  [[nodiscard]] ir::Term mixed(const lower::RandomBlock& key, ir::Term count) const;
  [[nodiscard]] ir::Term minus_twice_log(ir::Term x) const;
  [[nodiscard]] ir::Term radius() const;
  [[nodiscard]] ir::Term angle() const;

  ir::Builder& build_;
  ir::Term
      bits_;  ///< the top 40 give the radius, the lowest 23 an angle within a half turn, and one its side
};

}  // namespace kernelc::solve
