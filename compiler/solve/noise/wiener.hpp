#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The Wiener paths of a model's noises across one cell of the grid, in units in which that has the length 1.
///
/// They are Levy's construction: the cell's rise is drawn, and then how each stretch divides its rise between
/// its halves. A draw is numbered by the cell and the point that it decides, so any point can be asked for in
/// any order. The smallest stretches, the **leaves**, are straight.
class WienerCell {
 public:
  static constexpr int levels = 12;
  static constexpr double leaf = 1.0 / (1 << levels);

  /// Of each path, from the start of the cell.
  struct Values {
    Tensor height;
    Tensor integral;
    Tensor slope;  ///< of its leaf, or of a longer stretch that ends there
  };

  /// A stretch of the cell, which can be moved.
  class Stretch {
   public:
    /// The whole cell.
    explicit Stretch(const WienerCell& cell);

    [[nodiscard]] Term start() const { return *start_; }
    [[nodiscard]] Term width() const { return *width_; }
    [[nodiscard]] Term end() const { return *start_ + *width_; }
    [[nodiscard]] Term is_leaf() const { return *width_ <= leaf; }
    /// On the straight line between its ends.
    [[nodiscard]] Tensor height_at(Term fraction) const;

    /// Becomes its first half, and gives the second's rises and areas.
    std::pair<Tensor, Tensor> halve();
    /// Becomes the stretch that follows it.
    void move_on(Term width, const Elements& rise, const Elements& area);

   private:
    friend class WienerCell;

    const WienerCell& cell_;
    Workspace& work_;
    Cell start_;
    Cell width_;
    Place height_;  ///< at the start
    Place integral_;
    Place rise_;
    Place area_;  ///< the mean height over the straight line: the space-time Levy area
  };

  /// `number` is an int. Unless it `is_integrated`, the integral at the end is left 0, which spares a draw.
  WienerCell(Workspace& work, Term number, bool is_integrated);

  [[nodiscard]] Values at_start() const;
  [[nodiscard]] Values at_end() const;
  /// It costs a draw for each level.
  [[nodiscard]] Values at(Term fraction) const;

 private:
  /// Two standard normals for each path, or only the first.
  [[nodiscard]] std::pair<Tensor, Tensor> draw(Term point, bool needs_second = true) const;
  [[nodiscard]] Tensor area_from(const Tensor& normals) const;
  [[nodiscard]] Tensor each(const std::function<Term(Value)>& element) const;

  Workspace& work_;
  Term number_;
  Tensor rise_;
  std::optional<Tensor> area_;
};

}  // namespace kernelc::solve
