#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "dsl/check.hpp"
#include "dsl/check/expr_factory.hpp"
#include "dsl/check/namespace.hpp"
#include "dsl/diagnostics.hpp"
#include "dsl/loader.hpp"
#include "dsl/order_conditions.hpp"

namespace kernelc::dsl {

/// Gives a variable another value until the end of a C++ scope.
template <class T>
class [[nodiscard]] Override {
 public:
  Override(T& place, T value) : place_(place), saved_(std::exchange(place, std::move(value))) {}
  ~Override() { place_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& place_;
  T saved_;
};

/// Turns syntax into a checked program; each file of this folder holds one group of its methods.
///
/// A null `Expr` stands for a value whose error is already reported. Whatever receives one gives null in
/// turn and says nothing, so that one mistake makes one message.
class Checker {
 public:
  Checker(Program& program, const Sources& sources, Diagnostics& diagnostics, AutoMethod auto_method)
      : program_(program),
        make_(program),
        sources_(sources),
        diagnostics_(diagnostics),
        auto_method_(auto_method) {}

  void check_file(const ast::File& file);
  /// The call in the user's own code that checking is inside, or was when it threw.
  [[nodiscard]] std::optional<Span> users_call() const;

 private:
  using Exprs = std::vector<const Expr*>;
  using Settings = std::map<std::string_view, const ast::Setting*>;

  struct Local {
    Span span;
    const Expr* value;
  };

  /// The function instance, model or kernel being checked.
  struct Context {
    Horizon horizon;
    std::vector<std::unordered_map<std::string_view, Local>> scopes;
    const ast::Block* body = nullptr;
    Unit* unit = nullptr;  ///< the model or the kernel
    Model* model = nullptr;
    Kernel* kernel = nullptr;
    Function* function = nullptr;
    bool has_result = false;
    bool failed = false;
    bool may_draw = false;
    bool in_output = false;
    bool in_action = false;
    bool may_read_outputs = false;  ///< those that only the end of a model's run knows
    std::int64_t turns = 1;         ///< as `Uses::turns`, for the statements so far
    bool* loop_jumps = nullptr;     ///< set by a `break` or `continue`; null outside loops

    [[nodiscard]] bool among_equations() const { return model != nullptr && !in_action; }
  };

  /// Names declared while this lives are forgotten after.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Checker& checker) : checker_(checker) { checker_.context_.scopes.emplace_back(); }
    ~Scope() { checker_.context_.scopes.pop_back(); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Checker& checker_;
  };

  struct FunctionItem {
    const ast::Function* syntax;  ///< null if it has an error whatever it is called with
    Horizon horizon;
  };
  struct TableauItem {
    const ast::Tableau* syntax;
    Horizon horizon;
    std::optional<const Tableau*> proved;
  };
  struct CallSite {
    Span span;
    std::string signature;
  };
  struct Bounds {
    const Expr* first;
    const Expr* end;
  };
  /// One element of one state, as the target of an equation.
  struct Claim {
    std::size_t state;
    std::int64_t element;
    Span span;
  };
  struct Claims {
    std::vector<Claim> all;
    bool complete = true;  ///< no error hides any
    bool checks_values = true;
  };

  // items.cpp
  void check_item(const ast::Import& import);
  void check_item(const ast::Declaration& constant);
  void check_item(const ast::Function& function);
  void check_item(const ast::Tableau& tableau);
  void check_item(const ast::Broken& broken);
  Settings gather(const std::vector<ast::Setting>& settings, const std::vector<std::string>& keys);

  // names.cpp
  std::nullptr_t error(Span span, std::string code, std::string message, std::string hint,
                       std::optional<Note> note = {});
  void warn(Span span, std::string code, std::string message, std::string hint);
  std::nullptr_t duplicate(ast::Name name, Span earlier);
  void declare(ast::Name name, const Expr* value);
  [[nodiscard]] const Local* find_local(std::string_view name) const;
  const Expr* check_node(const ast::Name& name, Span span);
  /// Whether an earlier error may be why it is not declared.
  [[nodiscard]] bool is_accounted_for(ast::Name unknown_name) const;
  std::nullptr_t unknown_value(ast::Name name);
  std::nullptr_t unknown(ast::Name name, std::string_view what, const std::vector<std::string>& known,
                         std::string hint);
  [[nodiscard]] std::optional<Span> declared_later(std::string_view name) const;
  template <class Item>
  Item* find_item(Namespace<Item>& items, ast::Name name);
  template <class Item>
  void declare_item(Namespace<Item>& items, ast::Name name, Item item);

  // expressions.cpp
  const Expr* check(const ast::Expr* syntax);
  const Expr* check_lazy(const ast::Expr* syntax);
  const Expr* check_eagerly(const ast::Expr* syntax);
  const Expr* check_condition(const ast::Expr* syntax);
  const Expr* check_int(const ast::Expr* syntax, std::string_view what);
  std::optional<std::int64_t> require_constant(const Expr* value, Span span, std::string_view what);
  const Expr* convert(const Expr* value, const Type& type, Span span, std::string_view target);
  const Expr* sized(const Expr* value, Span span, std::string_view what);
  const Expr* check_node(const ast::Literal& literal, Span span);
  const Expr* check_node(const ast::Operator& node, Span span);
  const Expr* check_node(const ast::Comparisons& chain, Span span);
  const Expr* compare_from(const Expr* left, std::span<const ast::Operator> links, Span span);
  const Expr* operate(Operation operation, ast::Name symbol, Span span, Exprs operands, Maths function = {});
  void warn_of_spread_draw(ast::Name symbol, const Exprs& operands);
  bool shapes_agree(ast::Name symbol, const Exprs& operands);

  // arrays.cpp
  const Expr* check_node(const ast::List& list, Span span);
  const Expr* check_node(const ast::Index& index, Span span);
  const Expr* check_node(const ast::Range& range, Span span);
  const Expr* check_node(const ast::MatrixProduct& product, Span span);
  const Expr* stack(Span span, Exprs items);
  std::optional<std::vector<Subscript>> check_subscripts(const Type& type,
                                                         const std::vector<const ast::Expr*>& syntax);
  std::optional<Subscript> check_slice(const ast::Range& range, Span span, std::int64_t extent,
                                       bool is_sized);

  // complex.cpp
  const Expr* call_on_parts(const ast::Call& call, Span span);
  const Expr* operate_on_complex(Operation operation, ast::Name symbol, Span span, Exprs operands,
                                 Maths function);
  const Expr* fold_complex(Operation operation, Span span, const Exprs& operands);

  // tables.cpp
  const Expr* call_interpolation(const ast::Call& call, Span span);
  const Expr* call_spline(const ast::Call& call, Span span);
  const Expr* call_table_primitive(const ast::Call& call, Span span);
  const Expr* check_table(const ast::Expr* syntax, std::size_t largest_rank, Kind widest,
                          std::string_view what);

  // iteration.cpp
  const Expr* check_node(const ast::Generator& generator, Span span);
  const Expr* reduce_terms(Operation operation, ast::Name function, const ast::Generator& generator,
                           std::size_t clause, Span span);
  const Expr* reducible(Operation operation, ast::Name function, const Expr* value);
  std::optional<Bounds> check_bounds(const ast::Expr* range);
  void iterate(ast::Name variable, const std::optional<Bounds>& bounds, bool must_unroll,
               const std::function<bool(Iteration)>& rolled, const std::function<void()>& turn);

  // calls.cpp
  const Expr* check_node(const ast::Call& call, Span span);
  const Expr* call_library(std::string_view name, Span span, Exprs arguments, std::size_t mapped = 0);
  const Function* instantiate(const FunctionItem& item, const Exprs& arguments, Span span);
  const Function* check_instance(const FunctionItem& item, const Exprs& arguments);
  bool count_matches(ast::Name function, std::size_t given, std::size_t wanted);
  Exprs check_all(const std::vector<const ast::Expr*>& syntax);

  // builtins.cpp
  const Expr* call_builtin(const ast::Call& call, Span span);
  const Expr* call_reduction(Operation operation, const ast::Call& call, Span span);
  const Expr* call_draw(const ast::Call& call, Span span);
  const Expr* call_measure(const ast::Call& call, Span span);
  const Expr* call_primitive(const ast::Call& call, Span span);
  std::nullptr_t unknown_function(ast::Name name);

  // statements.cpp
  Block check_block(const ast::Block& block);
  void check_statement(const ast::Stmt& statement, Block& out);
  void check_node(const ast::Declaration& declaration, Span span, Block& out);
  void check_node(const ast::Assignment& assignment, Span span, Block& out);
  void check_node(const ast::If& branch, Span span, Block& out);
  void check_node(const ast::For& loop, Span span, Block& out);
  void check_node(const ast::While& loop, Span span, Block& out);
  void check_node(const ast::Jump& jump, Span span, Block& out);
  void check_node(const ast::Return& result, Span span, Block& out);
  void check_node(const ast::Solve& solve, Span span, Block& out);
  void check_node(const ast::Broken& broken, Span span, Block& out);
  const Variable* assignment_target(const ast::Assignment& assignment);
  std::optional<Type> declared_type(const ast::Binding& binding, Type fallback);
  const Expr* declared_value(const ast::Declaration& declaration);
  const Expr* name_value(ast::Name name, const Expr* value);
  const Expr* noted(const Expr* value);

  // inputs.cpp
  const Variable* check_param(const ast::Declaration& declaration);
  void check_array(const ast::Declaration& declaration);
  const Expr* check_array_extent(const ast::Expr* syntax);
  bool claim_name(ast::Name name);

  // kernels.cpp
  void check_item(const ast::Kernel& syntax);
  void check_kernel_declaration(const ast::Declaration& declaration, Span span);
  const Expr* note_draws(std::string_view name, const Expr* value);

  // outputs.cpp
  const Expr* call_derivative(const ast::Call& call, Span span);
  const Expr* call_peak(const ast::Call& call, Span span);
  void check_saved(const ast::Declaration& declaration);

  // actions.cpp
  void check_node(const ast::When& when, Span span, Block& out);
  void check_node(const ast::At& at, Span span, Block& out);
  void check_node(const ast::Stop& stop, Span span, Block& out);
  bool may_add_action(Span keyword);
  void add_action(Action action, const ast::Block& body);
  const Expr* check_times(const ast::Expr* syntax);

  // models.cpp
  void check_item(const ast::Model& syntax);
  void check_model_declaration(const ast::Declaration& declaration);
  void check_state(const ast::Declaration& declaration);

  // solve_keys.cpp
  Settings check_solve(const ast::Solve& solve, Span span);
  void check_step_control(const Settings& settings, Span span);
  const Expr* check_key(const Settings& settings, std::string_view key, Kind kind);
  std::optional<ast::Name> chosen_name(const Settings& settings, std::string_view key, ast::Name fallback);
  const Function* check_callback(const Settings& settings, std::string_view key, ast::Name fallback,
                                 const Exprs& arguments, std::string_view parameters);

  // equations.cpp
  void claim_elements(const ast::Stmt& statement, Claims& claims);
  void claim_elements(const ast::Block& block, Claims& claims);
  void claim_target(const ast::Assignment& equation, Span span, Claims& claims);
  void claim_arms(const ast::If& branch, Span span, Claims& claims);
  void check_one_equation_each(const Claims& claims);

  // tableaux.cpp
  const Tableau* proved_tableau(TableauItem& item);
  const Tableau* check_tableau(const ast::Tableau& syntax);
  std::optional<Coefficients> check_row(const ast::Expr* syntax, std::string_view what,
                                        std::optional<std::size_t> length);
  std::optional<Weights> check_weights(const Settings& settings, std::string_view b_key,
                                       std::string_view order_key, std::optional<std::size_t> stages);
  void check_stage_rows(const ast::Expr* syntax, Tableau& tableau);
  void check_nodes(const ast::Expr* syntax, const Tableau& tableau);
  void check_rosenbrock(const Settings& settings, Tableau& tableau);
  void check_estimates(const Settings& settings, Tableau& tableau);
  int check_order(const ast::Expr* syntax);
  void report_proof(const Tableau& tableau, const OrderProof& proof, int order, const ast::Setting& setting);
  void prove(const Tableau& tableau, const Weights& weights, const ast::Setting& setting) {
    report_proof(tableau, prove_order(tableau, weights), weights.order, setting);
  }

  // dense_output.cpp
  void check_dense_output(const Settings& settings, Tableau& tableau);
  void prove_dense_output(const Tableau& tableau, const ast::Setting& setting);

  Program& program_;
  ExprFactory make_;
  const Sources& sources_;
  Diagnostics& diagnostics_;
  AutoMethod auto_method_;

  const ast::File* file_ = nullptr;
  std::map<FileId, std::set<FileId>> visible_files_;
  Horizon library_horizon_;
  Namespace<const Expr*> constants_;
  Namespace<FunctionItem> functions_;
  Namespace<TableauItem> tableaux_;
  Namespace<bool> units_;
  /// Names that items with syntax errors set out to declare.
  std::set<std::string_view> broken_names_;
  /// Files that may lack any name, since one of their imports failed.
  std::set<FileId> incomplete_files_;
  std::map<std::pair<const ast::Function*, std::string>, const Function*> instances_;

  Context context_;
  std::vector<CallSite> calls_;
  std::unordered_map<const Variable*, std::size_t> state_positions_;
  /// The model's peaks, by the text of what they are of.
  std::map<std::string_view, Peak> peaks_;
  int next_order_ = 0;
  int depth_ = 0;
  /// Inside code that may never run, where a bad constant index is no error yet.
  bool lazy_ = false;
  /// Loops of up to this many turns are unrolled, so that their results fold to constants.
  std::int64_t eager_turns_ = 0;
  /// Counts the places that wanted a constant and got none; unrolling a loop may cure them.
  int constants_missed_ = 0;
  std::size_t unknown_names_ = 0;
  /// Counts the tables picked from an `array` by a variable; only those picked by a constant can be fitted.
  int tables_picked_ = 0;
};

template <class Item>
Item* Checker::find_item(Namespace<Item>& items, ast::Name name) {
  const auto entries = items.visible(name.text, context_.horizon);
  if (entries.empty()) return nullptr;
  if (entries.size() > 1) {
    if (const Span other = entries[entries.size() - 2]->span; !sources_[other.file].is_library) {
      error(name.span, "duplicate-name",
            fmt::format("`{}` could be the one at {} or the one at {}", name.text, sources_.place(other),
                        sources_.place(entries.back()->span)),
            "rename one of them");
    }
  }
  return &entries.back()->item;
}

template <class Item>
void Checker::declare_item(Namespace<Item>& items, ast::Name name, Item item) {
  const auto earlier = items.visible(name.text, context_.horizon);
  if (!earlier.empty() && !sources_[earlier.back()->span.file].is_library) {
    duplicate(name, earlier.back()->span);
    return;
  }
  items.declare(name, context_.horizon, std::move(item));
}

}  // namespace kernelc::dsl
