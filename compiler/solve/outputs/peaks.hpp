#pragma once

#include "compiler/solve/events/root_search.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// The largest values so far of what `peak` is taken of. Inside a step, a maximum is a root of the rate.
class Peaks {
 public:
  /// One element at one point. The rates are by progress.
  struct Height {
    Term value;
    Term rate;
    Term curvature;
  };

  struct Outlook {
    std::vector<Height> heights;
    Value fault;
    Term may_have_maximum;
  };

  explicit Peaks(Workspace& work);

  [[nodiscard]] bool empty() const { return records_.empty(); }
  /// Takes in a point at which the solution starts afresh.
  void start_from(const Point& point);
  /// What the end of a step from `t` says, at little cost.
  [[nodiscard]] Outlook look_ahead(Term t, const Point& end, const std::optional<Interpolant>& sketch);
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
  };

  using SlopeField = std::function<Tensor(Term t, const Tensor& y)>;

  [[nodiscard]] Values evaluate(Value t, const Tensor& y, Value* fault = nullptr);
  [[nodiscard]] std::vector<Height> measure(const Point& point, const SlopeField& field,
                                            Value* fault = nullptr);
  [[nodiscard]] std::vector<Height> measure(const Point& point, Value* fault);
  [[nodiscard]] std::vector<Height> measure(const Interpolant& path, Term progress);
  [[nodiscard]] Term lag_of_maximum(const Height& before, const Height& maximum, Term gap, Term t) const;
  void consider(std::size_t which, Term condition, const Height& here, Term t, std::optional<Term> lag = {});

  Workspace& work_;
  std::vector<Record> records_;
};

}  // namespace kernelc::solve
