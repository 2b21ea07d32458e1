#pragma once

#include "compiler/solve/events/poise.hpp"
#include "compiler/solve/outputs/heights.hpp"
#include "compiler/solve/outputs/rough_peaks.hpp"
#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// The largest values so far of what `peak` is taken of. Inside a step, a maximum is a root of the rate.
class Peaks {
 public:
  struct Outlook {
    std::vector<Height> heights;
    Value fault;
    Term may_have_maximum;
  };

  Peaks(Workspace& work, const Poise& poise, const Tensor& y0);

  [[nodiscard]] bool empty() const { return records_.empty(); }
  /// Takes in a point at which the solution starts afresh.
  void start_from(const Point& point);
  /// What the end of a step from `t` says, at little cost.
  [[nodiscard]] Outlook look_ahead(Step& step, Term t, const Tensor& y, const Point& end,
                                   const std::optional<Interpolant>& sketch);
  void move_if(Term has_moved, Term t, const Outlook& outlook);
  /// Takes in the maxima before `end`, which lies in the step.
  void search(const Interpolant& path, Term end);
  /// Takes in the point before an event, whose time moves with `lag` as far as derivatives go.
  void take_root(const Interpolant& path, Term t, Term lag);
  void finish(std::unordered_map<const dsl::Variable*, Tensor>& observed);

 private:
  struct Record {
    Cell height;
    Cell time;
    // Where the sample stands.
    Cell rate;
    Cell curvature;
    bool reads_slope;
  };

  /// Under a stiff method the equations magnify the state's error, so `x'` is known only along a path.
  [[nodiscard]] bool need_paths() const {
    return work_.ode.method().rosenbrock && work_.ode.peaks_read_slopes();
  }
  void take_in_if(Term has_moved, Term t, const Outlook& outlook, bool knows_slopes);
  [[nodiscard]] Term may_hide_maximum(Step& step, Term t, const Tensor& y, const Point& end);
  [[nodiscard]] std::vector<Term> values_at(Term t, const Tensor& y);
  [[nodiscard]] RoughPeaks rough_peaks(Bridge& bridge, const Point& end);
  void search_bridge(Bridge& bridge, Term end);
  void search_in_pieces(const Interpolant& path, Term end);
  [[nodiscard]] Term search_piece(const Interpolant& path, Term low, Term high, const Cell& lag);
  void search_resolved(const Interpolant& path, Term start, Term high);
  [[nodiscard]] Term lag_of_maximum(const Height& before, const Height& maximum, Term gap, Term t) const;
  void consider(std::size_t which, Term condition, const Height& here, Term t, std::optional<Term> lag = {});

  Workspace& work_;
  const Poise& poise_;
  std::optional<Heights> heights_;
  std::vector<Record> records_;
  /// Whether the heights have no switches and no features, so that they are as smooth as the states.
  bool are_smooth_ = true;
};

}  // namespace kernelc::solve
