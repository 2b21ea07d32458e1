#include "compiler/print/host_printer.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "compiler/ir/uniformity.hpp"
#include "compiler/print/detours.hpp"
#include "compiler/print/printer.hpp"
#include "compiler/print/strip_plan.hpp"
#include "dsl/operation.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

std::string vector_name(Type type) {
  return type == Type::boolean ? "mask" : fmt::format("v{}", name_of(type));
}

/// The values that serve only as the condition of selects in their own region.
ValueMap<bool> find_select_conditions(const Function& function) {
  ValueMap<bool> found = function.map(true);
  ValueMap<const Region*> home = function.map<const Region*>(nullptr);
  const std::function<void(const Region&)> visit = [&](const Region& region) {
    for (const Value user : region.nodes) {
      const Node& node = function[user];
      home[user] = &region;
      function.each_read(user, [&](Value read) {
        if (node.op != Op::select || node.type == Type::boolean || home[read] != &region) found[read] = false;
      });
      if (!is_control(node.op)) continue;
      visit(function.control(user).body);
      visit(function.control(user).otherwise);
    }
  };
  visit(function.body);
  return found;
}

/// A value on which samples may differ is a vector, and so is each element of an array.
class HostPrinter : public Printer {
 public:
  HostPrinter(const SampleProgram& program, StepForm step_form)
      : Printer(program, Device::cpu),
        step_form_(step_form),
        varying_(find_varying(function, Dataflow(function))),
        only_selects_(find_select_conditions(function)) {
    function.walk(function.body, [&](Value value) {
      if (is_control(function[value].op) && value != phases.steps && varying_[value])
        throw std::logic_error("control that differs between lanes was not masked");
    });
    if (step_form == StepForm::in_strips || (!is_outlined && has_detours(function, phases)))
      plan_ = plan_strips(function, phases, varying_, step_form == StepForm::in_strips);
    place_passed_values([&](Value value) {
      return fmt::format("s.passed_{}[{}]", type_of(value), passed_[type_of(value)]++);
    });
  }

  HostProgram run() {
    pair_gathers(phases.start);
    for (BufferId id = 0; id < std::ssize(function.buffers); ++id)
      print_table("constexpr", id, function.buffers[id].type);
    print_storage();
    print_moves();
    print_prefetches();
    print_phases("void", "const Launch& launch, Carried& __restrict c, Scratch& __restrict s");
    return {take_text(), std::move(maths_), phases.has_steps, lanes_may_wait(), parts_};
  }

 private:
  [[nodiscard]] std::string type_of(Value value) const override {
    return varying_[value] ? vector_name(function[value].type) : Printer::type_of(value);
  }

  [[nodiscard]] std::string on_lanes(Value value) const {
    if (varying_[value]) return use(value);
    const Type type = function[value].type;
    return fmt::format("{}({})", type == Type::boolean ? "to_all_lanes" : vector_name(type), use(value));
  }

  [[nodiscard]] std::string use_for(Value value, Value user) const override {
    return varying_[user] ? on_lanes(value) : use(value);
  }

  /// LLVM does well with a comparison that goes straight into selects, and may see a `min` or a `max` in it.
  [[nodiscard]] bool is_narrow(Value condition) const {
    return only_selects_[condition] && function[condition].op >= Op::less &&
           function[condition].op <= Op::not_equal;
  }

  [[nodiscard]] std::string buffer(BufferId id) const {
    return fmt::format("{}.buffer{}", phases.buffer_is_carried[id] ? "c" : "s", id);
  }

  void declare_arrays(bool carried) {
    for (const BufferId id : arrays(carried))
      line("{} buffer{}[{}];", vector_name(function.buffers[id].type), id, function.buffers[id].size);
  }

  void print_storage() {
    const auto members = [&] {
      line("vi64 row;");
      for (const Value value : fields()) line("{} {};", type_of(value), field(value));
      declare_arrays(true);
    };
    const auto slots = [&] {
      line("Waiting waiting;");
      for (std::size_t i = 0; i < plan_.slots.size(); ++i) line("{} slot{};", type_of(plan_.slots[i]), i);
    };
    block("struct Carried", members, "};\n");
    block("struct Stepping : Carried", slots, "};\n");
    const auto scratch = [&] {
      line("Count first_row;  // where the lanes hold consecutive rows; else -1");
      for (std::size_t i = 0; i < description.inputs.size(); ++i) {
        if (description.inputs[i].kind == InputInfo::Kind::table) line("i64 last_interval{};", i);
      }
      declare_arrays(false);
      for (const auto& [type, count] : passed_) line("{0} passed_{0}[{1}];", type, count);
    };
    block("struct Scratch", scratch, "};\n");
  }

  void print_moves() {
    const Values all = fields();
    print_function("void", "copy_sample", "Carried& to, int i, const Carried& from, int j", [&] {
      line("copy_lane(to.row, i, from.row, j);");
      print_each(all.size(), [&](std::size_t i) {
        if (varying_[all[i]]) return line("copy_lane(to.{0}, i, from.{0}, j);", field(all[i]));
        line("to.{0} = from.{0};", field(all[i]));
      });
      for (const BufferId id : arrays(true)) line("copy_lanes(to.buffer{0}, i, from.buffer{0}, j);", id);
    });
    print_function("void", "swap_samples", "Carried& __restrict a, int i, Carried& __restrict b, int j", [&] {
      if (!lanes_may_wait()) return;
      line("swap_lane(a.row, i, b.row, j);");
      for (const Value value : all) {
        if (varying_[value]) line("swap_lane(a.{0}, i, b.{0}, j);", field(value));
      }
      for (const BufferId id : arrays(true)) line("swap_lanes(a.buffer{0}, i, b.buffer{0}, j);", id);
    });
  }

  /// Only strips have other vectors to share rare work with.
  [[nodiscard]] bool lanes_may_wait() const {
    const auto is_wait = [&](Value value) { return function[value].op == Op::waits; };
    return step_form_ == StepForm::in_strips && std::ranges::any_of(steps.body.nodes, is_wait);
  }

  void print_prefetches() {
    std::set<std::int64_t> written;
    function.walk(steps.body, [&](Value value) {
      if (function[value].op == Op::output) written.insert(function[value].immediate);
    });
    const auto body = [&] {
      for (const std::int64_t which : written) {
        const ResultInfo& result = description.results[which];
        line("prefetch_row<{}>(launch.results[{}], row, {});", storage_name(result.type), which,
             result_size(result));
      }
    };
    print_function("INLINE void", "prefetch_saved_values", "const Launch& launch, Count row", body);
  }

  // The first part has all the rest.
  void print_apart(std::string_view head, const Body& body) override {
    constexpr std::size_t bytes_in_a_part = 400'000;
    constexpr std::size_t most_parts = 64;
    const std::size_t part = 1 + bytes_apart_ / bytes_in_a_part % (most_parts - 1);
    parts_ = std::max(parts_, part + 1);
    line("APART {};\n#if IN_PART({})", head, part);
    const std::size_t before = bytes_printed();
    block(head, body, "}\n#endif\n");
    bytes_apart_ += bytes_printed() - before;
  }

  void print_step(std::string_view /*prefix*/, std::string_view /*parameters*/) override {
    const bool is_whole = plan_.pieces.empty();
    const std::string_view first = is_whole ? "c" : "first";
    const std::string parameters = fmt::format(
        "const Launch& launch, Stepping& __restrict {}, Scratch& __restrict s, Stepping* end, Count budget",
        first);
    const auto step = [&] {
      if (is_whole) {
        pair_gathers(steps.body);
        return print_whole_step();
      }
      print(phases.repeated);
      print_pieces(plan_.pieces);
    };
    const auto body = [&] {
      if (step_form_ != StepForm::apart) {
        step();
        return line("return 1;");
      }
      // In a loop of its own, values can stay in registers from one step to the next.
      line("Count turns = 0;");
      block("do", step,
            fmt::format("}} while (++turns < budget && lanes_of({}.live) == every_lane);", first));
      line("return turns;");
    };
    if (step_form_ == StepForm::inlined)
      return print_function("INLINE Count", "take_steps", parameters, body);
    print_apart(fmt::format("Count take_steps({})", parameters), body);
  }

  [[nodiscard]] std::string member(const StripPlan::Home& home) const {
    const auto* carried = std::get_if<Value>(&home);
    return carried != nullptr ? field(*carried) : fmt::format("slot{}", std::get<std::size_t>(home));
  }

  void print_pieces(const std::vector<StripPlan::Piece>& pieces) {
    for (const StripPlan::Piece& piece : pieces) {
      if (const auto* fork = std::get_if<StripPlan::Fork>(&piece)) {
        block(
            fmt::format("if ({}{})", plan_.homes.contains(fork->condition) ? "first." : "",
                        use(fork->condition)),
            [&] { print_pieces(fork->body); }, "");
        block("} else", [&] { print_pieces(fork->otherwise); });
      } else if (const auto* detour = std::get_if<StripPlan::Detour>(&piece)) {
        print_detour(*detour);
      } else {
        block("STRIP", [&] { print_strip(std::get<StripPlan::Strip>(piece)); }, "} END_OF_STRIP");
      }
    }
  }

  void print_strip(const StripPlan::Strip& strip) {
    pair_gathers({strip.nodes});
    for (const Value value : strip.recalled)
      line("{}& {} = c.{};", type_of(value), use(value), member(plan_.homes.at(value)));
    for (const Value node : strip.nodes) {
      print_node(node);
      for (const Value value : function.defined_by(node)) {
        if (strip.stored.contains(value)) line("c.{} = {};", member(plan_.homes.at(value)), use(value));
      }
    }
    for (const auto& [home, value] : strip.copies) {
      const auto* carried = std::get_if<Value>(&home);
      line("auto next_{} = {};", member(home),
           use_for(value, carried != nullptr ? *carried : plan_.slots[std::get<std::size_t>(home)]));
    }
    for (const StripPlan::Copy& copy : strip.copies) line("c.{0} = next_{0};", member(copy.to));
  }

  void print_detour(const StripPlan::Detour& detour) {
    block(
        fmt::format("DETOUR({})", member(plan_.homes.at(detour.condition))),
        [&] { print_strip({.recalled = detour.recalled, .nodes = detour.nodes, .copies = detour.copies}); },
        "} END_OF_DETOUR");
  }

  std::size_t maths_slot(std::string_view name, Type type) {
    const MathsImport import{name, type};
    const auto slot = static_cast<std::size_t>(std::ranges::find(maths_, import) - maths_.begin());
    if (slot == maths_.size()) maths_.push_back(import);
    return slot;
  }

  [[nodiscard]] std::string store(const Node& node) const {
    if (varying_[node[0]]) {
      return fmt::format("scatter_own({}, {}, {}, {})", buffer(node.immediate), use(node[0]),
                         on_lanes(node[1]), on_lanes(node[2]));
    }
    const std::string element = fmt::format("{}[{}]", buffer(node.immediate), use(node[0]));
    if (use(node[2]) == "true") return fmt::format("{} = {}", element, on_lanes(node[1]));
    return fmt::format("{0} = BLEND({1}, {2}, {0})", element, on_lanes(node[2]), on_lanes(node[1]));
  }

  /// Finds the reals that lie just after one that is gathered earlier in their region.
  void pair_gathers(const Region& region) {
    if (is_outlined) return;
    std::map<std::tuple<std::int64_t, Value, Value, std::int64_t>, Value> unpaired;
    for (const Value value : region.nodes) {
      const Node& node = function[value];
      if (is_control(node.op)) {
        pair_gathers(function.control(value).body);
        pair_gathers(function.control(value).otherwise);
      }
      if (node.op != Op::element || !is_real(node.type) || !varying_[node[0]] || !function.constant(node[2]))
        continue;
      const std::int64_t offset = function.constant(node[2])->bits;
      if (auto before = unpaired.extract({node.immediate, node[0], node[1], offset - 1})) {
        gathered_with_[value] = before.mapped();
        gathers_next_.insert(before.mapped());
      } else {
        unpaired[{node.immediate, node[0], node[1], offset}] = value;
      }
    }
  }

  std::string element(Value value) {
    if (const auto first = gathered_with_.find(value); first != gathered_with_.end())
      return use(first->second) + "_next";
    const Node& node = function[value];
    std::string address = array(node.immediate);
    std::string on_each_lane;
    for (const Value offset : node.operands()) {
      std::string& sum = varying_[offset] ? on_each_lane : address;
      if (use(offset) != "0LL") sum += (sum.empty() ? "" : " + ") + use(offset);
    }
    if (on_each_lane.empty()) return fmt::format("{}(*({}))", type_of(value), address);
    if (gathers_next_.contains(value)) {
      line("{} {}_next;", type_of(value), use(value));
      return fmt::format("gather_two({}, {}, {}_next)", address, on_each_lane, use(value));
    }
    return fmt::format("{}<{}>({}, {}){}", function[node[0]].op == Op::interval ? "gather_few" : "gather",
                       type_of(value), address, on_each_lane, node.type == Type::boolean ? " != 0" : "");
  }

  std::string expression(Value value) override {
    const Node& node = function[value];
    const bool first_varies = node[0] != Value::none && varying_[node[0]];
    switch (node.op) {
      case Op::sample_index: return "c.row + launch.first";
      case Op::input: {
        const InputInfo& input = description.inputs[node.immediate];
        return fmt::format("read_input<{}, {}, {}>(launch.inputs[{}], c.row, s.first_row, {}){}",
                           type_of(value), storage_name(input.type), stored_size(input), node.immediate,
                           use(node[0]), node.type == Type::boolean ? " != 0" : "");
      }
      case Op::output: {
        const ResultInfo& result = description.results[node.immediate];
        if (varying_[node[0]] || use(node[2]) != "true" || (!result.shape.empty() && result.shape[0] < 0)) {
          return fmt::format("write_some<{}>(launch.results[{}], c.row * ({}) + {}, {}{}, {})",
                             storage_name(result.type), node.immediate, result_size(result), use(node[0]),
                             on_lanes(node[1]), result.type == DType::boolean ? " & 1" : "",
                             on_lanes(node[2]));
        }
        return fmt::format("write_result<{}, {}>(launch.results[{}], c.row, s.first_row, {}, {}{})",
                           storage_name(result.type), stored_size(result), node.immediate, use(node[0]),
                           on_lanes(node[1]), result.type == DType::boolean ? " & 1" : "");
      }
      case Op::element: return element(value);
      case Op::interval:
        return fmt::format("find_interval({0}, any_one({1}), {2}, s.last_interval{3})", array(node.immediate),
                           use(node[1]), on_lanes(node[0]), node.immediate);
      case Op::table:
        if (!first_varies)
          return fmt::format("{}({})", varying_[value] ? type_of(value) : "", Printer::expression(value));
        return fmt::format("gather<{}>(table{}, {}){}", type_of(value), node.immediate, use(node[0]),
                           node.type == Type::boolean ? " != 0" : "");
      case Op::load:
        return first_varies ? fmt::format("gather_own({}, {})", buffer(node.immediate), use(node[0]))
                            : fmt::format("{}[{}]", buffer(node.immediate), use(node[0]));
      case Op::store: return store(node);
      case Op::rare_pow:
      case Op::maths: {
        const std::string_view name =
            name_of(node.op == Op::rare_pow ? dsl::Maths::pow : static_cast<dsl::Maths>(node.immediate));
        return call(fmt::format("call_maths</* {} */ {}>", name, maths_slot(name, node.type)), value);
      }
      case Op::paired_sin:
        line("{} {}_cosine;", type_of(value), name(value));
        return fmt::format("call_sincos<{}>({}, {}_cosine)", maths_slot("sincos", node.type),
                           operand(value, 0), name(value));
      case Op::paired_cos: return name(node[1]) + "_cosine";
      case Op::less:
      case Op::less_equal:
      case Op::equal:
      case Op::not_equal:
        if (varying_[value])
          return fmt::format("{}(AS(mask, {}))", is_narrow(value) ? "" : "held_wide",
                             Printer::expression(value));
        break;
      case Op::logical_not:
        if (varying_[value]) return "~" + operand(value, 0);
        break;
      case Op::select:
        if (first_varies) return call(is_narrow(node[0]) ? "BLEND" : "blend_wide", value);
        break;
      case Op::waits: return fmt::format("must_wait({}, c.waiting)", on_lanes(node[0]));
      case Op::any:
        if (first_varies) return fmt::format("on_any_lane({})", use(node[0]));
        break;
      default: break;
    }
    return Printer::expression(value);
  }

  const StepForm step_form_;
  const ValueMap<bool> varying_;
  const ValueMap<bool> only_selects_;
  StripPlan plan_;
  std::size_t parts_ = 1;
  std::size_t bytes_apart_ = 0;
  /// How many values of each type go from one outlined function to another.
  std::map<std::string, int> passed_;
  std::vector<MathsImport> maths_;
  std::map<Value, Value> gathered_with_;
  std::set<Value> gathers_next_;
};

}  // namespace

HostProgram for_host(const SampleProgram& program, StepForm step_form) {
  return HostPrinter(program, step_form).run();
}

}  // namespace kernelc::print
