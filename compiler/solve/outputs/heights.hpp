#pragma once

#include "compiler/solve/bounds/enclosure.hpp"
#include "compiler/solve/events/root_search.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// One element of what `peak` is taken of, at one point. The rates are by progress.
struct Height {
  Term value;
  Term rate;
  Term curvature;
};

/// What a model's peaks are taken of, as a function of `t` and the state. A peak must not change the steps,
/// so its switches are its own, and are frozen only while a step is searched.
class Heights {
 public:
  /// Freezes the switches as they are at a point, for as long as it lives.
  class [[nodiscard]] Frozen {
   public:
    Frozen(Heights& heights, const Point& point);
    ~Frozen() { heights_.setting_ = heights_.switches_.all_thawed(heights_.work_.build); }
    Frozen(const Frozen&) = delete;
    Frozen& operator=(const Frozen&) = delete;

   private:
    Heights& heights_;
  };

  Heights(Workspace& work, const Tensor& y0);

  [[nodiscard]] bool have_switches() const { return switches_.count() > 0; }
  /// Takes `x'` from this path of a stiff method, or with null from the equations and their correction.
  void follow(const Interpolant* path) { path_ = path; }
  [[nodiscard]] std::vector<Height> at(const Point& point, Value* fault = nullptr);
  [[nodiscard]] std::vector<Height> along(const Interpolant& path, Term progress);

  // These need the switches frozen.
  [[nodiscard]] Enclosure enclosure(const Tensor& example);
  /// One for all the switches. Needs: `have_switches`.
  [[nodiscard]] EventValue event_function(const Point& point);

 private:
  [[nodiscard]] lower::Routine capture(const Tensor& y0) const;
  [[nodiscard]] Tensor extended(Value t, const Tensor& y) const;
  [[nodiscard]] std::vector<Tensor> arguments(Value t, const Tensor& y) const;
  std::vector<Tensor> read(Value t, const Tensor& y, SwitchReading& reading);
  [[nodiscard]] std::vector<Height> measure(const Point& point, const SlopeField& field, Value* fault);

  Workspace& work_;
  const Interpolant* path_ = nullptr;
  /// From t, the `extended` state and the vars to the heights and their fault.
  lower::Routine routine_;
  Switches switches_;
  SwitchSetting setting_;
};

}  // namespace kernelc::solve
