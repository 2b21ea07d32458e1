#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "dsl/operation.hpp"
#include "dsl/source.hpp"

/// A file as it was written. Text points into `Sources`.
namespace kernelc::dsl::ast {

struct Name {
  std::string_view text;
  Span span;
};

struct Expr;

struct Literal {
  std::string_view text;  ///< a number, `true` or `false`; in the library, also words in quotes
};
/// `x'`. `x[i]'` is kept as `x'[i]`.
struct Slope {
  Name state;
};
/// `spikes.count`
struct Count {
  Name record;
};
struct Operator {
  Operation operation;
  Name symbol;
  std::vector<const Expr*> operands;
  bool is_bracketed = false;  ///< a binary one that stands inside `( )` or `[ ]`
};
/// `a < b <= c`: each link's first operand is the second of the link before.
struct Comparisons {
  std::vector<Operator> links;
};
struct MatrixProduct {
  const Expr* left;
  const Expr* right;
};
struct Call {
  Name function;
  std::vector<const Expr*> arguments;
};
struct Index {
  const Expr* array;
  std::vector<const Expr*> subscripts;
};
/// In a subscript either end may be null.
struct Range {
  const Expr* first;
  const Expr* last;
  bool includes_last;
};
struct List {
  std::vector<const Expr*> items;
};
/// `for variable in range if filter`; the filter may be null.
struct Clause {
  Name variable;
  const Expr* range;
  const Expr* filter;
};
struct Generator {
  const Expr* term;
  std::vector<Clause> clauses;
  bool bracketed;  ///< an array, where otherwise it is a call's argument
};

struct Expr {
  Span span;
  std::variant<Literal, Name, Slope, Count, Operator, Comparisons, MatrixProduct, Call, Index, Range, List,
               Generator>
      node;
};

struct Stmt;
using Block = std::vector<Stmt>;

/// `name[shape]: type`
struct Binding {
  Name name;
  std::vector<const Expr*> shape;
  std::optional<Name> type;
};

/// `when condition if guard`; the guard may be null.
struct Trigger {
  const Expr* condition;
  const Expr* guard;
};

struct Declaration {
  Name keyword;  ///< `const`, `let`, `var`, `param`, `array`, `state`, `noise` or `output`
  Binding binding;
  const Expr* value;               ///< may be null
  const Expr* times = nullptr;     ///< an output's `at`
  std::optional<Trigger> trigger;  ///< an output's `when`
};
/// `x[i] = e`, or the equation `x[i]' = e`. `x += e` is kept as `x = x + e`.
struct Assignment {
  Name target;
  std::vector<const Expr*> subscripts;
  const Expr* value;
  bool is_equation;
};
/// `0 = value`
struct Constraint {
  const Expr* value;
};

/// `coefficient * species / volume`, where either may be null.
struct Participant {
  const Expr* coefficient;
  const Expr* species;
  const Expr* volume;
};
/// `reaction reactants -> products: rate`
struct Reaction {
  std::vector<Participant> reactants;
  std::vector<Participant> products;
  const Expr* rate;
};

struct If {
  const Expr* condition;
  Block then_block;
  Block else_block;
};
struct For {
  Name variable;
  const Expr* range;
  Block body;
};
struct While {
  const Expr* condition;
  Block body;
};
struct Jump {
  bool leaves_loop;  ///< `break`, or else `continue`
};
struct Return {
  const Expr* value;
};
/// `key = value`, in a tableau or a `solve`; the value is null after a syntax error.
struct Setting {
  Name key;
  const Expr* value;
};
struct Solve {
  std::vector<Setting> settings;
};
/// `when trigger from t0 after delay priority number not persistent with name = value`; each clause may be
/// left out.
struct When {
  Trigger trigger;
  bool fires_at_start = false;
  const Expr* delay = nullptr;
  const Expr* priority = nullptr;
  bool is_persistent = true;
  std::vector<Setting> captures;
  Block body;
};
/// `at times for variable in range`; the clause may be left out.
struct At {
  const Expr* times;
  std::optional<Clause> clause;
  Block body;
};
struct Stop {
  bool fails = false;
};
/// Stands for what did not parse, with the name that it set out to declare, so that one mistake is one error.
struct Broken {
  std::optional<Name> name;
};

struct Stmt {
  Span span;
  std::variant<Declaration, Assignment, Constraint, Reaction, If, For, While, Jump, Return, Solve, When, At,
               Stop, Broken>
      node;
};

struct Import {
  std::string_view path;
  Span span;
  std::optional<FileId> file;  ///< set by the loader
};
struct Function {
  Name name;
  std::vector<Binding> parameters;
  Block body;
};
struct Tableau {
  Name name;
  std::vector<Setting> settings;
};
struct Model {
  Name name;
  Block body;
};
struct Kernel {
  Name name;
  Block body;
};

using Item = std::variant<Import, Declaration, Function, Tableau, Model, Kernel, Broken>;

struct File {
  FileId id = 0;
  std::vector<Item> items;
  std::deque<Expr> expressions;  ///< owns what the items point to
};

}  // namespace kernelc::dsl::ast
