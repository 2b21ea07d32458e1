#include "compiler/host/source_printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "compiler/ir/phases.hpp"
#include "compiler/ir/uniformity.hpp"

namespace kernelc::host {
namespace {

using namespace ir;

std::string literal(Type type, Scalar value) {
  if (type == Type::boolean) return value.bits != 0 ? "true" : "false";
  if (type == Type::i64)
    return value.bits == std::numeric_limits<std::int64_t>::min() ? "least_int"
                                                                  : fmt::format("{}LL", value.bits);
  const double real = value.real();
  if (std::isnan(real)) return "not_a_number";
  if (std::isinf(real)) return real > 0 ? "infinity" : "-infinity";
  return type == Type::f32 ? fmt::format("{:#}f", static_cast<float>(real)) : fmt::format("{:#}", real);
}

std::string type_name(Type type, bool is_varying) {
  if (type == Type::boolean) return is_varying ? "mask" : "bool";
  return fmt::format("{}{}", is_varying ? "v" : "", name_of(type));
}

std::string_view storage_name(DType type) {
  if (type == DType::f32 || type == DType::f64) return type == DType::f32 ? "f32" : "f64";
  return type == DType::i64 ? "i64" : "u8";
}

class Printer {
 public:
  explicit Printer(const SampleProgram& program)
      : function_(program.function),
        description_(program.description),
        phases_(function_),
        loop_(function_.control(phases_.steps)),
        varying_(find_varying(function_, Dataflow(function_))) {}

  PrintedProgram run() {
    print_storage();
    print_phase("start", [&] {
      print(phases_.start);
      for (const Value value : phases_.kept) line("c.{0} = {0};", name(value));
      carry_on(loop_.initial);
    });
    print_phase("step", [&] {
      recall(phases_.kept, phases_.kept);
      recall(loop_.parameters, loop_.parameters);
      print(loop_.body);
      carry_on(loop_.body.yields);
    });
    print_phase("finish", [&] {
      recall(phases_.kept, phases_.kept);
      recall(loop_.results, loop_.parameters);
      print(phases_.finish);
    });
    return std::move(printed_);
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    printed_.source.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(printed_.source), format, std::forward<Arguments>(arguments)...);
    printed_.source += '\n';
  }

  void block(const std::string& opening, const std::function<void()>& body, std::string_view closing = "}") {
    line("{} {{", opening);
    ++depth_;
    body();
    --depth_;
    if (!closing.empty()) line("{}", closing);
  }

  // The number makes it unique, and keeps it clear of every keyword, macro and name of our own.
  [[nodiscard]] std::string name(Value value) const {
    std::string stem;
    for (const char c : function_.labels[value].name) {
      const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
      if (is_letter || (!stem.empty() && ((c >= '0' && c <= '9') || (c == '_' && stem.back() != '_'))))
        stem += c;
    }
    return fmt::format("{}{}{}", stem.empty() ? "v" : stem, stem.ends_with('_') ? "" : "_",
                       static_cast<std::uint32_t>(value));
  }

  // Never `const`: Clang would try to evaluate each through all that it depends on, in exponential time.
  [[nodiscard]] std::string declaration(Value value) const {
    return type_name(function_[value].type, varying_[value]) + ' ' + name(value);
  }

  /// The value as it is, or spread over the lanes.
  [[nodiscard]] std::string use(Value value, bool on_lanes = false) const {
    const Type type = function_[value].type;
    const std::optional<Scalar> known = function_.constant(value);
    std::string text = known ? literal(type, *known) : name(value);
    if (!on_lanes || varying_[value]) return text;
    return fmt::format("{}({})", type == Type::boolean ? "to_all_lanes" : type_name(type, true), text);
  }

  [[nodiscard]] std::string buffer(BufferId id) const {
    return fmt::format("{}.buffer{}", phases_.buffer_is_carried[id] ? "c" : "s", id);
  }
  [[nodiscard]] std::string field(Value value) const {
    return value == loop_.parameters[0] ? "live" : name(value);
  }

  void print_storage() {
    Values fields = phases_.kept;
    fields.insert(fields.end(), loop_.parameters.begin(), loop_.parameters.end());
    const auto each_buffer = [&](bool carried, const std::function<void(BufferId, const Buffer&)>& action) {
      for (BufferId id = 0; id < std::ssize(function_.buffers); ++id) {
        if (function_.buffers[id].contents.empty() && phases_.buffer_is_carried[id] == carried)
          action(id, function_.buffers[id]);
      }
    };
    const auto declare_buffer = [&](BufferId id, const Buffer& one) {
      line("{} buffer{}[{}];", type_name(one.type, true), id, one.size);
    };

    for (std::size_t id = 0; id < function_.buffers.size(); ++id) {
      const Buffer& table = function_.buffers[id];
      std::vector<std::string> contents;
      for (const Scalar value : table.contents) contents.push_back(literal(table.type, value));
      if (!contents.empty())
        line("constexpr {} table{}[] = {{{}}};\n", type_name(table.type, false), id,
             fmt::join(contents, ", "));
    }
    block(
        "struct Carried",
        [&] {
          line("vi64 row;");
          for (const Value value : fields)
            line("{} {};", type_name(function_[value].type, varying_[value]), field(value));
          each_buffer(true, declare_buffer);
        },
        "};\n");
    block("struct Scratch", [&] { each_buffer(false, declare_buffer); }, "};\n");
    block(
        "void copy_sample(Carried& to, int i, const Carried& from, int j)",
        [&] {
          line("copy_lane(to.row, i, from.row, j);");
          for (const Value value : fields) {
            if (varying_[value]) {
              line("copy_lane(to.{0}, i, from.{0}, j);", field(value));
            } else {
              line("to.{0} = from.{0};", field(value));
            }
          }
          each_buffer(true, [&](BufferId id, const Buffer&) {
            line("copy_lanes(to.buffer{0}, i, from.buffer{0}, j);", id);
          });
        },
        "}\n");
  }

  void print_phase(std::string_view phase, const std::function<void()>& body) {
    block(fmt::format("void {}(const Launch& launch, Carried& __restrict c, Scratch& __restrict s)", phase),
          body, "}\n");
  }

  void recall(const Values& values, const Values& fields) {
    for (std::size_t i = 0; i < values.size(); ++i)
      line("{} = c.{};", declaration(values[i]), field(fields[i]));
  }

  void carry_on(const Values& values) {
    for (std::size_t i = 0; i < values.size(); ++i)
      line("c.{} = {};", field(loop_.parameters[i]), use(values[i], true));
  }

  void assign(const Values& targets, const Values& values) {
    for (std::size_t i = 0; i < targets.size(); ++i)
      line("{} = {};", name(targets[i]), use(values[i], varying_[targets[i]]));
  }

  void print(const Region& region) {
    for (const Value value : region.nodes) {
      if (is_control(function_[value].op)) {
        print_control(value);
      } else if (function_[value].type == Type::none) {
        line("{};", expression(value));
      } else {
        line("{} = {};", declaration(value), expression(value));
      }
    }
  }

  // A loop's results hold what it carries, and each turn copies them, so that yields may swap parameters.
  void print_control(Value value) {
    const Node& node = function_[value];
    const Control& control = function_.control(value);
    if (varying_[value]) throw std::logic_error("control that differs between lanes was not masked");
    const auto run = [&](const Region& region) {
      print(region);
      assign(control.results, region.yields);
    };
    for (const Value result : control.results) line("{};", declaration(result));
    if (node.op == Op::branch) {
      block(fmt::format("if ({})", use(node[0])), [&] { run(control.body); }, "");
      return block("} else", [&] { run(control.otherwise); });
    }
    assign(control.results, control.initial);
    block(fmt::format("for (i64 {0} = {1}; {3} && {0} < {2}; ++{0})", name(control.index), use(node[0]),
                      use(node[1]), name(control.results[0])),
          [&] {
            for (std::size_t i = 0; i < control.results.size(); ++i)
              line("{} = {};", declaration(control.parameters[i]), name(control.results[i]));
            run(control.body);
          });
  }

  std::size_t maths_slot(const Node& node) {
    const MathsImport import{static_cast<dsl::Maths>(node.immediate), node.type};
    const auto slot =
        static_cast<std::size_t>(std::ranges::find(printed_.maths, import) - printed_.maths.begin());
    if (slot == printed_.maths.size()) printed_.maths.push_back(import);
    return slot;
  }

  std::string expression(Value value) {
    const Node& node = function_[value];
    const bool on_lanes = varying_[value];
    const std::string type = type_name(node.type, on_lanes);
    std::vector<std::string> x;
    for (const Value operand : node.operands()) x.push_back(use(operand, on_lanes));
    const auto call = [&](std::string_view function) {
      return fmt::format("{}({})", function, fmt::join(x, ", "));
    };
    const auto infix = [&](std::string_view symbol) { return fmt::format("{} {} {}", x[0], symbol, x[1]); };
    const auto comparison = [&](std::string_view symbol) {
      return on_lanes ? fmt::format("AS(mask, {})", infix(symbol)) : infix(symbol);
    };
    switch (node.op) {
      case Op::sample_index: return "c.row + launch.first";
      case Op::seed: return "launch.seed";
      case Op::given: return fmt::format("launch.inputs[{}].data != nullptr", node.immediate);
      case Op::input: {
        std::string read =
            fmt::format("read_input<{}, {}>(launch.inputs[{}], c.row, {})", type,
                        storage_name(description_.inputs[node.immediate].type), node.immediate, use(node[0]));
        return node.type == Type::boolean ? read + " != 0" : read;
      }
      case Op::output: {
        const ResultInfo& result = description_.results[node.immediate];
        return fmt::format("write_result<{}>(launch.results[{}], c.row, {}, {}, {}{})",
                           storage_name(result.type), node.immediate, element_count(result.shape),
                           use(node[0]), use(node[1], true), result.type == DType::boolean ? " & 1" : "");
      }
      case Op::table:
        if (!varying_[node[0]]) {
          return fmt::format("{}(table{}[{}])", on_lanes ? type : "", node.immediate, use(node[0]));
        }
        return fmt::format("gather<{}>(table{}, {}){}", type, node.immediate, x[0],
                           node.type == Type::boolean ? " != 0" : "");
      case Op::load:
        return varying_[node[0]] ? fmt::format("gather_own({}, {})", buffer(node.immediate), x[0])
                                 : fmt::format("{}[{}]", buffer(node.immediate), use(node[0]));
      case Op::store: {
        if (varying_[node[0]])
          return fmt::format("scatter_own({}, {}, {}, {})", buffer(node.immediate), x[0], x[1], x[2]);
        const std::string element = fmt::format("{}[{}]", buffer(node.immediate), use(node[0]));
        if (use(node[2]) == "true") return fmt::format("{} = {}", element, use(node[1], true));
        return fmt::format("{0} = BLEND({1}, {2}, {0})", element, use(node[2], true), use(node[1], true));
      }
      case Op::random: return call(fmt::format("philox<{}>", node.immediate));
      case Op::negate: return "-" + x[0];
      case Op::add: return infix("+");
      case Op::subtract: return infix("-");
      case Op::multiply: return infix("*");
      case Op::divide: return is_real(node.type) ? infix("/") : call("quotient");
      case Op::fma: return call("FMA");
      case Op::abs: return call("ABS");
      case Op::sqrt: return call("SQRT");
      case Op::floor: return call("round_down");
      case Op::ceil: return call("round_up");
      case Op::round: return call("round_even");
      case Op::maths:
        return call(fmt::format("call_maths</* {} */ {}>", name_of(static_cast<dsl::Maths>(node.immediate)),
                                maths_slot(node)));
      case Op::less: return comparison("<");
      case Op::less_equal: return comparison("<=");
      case Op::equal: return comparison("==");
      case Op::not_equal: return comparison("!=");
      case Op::logical_not: return (on_lanes ? "~" : "!") + x[0];
      case Op::bit_and: return infix("&");
      case Op::bit_or: return infix("|");
      case Op::bit_xor: return infix("^");
      case Op::shift_left: return infix("<<");
      case Op::shift_right: return call("shift_right");
      case Op::select:
        if (varying_[node[0]]) return call("BLEND");
        return fmt::format("{} ? {} : {}", use(node[0]), x[1], x[2]);
      case Op::convert: return fmt::format("AS({}, {})", type, x[0]);
      case Op::bitcast: return fmt::format("BITS({}, {})", type, x[0]);
      case Op::any: return varying_[node[0]] ? fmt::format("lanes_of({}) != 0", x[0]) : x[0];
      case Op::constant:
      case Op::parameter:
      case Op::result:
      case Op::branch:
      case Op::loop:
      case Op::steps:
      case Op::min:
      case Op::max:
      case Op::rough_pow: break;
    }
    throw std::logic_error(fmt::format("`{}` cannot be printed as an expression", info(node.op).name));
  }

  const Function& function_;
  const Description& description_;
  const Phases phases_;
  const Control& loop_;
  const ValueMap<bool> varying_;
  PrintedProgram printed_;
  std::size_t depth_ = 0;
};

}  // namespace

PrintedProgram print_source(const SampleProgram& program) { return Printer(program).run(); }

}  // namespace kernelc::host
