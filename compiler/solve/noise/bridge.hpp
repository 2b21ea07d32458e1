#pragma once

#include "compiler/solve/noise/diffusion.hpp"
#include "compiler/solve/noise/wiener.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// The solution along a step with noise: the straight line between its ends, plus the diffusion at its start
/// times the Brownian bridge. It has no rates to guide a search, so a search halves what is in doubt.
class Bridge {
 public:
  /// A point of the step.
  struct Waypoint {
    Term t;
    Term fraction;  ///< of the cell
    Tensor y;
  };

  /// Where a sample stopped at a root. The time alone may be too coarse to say.
  struct Mark {
    Cell t;
    Cell fraction;
  };

  /// What a search sees of a stretch.
  struct View {
    Term t;  ///< at its end
    Term fraction;
    Tensor y;
    Term width;     ///< as a fraction of the cell
    Term is_exact;  ///< else the stretch reaches outside the search, and its end says nothing
  };

  struct Searcher {
    /// Says whether the stretch is in doubt.
    std::function<Term(const View&)> look;
    /// Is told whether the search now leaves that stretch behind, and says whether it ends there instead.
    std::function<Term(Term is_passed)> pass;
  };

  using Function = std::function<std::vector<Term>(Term t, const Tensor& y)>;

  /// `from` is where the sample stands, which may be past `first`.
  Bridge(Workspace& work, const Diffusion& diffusion, const WienerCell& cell, const Waypoint& first,
         const Waypoint& from, const Waypoint& last, std::pair<Tensor, Tensor> heights, const Mark* mark);

  /// Whether a Wiener path with this variance over the cell may reach 0, between two positive values that are
  /// `width` apart. If not, the chance is below 1e-5, even with the wilder last halving.
  [[nodiscard]] static Term may_reach_zero(Term first, Term last, Term variance, Term width) {
    return first * last < variance * (width + 4 * WienerCell::leaf) * 6;
  }

  [[nodiscard]] const Waypoint& from() const { return from_; }
  [[nodiscard]] Term end_fraction() const { return last_.fraction; }
  /// From there to the end, as a fraction of the cell.
  [[nodiscard]] Term width() const { return last_.fraction - from_.fraction; }
  [[nodiscard]] Point at(Term t) const;
  /// What each value of a function would gain over the cell, roughly, and rather more than less.
  [[nodiscard]] std::vector<Term> variances(const Function& function) const;

  /// Goes through the stretches from where the sample stands to `end`, in order. Gives the last as a straight
  /// path, and calls `land` to say where on that the sample stops, if it does.
  void search(Term end, const Searcher& searcher,
              const std::function<std::pair<Term, Term>(const Interpolant& leaf)>& land = nullptr);

  /// Must come before a search that lands, in the region that then reads the path.
  void prepare_to_land();

 private:
  struct Landing {
    Cell t;
    Place y;
    Place slope;
  };

  [[nodiscard]] Term fraction_at(Term t) const;
  [[nodiscard]] Term time_at(Term fraction) const;
  /// From the straight line, that part of the way along the step.
  [[nodiscard]] Tensor detour(Term part, const Tensor& height) const;
  [[nodiscard]] Tensor state(Term fraction, const Tensor& height) const;
  [[nodiscard]] Tensor slope(const Tensor& rate) const;
  void land_in(const WienerCell::Stretch& leaf, Term end,
               const std::function<std::pair<Term, Term>(const Interpolant&)>& land) const;

  Workspace& work_;
  const Diffusion& diffusion_;
  WienerCell cell_;
  Waypoint first_;
  Waypoint from_;
  Waypoint last_;
  std::pair<Tensor, Tensor> heights_;  ///< of the Wiener paths, at the ends
  const Mark* mark_;
  Term dt_;  ///< with the sign of the run's direction
  std::optional<Landing> landing_;
};

}  // namespace kernelc::solve
