#include "compiler/print/device_printer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "compiler/print/device_routines.hpp"
#include "compiler/print/parking.hpp"
#include "compiler/print/printer.hpp"
#include "compiler/print/repeats.hpp"
#include "module/device_abi.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

/// The 48 KiB that any GPU lets a block declare.
constexpr int most_shared_cells = 48 * 1024 / (8 * abi::block_threads);
constexpr std::string_view phase_parameters = "const Launch& launch, Carried& c, Memory memory";

/// Where a value, or an array, lies in a `Column`.
struct Place {
  std::string_view type;
  std::int64_t offset = 0;
};

/// Places follow one another with no padding: a column scales each offset by 32, which aligns
/// it.
class Layout {
 public:
  static int width_of(Type type) { return type == Type::boolean ? 1 : (type == Type::f32 ? 4 : 8); }

  Place add(Type type, std::int64_t elements) {
    const Place place{type == Type::boolean ? "u8" : name_of(type), bytes_};
    bytes_ += width_of(type) * elements;
    return place;
  }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  std::int64_t bytes_ = 0;
};

std::string cell(std::string_view column, const Place& place, std::string_view element = "0") {
  return fmt::format("cell<{}>({}, {}, {})", place.type, column, place.offset, element);
}

bool has_non_finite(const Buffer& table) {
  return is_real(table.type) &&
         std::ranges::any_of(table.contents, [](Scalar value) { return !std::isfinite(value.real()); });
}

/// The values that something other than arithmetic reads. Only arithmetic can take an `abs` for free.
ValueMap<bool> find_moved(const Function& function) {
  ValueMap<bool> is_moved = function.map(false);
  function.walk(function.body, [&](Value user) {
    const Op op = function[user].op;
    if (op == Op::select || op == Op::bitcast || op == Op::rare_divide || is_control(op))
      function.each_read(user, [&](Value read) { is_moved[read] = true; });
  });
  return is_moved;
}

class DevicePrinter : public Printer {
 public:
  explicit DevicePrinter(const SampleProgram& program)
      : Printer(program, Device::cuda),
        is_moved_(find_moved(function)),
        is_hot_(find_hot_nodes(function, phases)),
        repeats_(is_outlined ? std::vector<Repeat>() : find_repeats(function, phases, is_hot_)),
        routines_(function, is_hot_, repeats_, is_outlined),
        calls_(function, repeats_),
        plan_(is_outlined ? ParkingPlan() : plan_parking(function, phases, calls_)),
        arrays_(function.buffers.size()) {
    std::ranges::transform(function.buffers, std::back_inserter(holds_bits_), has_non_finite);
    lay_out_carried();
    for (const BufferId id : arrays(false))
      arrays_[id] = scratch_.add(function.buffers[id].type, function.buffers[id].size);
    global_cells_ = scratch_.add(Type::i64, std::max(0, parking_cells() - most_shared_cells));
    place_passed_values([&](Value value) {
      Place place = scratch_.add(function[value].type, 1);
      place.type = name_of(function[value].type);
      return cell("memory.scratch", place);
    });
  }

  DeviceProgram run() {
    line("constexpr bool is_outlined = {};", is_outlined);
    line("constexpr Count carried_bytes = {};", carried_.bytes());
    line("constexpr Count scratch_bytes = {};\n", scratch_.bytes());
    if (const int cells = std::min(parking_cells(), most_shared_cells); cells > 0)
      line("__shared__ u64 cells_of_block[{} * kernelc::abi::block_threads];\n", cells);
    for (BufferId id = 0; id < std::ssize(function.buffers); ++id)
      print_table("__device__ const", id, holds_bits_[id] ? Type::i64 : function.buffers[id].type);
    for (const std::string& definition : routines_.definitions()) line("{}", definition);
    print_storage();
    print_repeats();
    // Through a reference, an outlined function would load `memory` again after each store.
    print_phases("INLINE void", phase_parameters);
    Layout in_place;
    for (const BufferId id : arrays(true)) in_place.add(function.buffers[id].type, function.buffers[id].size);
    return {take_text(), carried_.bytes(), scratch_.bytes(), in_place.bytes()};
  }

 private:
  struct Member {
    std::string name;
    std::string_view type;
    Place place;
  };
  /// All that a sample carries of one width, which lies together.
  struct Block {
    Place place;
    std::int64_t elements = 0;
  };

  void lay_out_carried() {
    const Values values = fields();
    members_.resize(1 + values.size());
    for (const Type width : {Type::i64, Type::f32, Type::boolean}) {
      Block& block = blocks_.emplace_back(carried_.add(width, 0));
      const auto place_if_due = [&](Place& place, Type type, std::int64_t elements) {
        if (Layout::width_of(type) != Layout::width_of(width)) return;
        place = carried_.add(type, elements);
        block.elements += elements;
      };
      for (std::size_t i = 0; i < members_.size(); ++i) {
        const Type type = i == 0 ? Type::i64 : function[values[i - 1]].type;
        members_[i].name = i == 0 ? "row" : field(values[i - 1]);
        members_[i].type = name_of(type);
        place_if_due(members_[i].place, type, 1);
      }
      for (const BufferId id : arrays(true))
        place_if_due(arrays_[id], function.buffers[id].type, function.buffers[id].size);
    }
  }

  void print_save(std::string_view name, std::span<const Member> members) {
    const auto stores = [&] {
      print_each(members.size(),
                 [&](std::size_t i) { line("{} = c.{};", cell("to", members[i].place), members[i].name); });
    };
    print_function("INLINE void", name, "const Carried& c, Column to", stores);
  }

  void print_apart(std::string_view head, const Body& body) override {
    block(fmt::format("OUT_OF_LINE {}", head), body, "}\n");
  }

  [[nodiscard]] std::string listed(std::span<const Value> values, const auto& spell) const {
    std::string text;
    for (const Value value : values) text += fmt::format(", {}", spell(value));
    return text;
  }

  // NVRTC drops the parameters that a function does not use.
  void print_repeats() {
    const auto declared = [&](Value value) { return type_of(value) + ' ' + name(value); };
    for (std::size_t i = 0; i < repeats_.size(); ++i) {
      const Occurrence& first = repeats_[i].front();
      block(
          fmt::format("struct Results{}", i),
          [&] {
            for (std::size_t k = 0; k < first.results.size(); ++k)
              line("{} r{};", type_of(first.results[k]), k);
          },
          "};\n");
      print_apart(fmt::format("Results{0} repeat{0}(const Launch& launch, Row c, Memory memory{1})", i,
                              listed(first.arguments, declared)),
                  [&] {
                    for (const Value value : first.nodes) print_node(value);
                    std::vector<std::string> results;
                    for (const Value value : first.results) results.push_back(name(value));
                    line("return {{{}}};", fmt::join(results, ", "));
                  });
    }
  }

  void print_call(const Statement& statement) {
    const Occurrence& call = *statement.call;
    const std::string results = fmt::format("results{}", static_cast<std::uint32_t>(statement.node));
    line("Results{0} {1} = repeat{0}(launch, {{c.row}}, memory{2});", statement.repeat, results,
         listed(call.arguments, [&](Value argument) { return use(argument); }));
    for (std::size_t i = 0; i < call.results.size(); ++i)
      line("{} {} = {}.r{};", type_of(call.results[i]), name(call.results[i]), results, i);
  }

  void print(const Region& region) override {
    if (is_outlined) return Printer::print(region);
    if (&region == &phases.start) begin_parking(plan_.start);
    if (&region == &steps.body) begin_parking(plan_.step);
    if (&region == &phases.finish) begin_parking(plan_.finish);
    for (const Statement& statement : calls_.statements_for(region.nodes)) {
      if (statement.call != nullptr) {
        print_call(statement);
        park(statement.call->results);
      } else {
        print_node(statement.node);
        park(function.defined_by(statement.node));
      }
    }
  }

  void print_step(std::string_view prefix, std::string_view parameters) override {
    end_parking();
    Printer::print_step(prefix, parameters);
    end_parking();
  }

  [[nodiscard]] int parking_cells() const {
    return std::max({plan_.start.cells, plan_.step.cells, plan_.finish.cells});
  }

  void begin_parking(const Parking& parking) {
    parking_ = &parking;
    if (parking.cells > 0) line("const auto near = cells_in_shared_memory(cells_of_block);");
    if (parking.cells > most_shared_cells)
      line("const auto far = cells_in_scratch(memory.scratch, {});", global_cells_.offset);
    for (const Value value : parking.left_in_slot) {
      const auto result = std::ranges::find(steps.results, value);
      const Value member =
          result != steps.results.end() ? steps.parameters[result - steps.results.begin()] : value;
      places[value] =
          cell("memory.carried", std::ranges::find(members_, field(member), &Member::name)->place);
    }
    park(steps.parameters);
  }

  void end_parking() {
    if (std::exchange(parking_, nullptr) != nullptr) places.clear();
  }

  /// Stores those that are to be parked, and has each later use load them.
  void park(std::span<const Value> values) {
    for (const Value value : values) {
      if (parking_ == nullptr || !parking_->cell_of.contains(value)) continue;
      const int number = parking_->cell_of.at(value);
      const auto [cells, index] = number < most_shared_cells ? std::pair("near", number)
                                                             : std::pair("far", number - most_shared_cells);
      line("{}.store({}, {});", cells, index, name(value));
      places[value] = fmt::format("{}.load<{}>({})", cells, type_of(value), index);
    }
  }

  void print_storage() {
    const auto declarations = [&] {
      for (const Member& member : members_) line("{} {};", member.type, member.name);
    };
    const auto loads = [&] {
      print_each(members_.size(), [&](std::size_t i) {
        line("c.{} = {};", members_[i].name, cell("from", members_[i].place));
      });
    };
    const auto swaps = [&] {
      for (const auto& [place, elements] : blocks_)
        line("swap_cells<{}>(a, b, {}, {});", place.type, place.offset, elements);
    };
    // The loop's own values come last, and the first of them is `live`.
    const std::span<const Member> changing = std::span(members_).last(steps.parameters.size());

    block("struct Carried", declarations, "};\n");
    line("INLINE bool is_live(Column slot) {{ return {} != 0; }}\n", cell("slot", changing.front().place));
    print_save("save", members_);
    print_save("save_changes", changing);
    print_function("INLINE void", "restore", "Carried& c, Column from", loads);
    print_function("INLINE void", "swap_samples", "Column a, Column b", swaps);
  }

  [[nodiscard]] std::string element(const Node& access) const {
    return cell(phases.buffer_is_carried[access.immediate] ? "memory.carried" : "memory.scratch",
                arrays_[access.immediate], use(access[0]));
  }

  [[nodiscard]] std::string guard_of(const Node& write) const {
    return use(write[2]) == "true" ? "" : fmt::format("if ({}) ", use(write[2]));
  }

  // Short loops are unrolled already. NVRTC would unroll long ones too, slowly and into spills.
  void print_loop_hint() override { line("#pragma unroll 1"); }

  // NVRTC has no option that makes signed ints wrap.
  [[nodiscard]] std::string wrapping(const Node& node, std::string_view symbol) const {
    return fmt::format("i64(u64({}) {} u64({}))", use(node[0]), symbol, use(node[1]));
  }

  std::string expression(Value value) override {
    const Node& node = function[value];
    if (const std::optional<std::string> routine = routines_.name_for(value)) return call(*routine, value);
    if (node.type == Type::i64) {
      if (node.op == Op::negate) return fmt::format("i64(0 - u64({}))", use(node[0]));
      if (node.op == Op::add) return wrapping(node, "+");
      if (node.op == Op::subtract) return wrapping(node, "-");
      if (node.op == Op::multiply) return wrapping(node, "*");
      if (node.op == Op::shift_left) return wrapping(node, "<<");
    }
    switch (node.op) {
      case Op::sample_index: return "i64(u64(c.row) + u64(launch.first))";
      case Op::input:
        return fmt::format("read_input<{}, {}>(launch.inputs[{}], c.row, {})", type_of(value),
                           storage_name(description.inputs[node.immediate].type), node.immediate,
                           use(node[0]));
      case Op::element:
        return fmt::format("read_only({} + {} + {} + {})", array(node.immediate), use(node[0]), use(node[1]),
                           use(node[2]));
      case Op::interval:
        return fmt::format("find_interval({}, {}, {})", array(node.immediate), use(node[1]), use(node[0]));
      case Op::output: {
        const ResultInfo& result = description.results[node.immediate];
        return fmt::format("{}write_result<{}>(launch.results[{}], c.row, {}, {}, {})", guard_of(node),
                           storage_name(result.type), node.immediate, result_size(result), use(node[0]),
                           use(node[1]));
      }
      case Op::recall:
        return fmt::format("({})[c.row * ({}) + {}]", result_array(node.immediate),
                           result_size(description.results[node.immediate]), use(node[0]));
      case Op::table:
        if (!holds_bits_[node.immediate]) return Printer::expression(value);
        return fmt::format("AS({}, BITS(f64, {}))", type_of(value), Printer::expression(value));
      case Op::load: return element(node);
      case Op::store: return fmt::format("{}{} = {}", guard_of(node), element(node), use(node[1]));
      case Op::abs: return call(node.type == Type::f64 && is_moved_[value] ? "clear_sign" : "ABS", value);
      default: return Printer::expression(value);
    }
  }

  const ValueMap<bool> is_moved_;
  const ValueMap<bool> is_hot_;
  const std::vector<Repeat> repeats_;
  const DeviceRoutines routines_;
  const Calls calls_;
  const ParkingPlan plan_;
  const Parking* parking_ = nullptr;  ///< of the phase that is being printed
  Place global_cells_;
  std::vector<Block> blocks_;
  Layout carried_;
  Layout scratch_;
  std::vector<Member> members_;
  std::vector<Place> arrays_;
  /// NVRTC cannot start a table off with an infinity or a NaN, so one that has any holds the bits of f64s.
  std::vector<bool> holds_bits_;
};

}  // namespace

DeviceProgram for_device(const SampleProgram& program) { return DevicePrinter(program).run(); }

}  // namespace kernelc::print
