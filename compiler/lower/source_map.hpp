#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/lower/flow.hpp"
#include "dsl/program.hpp"

namespace kernelc::lower {

/// The headings of `Op::note`. Those of a vector come once for each element.
enum class Note {
  // What a trace shows.
  switches,  ///< the outcomes that are frozen for a step
  time,
  state,
  vars,       ///< one after another, with a complex number as its two parts
  next_time,  ///< a step begins
  error,      ///< in units of the tolerance
  is_counted,
  is_blocked,
  is_accepted,  ///< the step has been judged
  action,       ///< the action of this number has run

  // The rest serve only to explain a failure. They are dropped where the bits must be the run's.
  t0,
  t1,
  max_steps,
  is_fixed,
  dt,
  rtol,
  atol,
  has_dt0,
  dt0,
  dt_max,
  is_span_lost,
  slips_on_grid,  ///< under noise, a derivative would change the number of steps
  fault_of_action,
  is_inconsistent,  ///< no values were found that meet the constraints
  residuals,        ///< of those, as a part of what rounding explains
  slope,            ///< where the step begins
  solution,
  errors,
  absolute_tolerances,
  error_of_states,  ///< without that of their derivatives
  is_crossed,       ///< for each event function, at a root
  is_smothered,     ///< likewise: whether a bounce has become too small to follow
  as_written,       ///< an element that a loop over tables has stored, worked out as the source has it
  as_stored,        ///< a load of that element, which takes over the cause of the last note
  piles_up,
  attempts,
};

inline constexpr std::size_t note_count = static_cast<std::size_t>(Note::attempts) + 1;

constexpr bool is_for_trace(Note note) { return note <= Note::action; }

/// An operation in the source, at one of the places where it was lowered.
struct Site {
  /// A complex one takes two of an `ir::Origin`'s operands.
  struct Operand {
    enum class Kind {
      expression,
      array,     ///< an expression, of which this is the element at the `position`
      position,  ///< comes first
      index,     ///< of a loop around the site
      other,     ///< has a `name`, and no text in the source
    };

    Kind kind;
    dsl::Span span;
    Shape shape;
    std::string_view name;  ///< also of an expression that is only a variable
    bool is_complex = false;
  };

  dsl::Span span;
  std::vector<Operand> operands;
  std::optional<dsl::Span> call;  ///< the outermost, if it is in a user's function
};

/// What the origins, faults and notes of a function refer to. It lasts as long as the checked program.
struct SourceMap {
  struct Switch {
    std::optional<dsl::Span> span;  ///< unset for the group of those in loops
    bool is_in_equations = false;   ///< else only conditions read it
  };

  std::shared_ptr<const dsl::Unit> unit;
  std::shared_ptr<const dsl::Model> model;  ///< null for a kernel
  std::string method;
  std::vector<const dsl::Variable*> vars;
  std::vector<Site> sites;
  FaultSites faults;
  std::vector<Switch> switches;
  std::vector<std::size_t> switch_of_event_function;
};

}  // namespace kernelc::lower
