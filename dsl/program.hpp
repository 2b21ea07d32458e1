#pragma once

#include <deque>
#include <limits>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "dsl/number.hpp"
#include "dsl/operation.hpp"
#include "dsl/source.hpp"
#include "dsl/tableau.hpp"
#include "support/shape.hpp"

/// The checked program: names are resolved, every value has a type and a shape, conversions are explicit,
/// constants are folded exactly, and a function has one instance for each way that it is called.
namespace kernelc::dsl {

/// Each kind of number converts to those after it.
enum class Kind { boolean, integer, real, complex };

/// An extent that only a run's arrays decide.
inline constexpr std::int64_t unknown_extent = -1;

struct Type {
  Kind kind = Kind::real;
  Shape shape;

  [[nodiscard]] bool is_scalar() const { return shape.empty(); }
  /// Whether every extent is known.
  [[nodiscard]] bool is_sized() const;
  /// Whether the first extent is unknown, and no other.
  [[nodiscard]] bool has_rows() const;
  /// More than any limit, unless it is sized.
  [[nodiscard]] std::int64_t size() const;
  bool operator==(const Type&) const = default;
};

/// As a user would declare it: `real`, `int[3, 2]`; an unknown extent is `?`.
[[nodiscard]] std::string to_string(const Type& type);

/// What working out an expression involves, through any `let`s and calls.
struct Uses {
  static constexpr std::int64_t countless = 1'000'000'000;

  bool solution = false;  ///< a state or its slope, a model's `var` or `t`
  bool slope = false;     ///< an `x'`
  bool observed = false;  ///< a peak, a record, or values at given times
  bool derivative = false;
  bool partial = false;  ///< a partial derivative by a state
  bool noise = false;
  bool delay = false;
  bool draw = false;       ///< a random draw
  bool open_loop = false;  ///< a `while`, or a loop that `is_open`
  std::int64_t turns = 1;  ///< the most copies of any part that unrolling all its loops would make
  int depth = 0;           ///< the longest chain of operations

  void include(const Uses& other);
};

struct Expr;
struct Function;

/// What an int is known to lie within.
struct Extremes {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

struct Variable {
  enum class Role {
    named,     ///< a `const`, or a model's `let` or `output`: stands for `definition` wherever it is used
    bound,     ///< a function's parameter or `let`, or a loop's index
    deferred,  ///< a `let` among a model's equations: bound, but it fails only those who use it
    assigned,  ///< a `var`, or a state's derivative
    param,
    array,  ///< or a param whose first extent is a size
    size,   ///< a name in the shape of one of those
    state,  ///< or a model's `var`
    time,
    slope,  ///< `x'` in an expression
    noise,
    observed,  ///< a peak of its `definition`, that at given times or firings, or a count of firings
  };

  std::string name;
  Span span;
  Role role = Role::bound;
  Type type;
  const Expr* definition = nullptr;  ///< for a param its default, and for a state or a `let` its first value
  Extremes extremes;                 ///< of a loop's index
};

/// `x`, `r[2]` or `m[0, 1]`, from a row-major position.
[[nodiscard]] std::string element_name(const Variable& variable, std::int64_t element);

struct Constant {
  std::vector<Number> elements;
};
struct Reference {
  const Variable* variable;
};
/// Element by element. Each operand is a scalar or has the result's shape.
struct Apply {
  Operation operation;
  std::vector<const Expr*> operands;
  Maths function = {};
};
/// A scalar in every element.
struct Fill {
  const Expr* value;
};
/// Items of one shape, along a new first axis.
struct Stack {
  std::vector<const Expr*> items;
};
/// `length` elements of an axis from `start`; an index is one element whose axis is dropped.
struct Subscript {
  const Expr* start;
  std::int64_t length;
  bool is_slice;
  const Expr* end = nullptr;  ///< where the length is unknown; null for the end of the axis
};
/// One subscript for each axis of the array.
struct Index {
  const Expr* array;
  std::vector<Subscript> subscripts;
  bool is_trusted = false;  ///< the library vouches for it, so it raises no fault
};
/// The length of an axis whose extent is unknown.
struct Extent {
  const Expr* array;
  std::size_t axis;
};
/// `for index in first..end`
struct Iteration {
  const Variable* index;
  const Expr* first;
  const Expr* end;

  /// Whether something other than constants and the sizes of arrays decides its length.
  [[nodiscard]] bool is_open() const;
  /// They are finite if the ends follow from constants and the indices of loops whose extremes are.
  [[nodiscard]] Extremes extremes_of_index() const;
  /// `Uses::turns` of a loop whose body has `body_turns`.
  [[nodiscard]] std::int64_t turns(std::int64_t body_turns) const;
};
/// `[term for ...]`; the ends follow from constants and sizes.
struct Generate {
  Iteration iteration;
  const Expr* term;
};
/// Folds all the elements of an array with `add`, `multiply`, `min`, `max`, `logical_and` or `logical_or`.
struct Reduce {
  Operation operation;
  const Expr* array;
  const Expr* initial = nullptr;  ///< where the array may turn out to be empty
};
/// Folds the terms that pass the filter, element by element if they are arrays.
struct ReduceTerms {
  Operation operation;
  const Expr* initial;
  Iteration iteration;
  const Expr* filter;
  const Expr* term;
};
struct Call {
  const Function* function;
  std::vector<const Expr*> arguments;
  /// The function takes scalars in place of this many first arguments, and is applied element by element.
  std::size_t mapped = 0;
};
/// Element `k` is the call's value with `k` for its first argument. It is worked out once for a run's arrays
/// if it depends on nothing else, and otherwise wherever it is read.
struct Tabulate {
  const Expr* count;
  Call call;
};
/// The periodic B-spline coefficients of an array, with each axis carried on for `order` more.
struct Prefilter {
  const Expr* array;
  int order;
};
/// How many of a table's knots, the first and the last aside, are at most `x`.
struct Interval {
  const Expr* x;
  const Expr* knots;
  bool may_jump = false;  ///< otherwise what follows from it only bends at a knot
};
/// Gives `value`. Unless the condition holds the sample is invalid, or the run refused if all samples would
/// be.
struct Demand {
  const Expr* condition;
  /// The array that it is about. If it is null, or a scalar for a failed sample to show, no run is refused.
  const Expr* subject;
  std::string reason;
  const Expr* value;
};
/// Its shape is the value's, followed by the param's.
struct Derivative {
  const Expr* value;
  const Variable* param;
  bool is_partial = false;  ///< by a state as it is now, and not by its initial value
};

/// `value` as it was `lag` ago.
struct Delayed {
  const Expr* value;
  const Expr* lag;
  const Expr* before;  ///< may be null
  const Variable* time;
  // What `value` and `before` read.
  std::vector<const Variable*> states_and_vars;
  std::vector<const Variable*> lets;  ///< the deferred ones, each after those that it reads
};
/// One draw for each element.
struct Draw {
  enum class Form {
    fraction,       ///< uniform on [0, 1)
    normal,         ///< standard
    open_fraction,  ///< uniform on (0, 1), and an f64, so only for a function that `is_in_f64`
  };

  Form form;
  const Function* normal_quantile = nullptr;  ///< makes a `normal` of a point that is spread evenly
};
/// Makes `variable` stand for `value` in `body`, so that a value that is used twice is worked out once.
struct With {
  const Variable* variable;
  const Expr* value;
  const Expr* body;
};

struct Expr {
  using Node =
      std::variant<Constant, Reference, Apply, Fill, Stack, Index, Extent, Generate, Reduce, ReduceTerms,
                   Call, Tabulate, Prefilter, Interval, Demand, Derivative, Delayed, Draw, With>;

  Type type;
  Span span;
  Uses uses;
  Node node;

  [[nodiscard]] const Constant* constant() const { return std::get_if<Constant>(&node); }
  /// The value of a constant whole scalar.
  [[nodiscard]] std::optional<std::int64_t> constant_int() const;
};

/// The expressions directly inside it. A reference has none.
[[nodiscard]] std::vector<const Expr*> parts_of(const Expr& expr);

struct Stmt;
using Block = std::vector<Stmt>;

struct Declare {
  const Variable* variable;
  const Expr* value;
};
/// There is one subscript for each axis, or none to assign the whole.
struct Assign {
  const Variable* variable;
  std::vector<Subscript> subscripts;
  const Expr* value;
  Span span;
};
/// `0 = value`, for each element.
struct Constraint {
  const Expr* value;
};

struct If {
  const Expr* condition;
  Block then_block;
  Block else_block;
};
struct For {
  Iteration iteration;
  Block body;
  std::int64_t turns;  ///< as `Uses::turns`
};
struct While {
  const Expr* condition;
  Block body;
};
struct Jump {
  bool leaves_loop;
};
/// The value may be an int where the function gives a real.
struct Return {
  const Expr* value;
};

struct Stop {
  std::optional<Span> failure;  ///< of a `fail`
};

struct Stmt {
  std::variant<Declare, Assign, Constraint, If, For, While, Jump, Return, Stop> node;
};

struct Function {
  std::string name;
  /// Null where the argument is a constant that this instance has built in.
  std::vector<const Variable*> parameters;
  Block body;
  Type result;
  Uses uses;
  std::size_t inlined_size = 0;  ///< operations, with those of the functions that it calls
  bool is_library = false;
  bool is_smooth = false;  ///< its branches choose a way to work its value out, and are no switches
  bool is_in_f64 = false;  ///< where a `Call` maps it, whatever the precision of the run
};

struct State {
  const Variable* value;
  const Variable* derivative;
  std::vector<Span> equations;      ///< where each element gets its derivative, or else is declared
  std::vector<bool> is_algebraic;   ///< whether each has none, so that the constraints determine it
  const Variable* slope = nullptr;  ///< null unless an expression reads it
};

/// An output with a row for each of the first firings of a `when`.
struct Record {
  const Variable* output;
  const Variable* count;
  bool is_read = false;  ///< whether a later line reads `output`
};

/// How the firings of a `when` wait in the queue, from which one runs at a time.
struct Queueing {
  const Expr* delay = nullptr;     ///< null for none
  const Expr* priority = nullptr;  ///< likewise
  bool is_persistent = true;       ///< else a firing is dropped if the condition turns false
  /// Scalar reals, whose definitions are worked out as it fires.
  std::vector<const Variable*> captures;
};

/// The draws that break ties between priorities are of this name.
inline constexpr const char* tie_break_name = "when.priority";

/// A `when` with its condition, or an `at` with a `time` for each turn of its iteration.
struct Action {
  const Expr* condition = nullptr;
  Iteration iteration{};
  const Expr* time = nullptr;
  Block body;
  const Expr* guard = nullptr;   ///< a `when` fires only if this holds at the root
  std::optional<Record> record;  ///< in place of a body
  Span span;                     ///< of the condition or the times, as written
  bool fires_at_start = false;   ///< its condition counts as false before `t0`
  std::optional<Queueing> queueing;
};

/// An output that is taken at given times: a scalar or a vector.
struct Saved {
  const Variable* output;
  const Expr* times;
  bool is_read = false;  ///< by a later line
};

struct Peak {
  const Variable* height;
  const Variable* time;
};

enum class Calculus { ito, stratonovich };

/// Each number is null where the model leaves it out.
struct SolveKeys {
  const Expr* t0 = nullptr;
  const Expr* t1 = nullptr;
  const Expr* rtol = nullptr;
  const Expr* atol = nullptr;
  const Expr* dt = nullptr;
  const Expr* dt0 = nullptr;
  const Expr* dt_max = nullptr;
  const Expr* max_steps = nullptr;
  const Tableau* method = nullptr;
  Span method_span;
  bool names_method = false;  ///< else it is `auto`
  bool tests_stiffness = false;
  bool may_be_endless = false;  ///< `t1` may be infinite
  Calculus calculus = Calculus::ito;
  bool saves_after_actions = false;  ///< of the same instant
  /// Null where `dt` fixes the step.
  const Function* norm = nullptr;
  const Function* controller = nullptr;
  /// Whether `atol` follows the size of each element, unless a run gives one. The norm then takes an array.
  bool scales_atol = false;
};

struct ArrayInput {
  const Variable* variable;
  /// Each is a constant, or a reference to a size.
  std::vector<const Expr*> extents;
  bool is_param = false;  ///< then each sample has its own, and only the first extent is a size
};

/// A least-squares fit, which a run asks for and no source spells.
struct Fit {
  struct Unknown {
    const Variable* variable;
    std::int64_t position;
  };
  struct Match {
    const Variable* output;
    const Variable* data;
    const Variable* deviation;  ///< or null
  };

  std::vector<Unknown> unknowns;
  std::size_t own = 0;  ///< the unknowns after so many are shared by all the samples
  std::vector<Match> matches;
  bool has_several_starts = false;
};

/// What can be run: a model or a kernel.
struct Unit {
  std::string name;
  Span span;
  std::vector<const Variable*> params;
  std::vector<ArrayInput> arrays;
  std::vector<const Variable*> sizes;
  std::vector<const Variable*> outputs;
  std::vector<std::string> declared_names;
  std::set<const Variable*> differentiated;  ///< the params and states that some `diff` is by
  std::optional<Fit> fit;
  std::set<std::string> drawing_names;  ///< those that get draws in a kernel, or in a model's actions
};

struct Kernel : Unit {
  /// It declares the params and the outputs too, where they stand.
  Block body;
};

struct Model : Unit {
  const Variable* time = nullptr;
  std::vector<State> states;
  std::vector<const Variable*> vars;
  std::vector<const Variable*> states_and_vars;  ///< as declared
  std::vector<const Variable*> noises;
  std::vector<Span> constraints;  ///< of each element of each, in the order that `equations` gives them
  bool has_delays = false;
  std::vector<const Variable*> remembered;   ///< the states and vars that a `delayed` reads
  std::vector<const Variable*> partials_by;  ///< the states that a partial derivative is by
  std::vector<Action> actions;
  std::vector<Saved> saved;
  std::vector<Peak> peaks;
  /// Assigns each element of each derivative exactly once, and before any statement that reads its slope.
  Block equations;
  SolveKeys solve;

  [[nodiscard]] std::int64_t state_size() const;
  [[nodiscard]] std::int64_t noise_size() const;
  [[nodiscard]] bool reads_slopes() const;
};

struct Program {
  std::vector<std::variant<Model, Kernel>> units;

  // What the units point to.
  std::deque<Expr> expressions;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<Tableau> tableaux;
};

}  // namespace kernelc::dsl
