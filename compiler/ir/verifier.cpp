#include "compiler/ir/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "dsl/operation.hpp"

namespace kernelc::ir {
namespace {

struct Violation {
  std::string what;
};

/// The types that a node needs, and whether its own type is one that it can have.
struct Signature {
  std::vector<Type> operands;
  bool type_fits;
};

bool is_number(Type type) { return is_real(type) || type == Type::i64; }
bool is_scalar(Type type) { return is_number(type) || type == Type::boolean; }

/// Nothing for an operation that stands in no region.
std::optional<Signature> signature_of(const Function& function, const Node& node) {
  using enum Type;
  const Type own = node.type;
  const auto given = [&](std::size_t operand) {
    return node[operand] == Value::none ? none : function[node[operand]].type;
  };
  const auto with = [](std::vector<Type> operands, bool type_fits) {
    return Signature{std::move(operands), type_fits};
  };
  switch (node.op) {
    case Op::sample_index:
    case Op::seed:
    case Op::extent:
    case Op::prepared: return with({}, own == i64);
    case Op::given:
    case Op::is_shared:
    case Op::is_kept:
    case Op::task: return with({}, own == boolean);
    case Op::publish: return with({i64}, own == none);
    case Op::element: return with({i64, i64, i64}, is_scalar(own));
    case Op::note:
    case Op::accumulate:
    case Op::fill: return with({i64, given(1)}, own == none);
    case Op::interval: return with({given(0), i64}, own == i64 && is_real(given(0)));
    case Op::recall:
    case Op::input: return with({i64}, is_scalar(own));
    case Op::output: return with({i64, given(1), boolean}, own == none);
    case Op::table:
    case Op::load: return with({i64}, own == function.buffers[node.immediate].type);
    case Op::store: return with({i64, function.buffers[node.immediate].type, boolean}, own == none);
    case Op::epoch: return with({given(0)}, own == i64 && is_real(given(0)));
    case Op::segment: return with({given(0), i64}, own == i64 && is_real(given(0)));
    case Op::past: return with({own, i64, i64}, is_real(own));
    case Op::random: return with({i64, i64, i64}, own == i64);
    case Op::negate: return with({own}, is_number(own));
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide: return with({own, own}, is_number(own));
    case Op::fma:
    case Op::multiply_add: return with({own, own, own}, is_real(own));
    case Op::abs:
    case Op::sqrt:
    case Op::rsqrt:
    case Op::rsqrt_guess:
    case Op::floor:
    case Op::ceil:
    case Op::round:
    case Op::paired_sin:
    case Op::estimate:
    case Op::isolate:
    case Op::hold: return with({own}, is_real(own));
    case Op::derivative:
      return with(node[1] == Value::none ? std::vector{own} : std::vector{own, Type::i64}, is_real(own));
    case Op::rare_divide:
    case Op::copysign:
    case Op::min:
    case Op::max:
    case Op::paired_cos:
    case Op::rough_pow:
    case Op::rare_pow:
    case Op::slope_from:
    case Op::vary: return with({own, own}, is_real(own));
    case Op::wrt: return with({own, i64}, is_real(own));
    case Op::objective: return with({given(0), given(0)}, own == none && is_real(given(0)));
    case Op::lane_max:
    case Op::stale: return with({i64}, own == i64);
    case Op::maths:
      return with(std::vector(arity(static_cast<dsl::Maths>(node.immediate)), own), is_real(own));
    case Op::less:
    case Op::less_equal:
    case Op::equal:
    case Op::not_equal: return with({given(0), given(0)}, own == boolean);
    case Op::logical_not:
    case Op::rarely:
    case Op::waits:
    case Op::any: return with({boolean}, own == boolean);
    case Op::lane_index: return with({i64, i64}, own == i64);
    case Op::first_lane: return with({boolean}, own == i64);
    case Op::extract: return with({own, i64}, is_scalar(own));
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return with({own, own}, own == boolean || own == i64);
    case Op::shift_left:
    case Op::shift_right: return with({i64, i64}, own == i64);
    case Op::select: return with({boolean, own, own}, is_scalar(own));
    case Op::convert: return with({given(0)}, is_number(own) && is_number(given(0)));
    case Op::bitcast: return with({own == f64 ? i64 : f64}, own == f64 || own == i64);
    case Op::discontinuity: return with({own, given(1)}, is_real(given(1)));
    case Op::outcome: return with({own}, is_scalar(own));
    case Op::event_function: return with({given(0), given(1), boolean}, is_real(given(1)));
    case Op::demand:
    case Op::branch: return with({boolean}, own == none);
    case Op::loop: return with({i64, i64}, own == none);
    case Op::steps: return with({}, own == none);
    case Op::constant:
    case Op::pair:
    case Op::parameter:
    case Op::result: break;
  }
  return std::nullopt;
}

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function), states_(function.map(State::undefined)) {}

  void run() {
    check_region(function_.body, {}, Value::none);
    if (steps_ != 1) throw Violation{fmt::format("the body has {} `steps` loops", steps_)};
  }

 private:
  enum class State : std::uint8_t { undefined, in_scope, out_of_scope };

  void require(bool holds, Value value, std::string_view what) const {
    if (holds) return;
    if (!exists(value)) throw Violation{std::string(what)};
    throw Violation{
        fmt::format("%{} ({}): {}", static_cast<std::uint32_t>(value), info(function_[value].op).name, what)};
  }

  [[nodiscard]] bool exists(Value value) const {
    return static_cast<std::size_t>(value) < function_.nodes.size();
  }

  void define(Value value) {
    require(exists(value), value, "a value that is not in the function is defined");
    require(states_[value] == State::undefined, value, "it is defined twice");
    states_[value] = State::in_scope;
    scope_.push_back(value);
  }

  void read(Value value, Value user) const {
    require(exists(value), user, "it reads a value that is not in the function");
    if (function_.constant(value) || states_[value] == State::in_scope) return;
    require(
        false, user,
        fmt::format("it reads %{} {}", static_cast<std::uint32_t>(value),
                    states_[value] == State::undefined ? "before that is defined" : "outside its region"));
  }

  void require_alike(const Values& values, const Values& results, Value control,
                     std::string_view what) const {
    const auto type = [&](Value value) { return exists(value) ? function_[value].type : Type::none; };
    require(std::ranges::equal(values, results, {}, type, type), control,
            fmt::format("its {} differ from its results in number or type", what));
  }

  void check_region(const Region& region, const Values& parameters, Value control) {
    const std::size_t outer = scope_.size();
    for (const Value parameter : parameters) define(parameter);
    for (const Value value : region.nodes) check_node(value, control);
    for (const Value value : region.yields) read(value, control);
    for (; scope_.size() > outer; scope_.pop_back()) states_[scope_.back()] = State::out_of_scope;
  }

  void check_node(Value value, Value around) {
    require(exists(value), around, "it holds a node that is not in the function");
    const Node& node = function_[value];
    for (const Value operand : node.operands()) read(operand, value);
    if (node.op == Op::table || node.op == Op::load || node.op == Op::store) check_buffer(value);
    const std::optional<Signature> signature = signature_of(function_, node);
    require(signature.has_value(), value, "it may not stand in a region");
    require(std::ranges::equal(node.operands(), signature->operands, {},
                               [&](Value operand) { return function_[operand].type; }),
            value, "its operands are wrong in number or type");
    require(signature->type_fits, value, "it has the wrong type");
    if (node.op == Op::steps) {
      require(around == Value::none, value, "it stands inside another control");
      ++steps_;
    }
    if (is_control(node.op)) check_control(value);
    define(value);
  }

  void check_buffer(Value access) const {
    const Node& node = function_[access];
    require(node.immediate >= 0 && node.immediate < std::ssize(function_.buffers), access,
            "its buffer does not exist");
    require(function_.buffers[node.immediate].contents.empty() == (node.op != Op::table), access,
            "only `table` reads a buffer of constants, and it reads no other");
  }

  void check_control(Value value) {
    const Node& node = function_[value];
    require(node.immediate >= 0 && node.immediate < std::ssize(function_.controls), value,
            "it has no regions");
    const Control& control = function_.control(value);
    if (node.op == Op::branch) {
      check_region(control.body, {}, value);
      check_region(control.otherwise, {}, value);
      require_alike(control.otherwise.yields, control.results, value, "yields");
    } else {
      for (const Value initial : control.initial) read(initial, value);
      require_alike(control.initial, control.results, value, "initial values");
      require_alike(control.parameters, control.results, value, "parameters");
      require(!control.initial.empty() && function_[control.initial[0]].type == Type::boolean, value,
              "the first value that it carries is no bool");
      require((control.index != Value::none) == (node.op == Op::loop), value, "only a `loop` has an index");
      Values parameters = control.parameters;
      if (node.op == Op::loop) parameters.push_back(control.index);
      check_region(control.body, parameters, value);
    }
    require_alike(control.body.yields, control.results, value, "yields");
    for (const Value result : control.results) define(result);
  }

  const Function& function_;
  ValueMap<State> states_;
  Values scope_;
  int steps_ = 0;
};

}  // namespace

std::optional<std::string> find_violation(const Function& function) {
  try {
    Verifier(function).run();
    return std::nullopt;
  } catch (Violation& violation) {
    return std::move(violation.what);
  }
}

}  // namespace kernelc::ir
