#include "compiler/print/host_printer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/ir/uniformity.hpp"
#include "compiler/ir/work.hpp"
#include "compiler/print/detours.hpp"
#include "compiler/print/joint_access.hpp"
#include "compiler/print/repeats.hpp"
#include "compiler/print/strip_plan.hpp"
#include "compiler/print/vector_printer.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

/// Inline, each is dozens of instructions. A model with delays has hundreds outside its common step, which
/// would be most of its compile.
ValueMap<bool> find_gathers_to_call(const Function& function, const Phases& phases,
                                    const ValueMap<bool>& varying) {
  constexpr int many = 64;
  const ValueMap<bool> is_hot = find_hot_nodes(function, phases);
  ValueMap<bool> is_cold_gather = function.map(false);
  int count = 0;
  function.walk(function.body, [&](Value value) {
    if (function[value].op != Op::load || !varying[function[value][0]] || is_hot[value]) return;
    is_cold_gather[value] = true;
    ++count;
  });
  return count >= many ? is_cold_gather : function.map(false);
}

/// A value on which samples may differ is a vector, and so is each element of an array.
class HostPrinter : public VectorPrinter {
 public:
  HostPrinter(const SampleProgram& program, StepForm step_form)
      : VectorPrinter(program, find_varying(program.function, Dataflow(program.function))),
        step_form_(step_form) {
    if (is_in_strips() || (!is_outlined && has_detours(function, phases)))
      plan_ = plan_strips(function, phases, varying, strip_limits());
  }

  HostProgram run() {
    join_gathers(phases.start);
    if (!is_outlined && !phases.has_steps) {
      joint_.find_samples_rows(phases.start, description);
      joint_.find_stencils(phases.start);
    }
    print_tables();
    print_storage();
    print_moves();
    print_prefetches();
    print_phases("void", "const Launch& launch, Carried& __restrict c, Scratch& __restrict s");
    HostProgram program = take_program();
    program.lanes_may_wait = lanes_may_wait();
    return program;
  }

 private:
  [[nodiscard]] bool is_in_strips() const {
    return step_form_ == StepForm::in_strips || step_form_ == StepForm::in_long_strips;
  }

  [[nodiscard]] std::optional<StripLimits> strip_limits() const {
    if (!is_in_strips()) return std::nullopt;
    return step_form_ == StepForm::in_strips ? short_strips : long_strips;
  }

  [[nodiscard]] std::string array_element(Type type) const override { return vector_name(type); }

  // With few passes, LLVM would work out each neighbour's address anew.
  [[nodiscard]] std::string at_shared_index(const std::string& first, Value index) const {
    const Node& sum = function[index];
    if (is_outlined && !places.contains(index) && sum.op == Op::add && function.constant(sum[1]))
      return fmt::format("({} + {})[{}]", first, use(sum[1]), use(sum[0]));
    return fmt::format("{}[{}]", first, use(index));
  }

  void print_storage() {
    const auto members = [&] {
      line("vi64 row;");
      declare_fields();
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
      declare_arrays(false);
      declare_scratch_values();
    };
    block("struct Scratch", scratch, "};\n");
  }

  void print_copy(std::string_view name, const Values& values, const std::vector<BufferId>& buffers) {
    print_function("void", name, "Carried& to, int i, const Carried& from, int j", [&] {
      line("copy_lane(to.row, i, from.row, j);");
      print_each(values.size(), [&](std::size_t i) {
        if (varying[values[i]]) return line("copy_lane(to.{0}, i, from.{0}, j);", field(values[i]));
        line("to.{0} = from.{0};", field(values[i]));
      });
      for (const BufferId id : buffers) line("copy_lanes(to.buffer{0}, i, from.buffer{0}, j);", id);
    });
  }

  /// Leaves behind what only the steps read, if that is much.
  void print_copy_for_finish() {
    ValueMap<bool> is_read = function.map(false);
    std::set<BufferId> touched;
    function.walk(phases.finish, [&](Value value) {
      function.each_read(value, [&](Value read) { is_read[read] = true; });
      if (function[value].op == Op::load) touched.insert(function[value].immediate);
    });
    for (std::size_t i = 0; i < steps.results.size(); ++i)
      is_read[steps.parameters[i]] = is_read[steps.results[i]];
    Values values = fields();
    std::vector<BufferId> buffers = arrays(true);
    auto spared =
        static_cast<std::int64_t>(std::erase_if(values, [&](Value value) { return !is_read[value]; }));
    for (const BufferId id : buffers) spared += touched.contains(id) ? 0 : function.buffers[id].size;
    std::erase_if(buffers, [&](BufferId id) { return !touched.contains(id); });
    constexpr std::int64_t worth_its_code = 48;
    const bool is_own = spared >= worth_its_code && !is_outlined;
    line("constexpr bool finish_needs_less = {};", is_own);
    print_copy("copy_for_finish", is_own ? values : Values(), is_own ? buffers : std::vector<BufferId>());
  }

  void print_moves() {
    const Values all = fields();
    print_copy("copy_sample", all, arrays(true));
    print_copy_for_finish();
    print_function("void", "swap_samples", "Carried& __restrict a, int i, Carried& __restrict b, int j", [&] {
      if (!lanes_may_wait()) return;
      line("swap_lane(a.row, i, b.row, j);");
      for (const Value value : all) {
        if (varying[value]) line("swap_lane(a.{0}, i, b.{0}, j);", field(value));
      }
      for (const BufferId id : arrays(true)) line("swap_lanes(a.buffer{0}, i, b.buffer{0}, j);", id);
    });
  }

  /// Only strips have other vectors to share rare work with.
  [[nodiscard]] bool lanes_may_wait() const {
    const auto is_wait = [&](Value value) { return function[value].op == Op::waits; };
    return is_in_strips() && std::ranges::any_of(steps.body.nodes, is_wait);
  }

  void print_prefetches() {
    std::set<std::int64_t> written;
    // Beside a step that is long enough to be outlined, a miss costs nothing.
    function.walk(steps.body, [&](Value value) {
      if (function[value].op == Op::output && !is_outlined) written.insert(function[value].immediate);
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

  void print_phase(std::string_view prefix, std::string_view phase, std::string_view parameters,
                   const Region& nodes, const Body& body) override {
    if (is_outlined) return print_function(prefix, phase, parameters, body);
    const std::string head = fmt::format("{} {}({})", prefix, phase, parameters);
    if (step_form_ != StepForm::inlined)
      return print_in_any_part(has_long_loop(function, nodes) ? head : "QUICK_TO_COMPILE " + head, body);

    constexpr int worth_a_part = 100;
    int operations = 0;
    function.walk(nodes, [&](Value) { ++operations; });
    // With no steps, the start is the hot code, and belongs in the loop over the rows.
    if (operations >= worth_a_part && (phases.has_steps || phase == "prepare"))
      return print_in_any_part(head, body);
    // Were it left to LLVM to inline, it would go through all the passes twice.
    print_function(fmt::format("INLINE {}", prefix), phase, parameters, body);
  }

  void print_step(std::string_view /*prefix*/, std::string_view /*parameters*/) override {
    if (step_form_ != StepForm::inlined) print_detours_apart(plan_.pieces);
    const bool is_whole = plan_.pieces.empty();
    const std::string_view first = is_whole ? "c" : "first";
    const std::string parameters = fmt::format(
        "const Launch& launch, Stepping& __restrict {}, Scratch& __restrict s, Stepping* end, Count budget",
        first);
    const auto step = [&] {
      if (is_whole) {
        join_gathers(steps.body);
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
    join_gathers({strip.nodes});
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

  void print_work_of(const StripPlan::Detour& detour) {
    print_strip({.recalled = detour.recalled, .nodes = detour.nodes, .copies = detour.copies});
  }

  // They are most of a step's text, and as functions they can be compiled beside it.
  void print_detours_apart(const std::vector<StripPlan::Piece>& pieces) {
    for (const StripPlan::Piece& piece : pieces) {
      if (const auto* fork = std::get_if<StripPlan::Fork>(&piece)) {
        print_detours_apart(fork->body);
        print_detours_apart(fork->otherwise);
      } else if (const auto* detour = std::get_if<StripPlan::Detour>(&piece)) {
        const std::string& callee = detours_apart_[detour] = fmt::format("detour{}", detours_apart_.size());
        print_apart(
            fmt::format("void {}(const Launch& launch, Stepping& __restrict c, Scratch& __restrict s)",
                        callee),
            [&] {
              print(phases.repeated);
              block("", [&] { print_work_of(*detour); });
            });
      }
    }
  }

  void print_detour(const StripPlan::Detour& detour) {
    const auto work = [&] {
      if (!detours_apart_.contains(&detour)) return print_work_of(detour);
      line("{}(launch, c, s);", detours_apart_.at(&detour));
    };
    block(fmt::format("DETOUR({})", member(plan_.homes.at(detour.condition))), work, "} END_OF_DETOUR");
  }

  [[nodiscard]] std::string store(const Node& node) const {
    if (varying[node[0]]) {
      return fmt::format("scatter_own({}, {}, {}, {})", buffer(node.immediate), use(node[0]),
                         on_lanes(node[1]), on_lanes(node[2]));
    }
    const std::string element = at_shared_index(buffer(node.immediate), node[0]);
    if (use(node[2]) == "true") return fmt::format("{} = {}", element, on_lanes(node[1]));
    return fmt::format("{0} = BLEND({1}, {2}, {0})", element, on_lanes(node[2]), on_lanes(node[1]));
  }

  void join_gathers(const Region& region) {
    if (!is_outlined) joint_.find_gathers(region);
  }

  [[nodiscard]] std::string in_row(const JointAccess::Member& member) const {
    return fmt::format("{}_row.at[{}]", name(member.first), member.place);
  }

  /// The sum of the offsets of an `element` that differ between lanes, or of the others.
  [[nodiscard]] std::string offset_of(Value element, bool on_each_lane) const {
    std::vector<std::string> terms;
    for (const Value offset : function[element].operands()) {
      if (varying[offset] == on_each_lane && use(offset) != "0LL") terms.push_back(use(offset));
    }
    return fmt::format("{}", fmt::join(terms, " + "));
  }

  void print_prefetch(Value first, const JointAccess::Stencil& stencil) {
    std::vector<std::string> offsets;
    for (const Value row : stencil.rows)
      offsets.push_back(fmt::format("{} + {}", use(function[row][1]), use(function[row][2])));
    const Node& node = function[first];
    line("prefetch_stencil<{}, {}>(launch.inputs[{}], {}({}), {{{}}});",
         storage_name(description.inputs[node.immediate].type), stencil.longest, node.immediate,
         type_of(node[0]), use(node[0]), fmt::join(offsets, ", "));
  }

  std::string element(Value value) {
    const Node& node = function[value];
    const std::string shared = offset_of(value, false);
    const std::string address = array(node.immediate) + (shared.empty() ? "" : " + " + shared);
    const std::string on_each_lane = offset_of(value, true);
    if (on_each_lane.empty()) return fmt::format("{}(*({}))", type_of(value), address);
    if (const JointAccess::Stencil* stencil = joint_.stencil_from(value)) print_prefetch(value, *stencil);
    if (const JointAccess::Member* member = joint_.member(value)) {
      if (value == member->first) {
        line("auto {}_row = gather_row<{}, {}>({} - {}, {});", name(value), type_of(value), member->size,
             address, member->place, on_each_lane);
      }
      return in_row(*member);
    }
    return fmt::format("{}<{}>({}, {}){}", function[node[0]].op == Op::interval ? "gather_few" : "gather",
                       type_of(value), address, on_each_lane, node.type == Type::boolean ? " != 0" : "");
  }

  std::string read_input(Value value) {
    const Node& node = function[value];
    const InputInfo& input = description.inputs[node.immediate];
    const std::string arguments =
        fmt::format("<{}, {}, {}>(launch.inputs[{}], c.row, s.first_row", type_of(value),
                    storage_name(input.type), stored_size(input), node.immediate);
    if (const JointAccess::Member* member = joint_.member(value)) {
      if (value == member->first) line("auto {}_row = read_whole_input{});", name(value), arguments);
      return in_row(*member);
    }
    return fmt::format("read_input{}, {}){}", arguments, use(node[0]),
                       node.type == Type::boolean ? " != 0" : "");
  }

  std::string write_in_row(Value value, const JointAccess::Member& member) {
    const Node& node = function[value];
    if (value == member.first)
      line("Row<{}, {}> {}_row;", vector_name(function[node[1]].type), member.size, name(value));
    std::string keep = fmt::format("{} = {}", in_row(member), on_lanes(node[1]));
    if (value != member.last) return keep;
    line("{};", keep);
    if (const ResultInfo& result = description.results[node.immediate]; member.size < stored_size(result)) {
      return fmt::format("write_part_of_result<{}, {}>(launch.results[{}], c.row, s.first_row, {}, {}_row)",
                         storage_name(result.type), stored_size(result), node.immediate,
                         function.constant(node[0])->bits - member.place, name(member.first));
    }
    return fmt::format("write_whole_result<{}>(launch.results[{}], c.row, s.first_row, {}_row)",
                       storage_name(description.results[node.immediate].type), node.immediate,
                       name(member.first));
  }

  std::string expression(Value value) override {
    const Node& node = function[value];
    const bool first_varies = node[0] != Value::none && varying[node[0]];
    switch (node.op) {
      case Op::sample_index: return "c.row + launch.first";
      case Op::input: return read_input(value);
      case Op::output: {
        if (const JointAccess::Member* member = joint_.member(value)) return write_in_row(value, *member);
        const ResultInfo& result = description.results[node.immediate];
        if (varying[node[0]] || use(node[2]) != "true" || (!result.shape.empty() && result.shape[0] < 0)) {
          return fmt::format("write_some<{}>(launch.results[{}], c.row * ({}) + {}, {}{}, {})",
                             storage_name(result.type), node.immediate, result_size(result), use(node[0]),
                             on_lanes(node[1]), result.type == DType::boolean ? " & 1" : "",
                             on_lanes(node[2]));
        }
        return fmt::format("write_result<{}, {}>(launch.results[{}], c.row, s.first_row, {}, {}{})",
                           storage_name(result.type), stored_size(result), node.immediate, use(node[0]),
                           on_lanes(node[1]), result.type == DType::boolean ? " & 1" : "");
      }
      case Op::recall:
        return fmt::format("gather<{}>({}, c.row * ({}) + {})", type_of(value), result_array(node.immediate),
                           result_size(description.results[node.immediate]), use(node[0]));
      case Op::element: return element(value);
      case Op::table:
        if (!first_varies)
          return fmt::format("{}({})", varying[value] ? type_of(value) : "",
                             at_shared_index(fmt::format("table{}", node.immediate), node[0]));
        return fmt::format("gather<{}>(table{}, {}){}", type_of(value), node.immediate, use(node[0]),
                           node.type == Type::boolean ? " != 0" : "");
      case Op::load:
        if (!first_varies) return at_shared_index(buffer(node.immediate), node[0]);
        return fmt::format("gather_own{}({}, {})", is_cold_gather_[value] ? "_rarely" : "",
                           buffer(node.immediate), use(node[0]));
      case Op::store: return store(node);
      case Op::waits: return fmt::format("must_wait({}, c.waiting)", on_lanes(node[0]));
      default: break;
    }
    return VectorPrinter::expression(value);
  }

  const ValueMap<bool> is_cold_gather_ = find_gathers_to_call(function, phases, varying);
  const StepForm step_form_;
  StripPlan plan_;
  std::map<const StripPlan::Detour*, std::string> detours_apart_;
  JointAccess joint_{function, varying};
};

}  // namespace

HostProgram for_host(const SampleProgram& program, StepForm step_form) {
  return HostPrinter(program, step_form).run();
}

}  // namespace kernelc::print
