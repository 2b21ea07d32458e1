#pragma once

#include <functional>
#include <string_view>

#include "compiler/ir/builder.hpp"
#include "module/status.hpp"

namespace kernelc::lower {

using ir::Op;
using ir::Value;
using ir::Values;

/// The places in a program where a sample can fail. A fault is an int: 0 for none, else a `Status` in the low
/// bits and the site's number above, so that one which turns out to be constant can be shown in the
/// source.
class FaultSites {
 public:
  struct Site {
    dsl::Span span;
    std::string_view what;
    bool is_meant = false;  ///< a `fail`, which is no mistake even where it is certain
  };
  static constexpr std::int64_t status_mask = 7;

  std::int64_t add(Status status, Site site) {
    sites_.push_back(site);
    return (std::ssize(sites_) - 1) * (status_mask + 1) + static_cast<std::int64_t>(status);
  }
  [[nodiscard]] Site operator[](std::int64_t fault) const { return sites_.at(fault / (status_mask + 1)); }

 private:
  std::vector<Site> sites_;
};

/// Lets imperative code be lowered as it is written: slots are variables, and branches and loops turn what
/// happens to them into SSA yields.
class Flow {
 public:
  using Slot = std::size_t;
  using Action = std::function<void()>;

  /// Each of the `streams` counts its own random draws.
  Flow(ir::Builder& builder, FaultSites& sites, std::size_t streams = 1)
      : build(builder),
        sites_(sites),
        fault_(builder.integer(0)),
        iterations_(fault_),
        draws_(streams, fault_),
        loop_has_failed_(builder.boolean(false)) {}

  /// The slot lasts until the arm, iteration or `Frame` that it is made in ends.
  Slot add_slot(Value initial);
  Value& operator[](Slot slot) { return slots_[slot]; }

  /// Promises that older slots are left alone while it lives, so branches and loops need not carry them.
  class [[nodiscard]] Frame {
   public:
    explicit Frame(Flow& flow);
    ~Frame();
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

   private:
    Flow& flow_;
    std::size_t outer_floor_;
  };

  void branch(Value condition, const Action& chosen, const Action& otherwise = [] {});
  /// Picks one of two values, of which only the one taken can fail or draw.
  Value choose(Value condition, const std::function<Value()>& chosen,
               const std::function<Value()>& otherwise);
  /// Runs `iteration` for each index from `first` up to `end`, while the bool in slot `go` holds. Only
  /// constant ends can be unrolled.
  void repeat(Value first, Value end, bool unroll, const std::function<void(Value)>& iteration,
              std::optional<Slot> go = {});
  /// The scheduled loop.
  void steps(Slot go, const Action& step);

  /// The first fault so far. Work goes on after one, on harmless stand-in values.
  [[nodiscard]] Value fault() const { return fault_; }
  void raise(Value condition, Status status, FaultSites::Site site);
  void inherit(Value fault);
  /// Gives the fault and starts afresh.
  Value take_fault();
  /// Likewise, as a `Status`.
  Value take_status();

  /// Runs `action` and gives its fault, to be inherited only where its work is used.
  Value deferring_fault(const Action& action);

  /// Whether a `while` may go on: it has no fault, and neither had a loop around it when its iteration began.
  Value is_sound();

  /// The iterations of `while` loops so far.
  [[nodiscard]] Value iterations() const { return iterations_; }
  void add_iterations(Value count) { iterations_ = build(Op::add, iterations_, count); }
  /// Runs `action` and gives the iterations that it took, without counting them.
  Value deferring_iterations(const Action& action);

  /// Counts off `count` random draws, and gives the number of the first.
  Value take_draws(std::size_t stream, std::int64_t count);
  /// The number of each stream's next draw.
  Values& draws() { return draws_; }

  ir::Builder& build;

 private:
  [[nodiscard]] Values save() const;
  void restore(std::span<const Value> saved);
  void carry(std::optional<Slot> go,
             const std::function<Values(const Values&, const ir::Builder::LoopBody&)>& loop,
             const std::function<void(Value)>& iteration);

  FaultSites& sites_;
  Values slots_;
  std::size_t floor_ = 0;
  Value fault_;
  Value iterations_;
  Values draws_;
  Value loop_has_failed_;
};

}  // namespace kernelc::lower
