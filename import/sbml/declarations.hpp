#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "import/sbml/document.hpp"
#include "import/sbml/formula.hpp"

namespace kernelc::sbml {

/// A line of the model that declares a name.
struct Declaration {
  enum class Kind {
    constant,  ///< a `param`, unless its value reads the states, which only that of a `var` may
    variable,  ///< a `var`
    state,
    let,
  };

  const SBase& element;
  Kind kind;
  std::string name;
  std::optional<Formula> value;  ///< none where the model gives none
  std::string comment;
  /// A state that a constraint determines, so that its initial value is not its value at `t0`.
  bool is_guess = false;
  std::optional<Formula> history;  ///< before `t0`, if its `value` does not say
};

/// A model's declarations. SBML takes them in any order, and the language wants each above its first use.
class Declarations {
 public:
  void add(Declaration declaration);
  [[nodiscard]] bool contains(const std::string& name) const { return by_name_.contains(name); }

  // These need all of them to have been added.

  /// Each after those that it reads, and otherwise as they were added. Throws `Refusal` at a cycle.
  [[nodiscard]] std::vector<const Declaration*> in_order() const;
  /// Whether it is made of params and constants alone.
  [[nodiscard]] bool is_fixed(const Formula& formula) const { return !uses_of(formula).solution; }
  /// A state that it reads, by way of any `let`s, whose initial value is a guess; or null.
  [[nodiscard]] const Declaration* guess_in(const Formula& formula) const { return uses_of(formula).guess; }
  /// The names that the formulas need, by way of any others.
  [[nodiscard]] std::set<std::string> needed_by(std::vector<Formula> formulas) const;

  /// The formula, with each delay told what held before `t0`. In SBML that is what the rules and the initial
  /// assignments give for that earlier time. So if `x` starts as `sin(t)`, `delay(x, 1)` is `delayed(x, 1,
  /// sin(t))`.
  [[nodiscard]] Formula with_history(const Formula& formula) const;
  /// The formula at `t0`, with no delay left in it.
  [[nodiscard]] Formula at_start(const Formula& formula) const;

 private:
  /// What a value depends on, through other names.
  struct Uses {
    bool solution = false;  ///< a state, a var or the time
    bool time = false;      ///< before `t0`, so through initial values too
    bool history = false;   ///< a name that the language gives another value before `t0` than SBML does
    bool delay = false;
    const Declaration* guess = nullptr;
  };

  [[nodiscard]] Uses uses_of(const Formula& formula) const;
  [[nodiscard]] Uses uses_of(const Declaration& declaration) const;
  [[nodiscard]] bool starts_with_time(const SBase& element) const;
  /// The formula at a `time` before `t0`.
  [[nodiscard]] Formula before_start(const Formula& formula, const Formula& time) const;

  std::deque<Declaration> all_;
  std::unordered_map<std::string, const Declaration*> by_name_;
  /// None while it is being worked out.
  mutable std::unordered_map<const Declaration*, std::optional<Uses>> uses_;
};

}  // namespace kernelc::sbml
