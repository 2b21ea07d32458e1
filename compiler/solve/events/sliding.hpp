#pragma once

#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/events/arrivals.hpp"
#include "compiler/solve/problem/sliding_field.hpp"

namespace kernelc::solve {

/// The surfaces that a sample slides on, which change only at instants. For a model that has none, this
/// lowers nothing.
class Sliding {
 public:
  class Instant;

  /// A switch on a surface is frozen at its outcome on the near side.
  Sliding(Workspace& work, const Place& state, StepControl& control, const std::vector<Cell>& frozen);

  [[nodiscard]] bool is_possible() const { return field_ != nullptr; }
  void set_equations() const;

 private:
  struct Member {
    Cell slot;
    Cell far_outcome;
  };

  Workspace& work_;
  const Place& state_;
  StepControl& control_;
  const std::vector<Cell>& frozen_;
  const SlidingField* field_;
  std::vector<Cell> leaders_;
  Cell spare_share_;
  std::map<std::size_t, Member> members_;
};

/// Enters and leaves surfaces at one instant. Its functions need the equations set, with the switches frozen.
class Sliding::Instant {
 public:
  /// Reads how the sample has arrived.
  explicit Instant(const Sliding& sliding);

  /// Whether a switch lies on a surface that the sample is about to enter. Derivatives then need no time for
  /// it.
  [[nodiscard]] Term has_arrived_at(std::size_t which) const {
    return sliding_.is_possible() ? arrivals_.families[which] >= 0 : work_.truth(false);
  }
  /// Puts the sample on the surfaces that it has arrived at, until `revise` finds otherwise.
  void enter();
  /// Makes one change, if the sample cannot slide as it is set to or is off its surfaces, and says so.
  [[nodiscard]] Term revise();
  /// Whether a condition holds on the far side of a surface that the sample has been kept from crossing.
  [[nodiscard]] Term held_beyond(std::size_t condition) const;

 private:
  struct Slot {
    Cell is_new;
    Cell level;  ///< before anything jumped
  };

  [[nodiscard]] Term is_filled(std::size_t slot) const { return *sliding_.leaders_[slot] >= 0; }
  [[nodiscard]] Tensor state() const { return work_.tensors.freeze(sliding_.state_); }
  void release_if(Term condition, std::size_t slot) const;
  [[nodiscard]] Term release_unfit(const SlidingField::Balance& balance) const;
  void project(const SlidingField::Balance& balance) const;
  void leave_one(const SlidingField::Balance& balance) const;
  void allow_for_rounding(const SlidingField::Balance& balance) const;
  void note_levels() const;

  const Sliding& sliding_;
  Workspace& work_;
  Arrivals arrivals_;
  std::vector<Slot> slots_;
  Cell has_projected_;
  Cell has_entered_;
};

}  // namespace kernelc::solve
