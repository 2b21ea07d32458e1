#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The matrix G in y' = f(t, y) + G(t, y) w. It is never formed: its products are derivatives of the
/// equations.
class Diffusion {
 public:
  enum class Form {
    additive,  ///< G does not depend on the state
    separate,  ///< no noise changes the column of another, as with one noise, or one for each element
    mixed,     ///< any other, which may yet be commutative
    tangled,   ///< many noises whose factors read other elements, so that a sum over them would not pay
  };

  /// Reports an equation that is not affine in the noise.
  Diffusion(Workspace& work, const Tensor& example);

  [[nodiscard]] Form form() const { return form_; }

  /// G v
  [[nodiscard]] Tensor times(Term t, const Tensor& y, const Tensor& v) const;
  /// How G v changes as the state moves along G v.
  [[nodiscard]] Tensor bend(Term t, const Tensor& y, const Tensor& v) const;
  /// The sum of the bends of the columns. Half of it is the drift by which the two calculi differ.
  [[nodiscard]] Tensor total_bend(Term t, const Tensor& y) const;
  /// Runs `action` on the unit vector of each noise.
  void for_each_noise(const std::function<void(const Tensor& unit)>& action) const;

 private:
  [[nodiscard]] Tensor slope_with(Term t, const Tensor& y, const Tensor& noise) const;
  [[nodiscard]] Tensor ones() const;
  [[nodiscard]] Form classify(const Tensor& example) const;

  Workspace& work_;
  Form form_;
};

}  // namespace kernelc::solve
