#include "compiler/print/printer.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "compiler/ir/timing.hpp"
#include "compiler/print/statement_loops.hpp"

namespace kernelc::print {

using namespace ir;

namespace {

/// `a, b` for `int a, const T& b`.
std::string names_in(std::string_view parameters) {
  const std::size_t comma = parameters.find(',');
  const std::string_view first = parameters.substr(0, comma);
  const std::string name(first.substr(first.rfind(' ') + 1));
  return comma == std::string_view::npos ? name : name + ", " + names_in(parameters.substr(comma + 1));
}

}  // namespace

std::string literal(Type type, Scalar value) {
  if (type == Type::boolean) return value.bits != 0 ? "true" : "false";
  if (type == Type::i64)
    return value.bits == std::numeric_limits<std::int64_t>::min() ? "least_int"
                                                                  : fmt::format("{}LL", value.bits);
  const double real = value.real();
  if (std::isnan(real)) return fmt::format("{}(not_a_number)", name_of(type));
  if (std::isinf(real)) return fmt::format("{}({}infinity)", name_of(type), real > 0 ? "" : "-");
  return type == Type::f32 ? fmt::format("{:#}f", static_cast<float>(real)) : fmt::format("{:#}", real);
}

std::string_view storage_name(DType type) {
  type = part_type(type);
  if (type == DType::f32 || type == DType::f64) return type == DType::f32 ? "f32" : "f64";
  return type == DType::i64 ? "i64" : "u8";
}

Printer::Printer(const SampleProgram& program, Device device)
    : function(program.function),
      description(program.description),
      phases(function),
      steps(function.control(phases.steps)),
      is_outlined(Outlining::is_needed(function, device)),
      device_(device),
      outlining_(function, phases, device) {}

void Printer::place_passed_values(const std::function<std::string(Value)>& place) {
  if (!is_outlined) return;
  for (const Value value : phases.kept) places[value] = "c." + field(value);
  for (std::size_t i = 0; i < function.nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    if (outlining_.is_passed_on(value) && !places.contains(value)) places[value] = place(value);
  }
}

void Printer::block(std::string_view opening, const Body& body, std::string_view closing) {
  line("{} {{", opening);
  ++depth_;
  body();
  --depth_;
  if (!closing.empty()) line("{}", closing);
}

// The number makes it unique, and keeps it clear of every keyword, macro and name of our own.
std::string Printer::name(Value value) const {
  std::string stem;
  for (const char c : function.labels[value].name) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_letter || (!stem.empty() && ((c >= '0' && c <= '9') || (c == '_' && stem.back() != '_'))))
      stem += c;
  }
  return fmt::format("{}{}{}", stem.empty() ? "v" : stem, stem.ends_with('_') ? "" : "_",
                     static_cast<std::uint32_t>(value));
}

std::string Printer::type_of(Value value) const { return std::string(name_of(function[value].type)); }

// Never `const`: Clang would try to evaluate each through all that it depends on, in exponential time.
std::string Printer::declaration(Value value) const {
  return places.contains(value) ? use(value) : type_of(value) + ' ' + name(value);
}

std::string Printer::use(Value value) const {
  if (const auto place = places.find(value); place != places.end()) return place->second;
  const std::optional<Scalar> known = function.constant(value);
  return known ? literal(function[value].type, *known) : name(value);
}

std::string Printer::use_for(Value value, Value /*user*/) const { return use(value); }

std::string Printer::operand(Value user, std::size_t position) const {
  return use_for(function[user][position], user);
}

std::string Printer::call(std::string_view callee, Value value) const {
  std::vector<std::string> arguments;
  for (const Value argument : function[value].operands()) arguments.push_back(use_for(argument, value));
  return fmt::format("{}({})", callee, fmt::join(arguments, ", "));
}

std::string Printer::array(std::int64_t input) const {
  return fmt::format("ARRAY({}, {})", storage_name(description.inputs[input].type), input);
}

std::string Printer::result_array(std::int64_t result) const {
  return fmt::format("({}*)launch.results[{}]", storage_name(description.results[result].type), result);
}

std::string Printer::result_size(const ResultInfo& result) const {
  if (description.is_ragged(result.shape)) return "0";
  if (result.shape.empty() || result.shape[0] >= 0) return std::to_string(stored_size(result));
  return fmt::format("launch.shared->sizes[{}] * {}", size_named_by(result.shape[0]),
                     stored_size(result) / result.shape[0]);
}

Values Printer::fields() const {
  Values all = phases.kept;
  all.insert(all.end(), steps.parameters.begin(), steps.parameters.end());
  return all;
}

std::string Printer::field(Value value) const {
  if (const auto element = fields_in_arrays.find(value); element != fields_in_arrays.end())
    return element->second;
  return value == steps.parameters[0] ? "live" : name(value);
}

std::vector<BufferId> Printer::arrays(bool carried) const {
  std::vector<BufferId> found;
  for (BufferId id = 0; id < std::ssize(function.buffers); ++id) {
    if (function.buffers[id].contents.empty() && phases.buffer_is_carried[id] == carried) found.push_back(id);
  }
  return found;
}

void Printer::print_table(std::string_view qualifiers, BufferId id, Type type) {
  std::vector<std::string> contents;
  for (const Scalar value : function.buffers[id].contents) contents.push_back(literal(type, value));
  if (!contents.empty())
    line("{} {} table{}[] = {{{}}};\n", qualifiers, name_of(type), id, fmt::join(contents, ", "));
}

void Printer::print_phases(std::string_view prefix, std::string_view parameters) {
  Region all_tasks;
  for (const Phases::Task& task : phases.tasks)
    std::ranges::copy(task.region.nodes, back_inserter(all_tasks.nodes));
  print_phase(prefix, "prepare", fmt::format("{}, int task", parameters), all_tasks, [&] {
    for (const Phases::Task& task : phases.tasks)
      block(fmt::format("if (task == {})", task.number), [&] { print(task.region); });
  });
  print_phase(prefix, "start", parameters, phases.start, [&] {
    print(phases.start);
    for (const Value value : phases.kept) {
      if (!is_outlined) line("c.{0} = {0};", name(value));
    }
    carry_on(steps.initial);
  });
  print_step(prefix, parameters);
  print_phase(prefix, "finish", parameters, phases.finish, [&] {
    recall_kept();
    recall(steps.results, steps.parameters);
    print(phases.repeated);
    print(phases.finish);
  });
}

void Printer::print_phase(std::string_view prefix, std::string_view phase, std::string_view parameters,
                          const Region& /*nodes*/, const Body& body) {
  print_function(prefix, phase, parameters, body);
}

void Printer::print_step(std::string_view prefix, std::string_view parameters) {
  print_function(prefix, "step", parameters, [&] { print_whole_step(); });
}

void Printer::print_function(std::string_view prefix, std::string_view function_name,
                             std::string_view parameters, const Body& body) {
  parameters_ = parameters;
  preceding_ = take_text();
  text_.clear();
  block(fmt::format("{} {}({})", prefix, function_name, parameters), body, "}\n");
  text_ = std::move(preceding_) + text_;
}

void Printer::print_outlined(const Body& body) {
  const std::string part = fmt::format("outlined{}", outlined_count_++);
  line("{}({});", part, names_in(parameters_));
  std::string caller = std::exchange(text_, {});
  const std::size_t depth = std::exchange(depth_, 0);
  print_apart(fmt::format("void {}({})", part, parameters_), body);
  preceding_ += std::exchange(text_, std::move(caller));
  depth_ = depth;
}

void Printer::print_whole_step() {
  recall_kept();
  recall(steps.parameters, steps.parameters);
  print(phases.repeated);
  print(steps.body);
  carry_on(steps.body.yields);
}

void Printer::recall(const Values& values, const Values& fields) {
  for (std::size_t i = 0; i < values.size(); ++i)
    line("{} = c.{};", declaration(values[i]), field(fields[i]));
}

// Outlined functions use them where they lie.
void Printer::recall_kept() {
  if (!is_outlined) recall(phases.kept, phases.kept);
}

void Printer::carry_on(const Values& values) {
  for (std::size_t i = 0; i < values.size(); ++i)
    line("c.{} = {};", field(steps.parameters[i]), use_for(values[i], steps.parameters[i]));
}

void Printer::assign(const Values& targets, const Values& values) {
  for (std::size_t i = 0; i < targets.size(); ++i)
    line("{} = {};", use(targets[i]), use_for(values[i], targets[i]));
}

void Printer::print(const Region& region) {
  const auto print_nodes = [&](const Region& part) {
    for (const Value value : part.nodes) print_node(value);
  };
  const std::vector<Region> parts = outlining_.of(region);
  if (parts.empty()) print_nodes(region);
  for (const Region& part : parts) {
    print_outlined([&] {
      if (!outlining_.is_listed(part.nodes[0])) return print_nodes(part);
      print_each(part.nodes.size(), [&](std::size_t i) { print_node(part.nodes[i]); });
    });
  }
}

void Printer::print_each(std::size_t count, const std::function<void(std::size_t)>& statement) {
  constexpr std::size_t most_together = 200;
  const std::size_t operations_before = operations_;
  std::string earlier = std::exchange(text_, {});
  std::vector<std::string> statements;
  for (std::size_t i = 0; i < count; ++i) {
    statement(i);
    statements.push_back(std::exchange(text_, {}));
  }
  text_ = std::move(earlier);
  operations_ = operations_before;
  if (is_outlined && device_ == Device::cpu) statements = with_loops(statements);

  for (std::size_t first = 0; first < statements.size(); first += most_together) {
    const auto some = [&] {
      for (std::size_t i = first; i < std::min(statements.size(), first + most_together); ++i, ++operations_)
        text_ += statements[i];
    };
    if (is_outlined && statements.size() > most_together) {
      print_outlined(some);
    } else {
      some();
    }
  }
}

void Printer::print_node(Value value) {
  ++operations_;
  if (is_control(function[value].op)) {
    print_control(value);
  } else if (function[value].type == Type::none) {
    line("{};", expression(value));
  } else {
    line("{} = {};", declaration(value), expression(value));
  }
}

// A loop's results hold what it carries, and each iteration copies them, so that yields may swap parameters.
void Printer::print_control(Value value) {
  const Node& node = function[value];
  const Control& control = function.control(value);
  const auto run = [&](const Region& region) {
    print(region);
    assign(control.results, region.yields);
  };
  for (const Value result : control.results) {
    if (!places.contains(result)) line("{};", declaration(result));
  }
  if (node.op == Op::branch) {
    const std::string_view hint = is_rare(function, value) ? " RARELY" : "";
    block(fmt::format("if ({}){}", use(node[0]), hint), [&] { run(control.body); }, "");
    return block("} else", [&] { run(control.otherwise); });
  }
  assign(control.results, control.initial);
  print_loop_hint();
  block(fmt::format("for ({0} = {1}; {2} && {3} < {4}; ++{3})", declaration(control.index), use(node[0]),
                    use(control.results[0]), use(control.index), use(node[1])),
        [&] {
          for (std::size_t i = 0; i < control.results.size(); ++i)
            line("{} = {};", declaration(control.parameters[i]), use(control.results[i]));
          run(control.body);
        });
}

std::string Printer::expression(Value value) {
  const Node& node = function[value];
  const auto x = [&](std::size_t position) { return operand(value, position); };
  const auto infix = [&](std::string_view symbol) { return fmt::format("{} {} {}", x(0), symbol, x(1)); };
  switch (node.op) {
    case Op::seed: return "launch.seed";
    case Op::given: return fmt::format("launch.inputs[{}].data != nullptr", node.immediate);
    case Op::is_shared: return fmt::format("launch.inputs[{}].stride == 0", node.immediate);
    case Op::is_kept: return fmt::format("launch.results[{}] != nullptr", node.immediate);
    case Op::task: return fmt::format("task == {}", node.immediate);
    case Op::extent: return fmt::format("launch.shared->sizes[{}]", node.immediate);
    case Op::prepared: return fmt::format("SHARED_WORD({})", node.immediate);
    case Op::publish: return fmt::format("SHARED_WORD({}) = any_one({})", node.immediate, use(node[0]));
    case Op::fill:
    case Op::accumulate:
      return fmt::format("{}[any_one({})] {} any_one({})", array(node.immediate), use(node[0]),
                         node.op == Op::fill ? "=" : "+=", use(node[1]));
    case Op::copysign: return call("COPYSIGN", value);
    case Op::table: return fmt::format("table{}[{}]", node.immediate, use(node[0]));
    case Op::random: return call(fmt::format("philox<{}>", node.immediate), value);
    case Op::negate: return "-" + x(0);
    case Op::add: return infix("+");
    case Op::subtract: return infix("-");
    case Op::multiply: return infix("*");
    case Op::divide: return is_real(node.type) ? infix("/") : call("quotient", value);
    case Op::fma: return call("FMA", value);
    case Op::abs: return call("ABS", value);
    case Op::sqrt: return call("SQRT", value);
    case Op::rsqrt_guess: return call("guess_rsqrt", value);
    case Op::floor: return call("round_down", value);
    case Op::ceil: return call("round_up", value);
    case Op::round: return call("round_even", value);
    case Op::less: return infix("<");
    case Op::less_equal: return infix("<=");
    case Op::equal: return infix("==");
    case Op::not_equal: return infix("!=");
    case Op::logical_not: return "!" + x(0);
    case Op::bit_and: return infix("&");
    case Op::bit_or: return infix("|");
    case Op::bit_xor: return infix("^");
    case Op::shift_left: return infix("<<");
    case Op::shift_right: return call("shift_right", value);
    case Op::select: return fmt::format("{} ? {} : {}", use(node[0]), x(1), x(2));
    case Op::convert: return fmt::format("AS({}, {})", type_of(value), x(0));
    case Op::bitcast: return fmt::format("BITS({}, {})", type_of(value), x(0));
    case Op::rarely:
    case Op::lane_max:
    case Op::stale:
    case Op::any: return x(0);
    default:
      throw std::logic_error(fmt::format("`{}` cannot be printed for this target", info(node.op).name));
  }
}

}  // namespace kernelc::print
