#pragma once

#include <cmath>

#include "bench/card/arms/stages.hpp"
#include "bench/card/arms/tableaux.hpp"

namespace kernelc::card {

/// One element of the state within a step of `Dopri5`, as a polynomial in the step's fraction.
class Interpolant {
 public:
  // Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I, section II.6.
  template <std::size_t size>
  [[gnu::always_inline]] Interpolant(std::size_t element, double h, const Vector<size>& y,
                                     const Vector<size>& next,
                                     const std::array<Vector<size>, Dopri5::stages>& k) {
    constexpr Vector<Dopri5::stages> weights = {-12715105075. / 11282082432,  0,
                                                87487479700. / 32700410799,   -10690763975. / 1880347072,
                                                701980252875. / 199316789632, -1453857185. / 822651844,
                                                69997945. / 29380423};
    const double rise = next[element] - y[element];
    const double first = h * k.front()[element];
    const double last = h * k.back()[element];
    const double bulge = advance({}, h, weights, k)[element];
    c_ = {y[element], first, 3 * rise - 2 * first - last + bulge, first + last - 2 * rise - 2 * bulge, bulge};
  }

  [[nodiscard]] double at(double s) const {
    return c_[0] + s * (c_[1] + s * (c_[2] + s * (c_[3] + s * c_[4])));
  }

  /// By Newton's method, for a step that starts rising and ends falling.
  [[nodiscard]] double summit() const {
    double s = c_[1] / (c_[1] - rate(1));
    for (int turn = 0; turn < 3; ++turn) s -= rate(s) / (2 * c_[2] + s * (6 * c_[3] + s * 12 * c_[4]));
    return s;
  }

  /// By Newton's method within a bracket, for a step whose ends lie on both sides of `level`.
  [[nodiscard]] double crossing(double level) const {
    const double first = c_[0] - level;
    double before = 0;
    double after = 1;
    double s = first / (c_[0] - at(1));
    for (int turn = 0; turn < 60; ++turn) {
      const double gap = at(s) - level;
      const double move = gap / rate(s);
      // The error that is left is about the square of the move.
      if (std::abs(move) < 1e-7) return s - move;
      (gap * first > 0 ? before : after) = s;
      s -= move;
      if (!(before < s && s < after)) s = (before + after) / 2;
    }
    return s;
  }

 private:
  [[nodiscard]] double rate(double s) const {
    return c_[1] + s * (2 * c_[2] + s * (3 * c_[3] + s * 4 * c_[4]));
  }

  Vector<5> c_;
};

}  // namespace kernelc::card
