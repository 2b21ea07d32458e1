#include "compiler/print/single_sample_printer.hpp"

#include <map>
#include <tuple>

#include "compiler/ir/uniformity.hpp"
#include "compiler/print/vector_printer.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

/// The vocabulary has these only for vectors, so a scalar borrows a lane. That also keeps its bits.
bool needs_lanes(Op op) {
  return op == Op::maths || op == Op::rare_pow || op == Op::paired_sin || op == Op::paired_cos ||
         op == Op::random || op == Op::interval || op == Op::rsqrt_guess || op == Op::floor ||
         op == Op::ceil || op == Op::round;
}

/// A value on which iterations may differ is a vector. The elements of an array are scalars.
class SingleSamplePrinter : public VectorPrinter {
 public:
  explicit SingleSamplePrinter(const SampleProgram& program)
      : VectorPrinter(program, find_varying(program.function, Dataflow(program.function),
                                            Vectorisation::within_sample)) {}

  HostProgram run() {
    find_columns(function.body);
    print_tables();
    const auto carried = [&] {
      line("Count row;");
      declare_fields();
      declare_arrays(true);
    };
    const auto scratch = [&] {
      declare_arrays(false);
      declare_scratch_values();
    };
    block("struct Carried", carried, "};\n");
    block("struct Scratch", scratch, "};\n");
    print_phases("void", "const Launch& launch, Carried& __restrict c, Scratch& __restrict s");
    return take_program();
  }

 private:
  [[nodiscard]] std::string array_element(Type type) const override {
    return fmt::format("alignas(register_bytes) {}", stored_name({type}));
  }

  void print_step(std::string_view /*prefix*/, std::string_view parameters) override {
    if (!phases.has_steps) return print_function("void", "step", parameters, [] {});
    if (is_outlined) return Printer::print_step("void", parameters);
    print_apart(fmt::format("void step({})", parameters), [&] { print_whole_step(); });
  }

  [[nodiscard]] std::string use_for(Value value, Value user) const override {
    return needs_lanes(function[user].op) ? on_lanes(value) : VectorPrinter::use_for(value, user);
  }

  /// The address of position 0.
  [[nodiscard]] std::string memory_of(const Node& node) const {
    switch (node.op) {
      case Op::element: return fmt::format("{} + {} + {}", array(node.immediate), use(node[1]), use(node[2]));
      case Op::table:
        return fmt::format("(const {}*)table{}", stored_name(function.buffers[node.immediate]),
                           node.immediate);
      case Op::input:
        return fmt::format("(const {0}*)launch.inputs[{1}].data + c.row * launch.inputs[{1}].stride",
                           storage_name(description.inputs[node.immediate].type), node.immediate);
      case Op::recall:
      case Op::output:
        return fmt::format("{} + c.row * ({})", result_array(node.immediate),
                           result_size(description.results[node.immediate]));
      default: return buffer(node.immediate);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> stride_of(const Node& access) const {
    const Node& position = function[access[0]];
    const bool has_more_parts = access.op == Op::element && (varying[access[1]] || varying[access[2]]);
    if (position.op != Op::lane_index || has_more_parts) return std::nullopt;
    return function.constant(position[1])->bits;
  }

  /// Finds the reals that are read from short rows, one for each lane. Both ends of a row must be read, to
  /// show that all of it is there.
  void find_columns(const Region& region) {
    constexpr std::int64_t widest_row = 4;
    std::map<std::tuple<std::int64_t, Value, std::int64_t>, std::map<std::int64_t, Value>> rows;
    for (const Value value : region.nodes) {
      const Node& node = function[value];
      if (is_control(node.op)) {
        find_columns(function.control(value).body);
        find_columns(function.control(value).otherwise);
      }
      if (node.op != Op::element || !is_real(node.type) || !function.constant(node[2])) continue;
      const std::int64_t width = stride_of(node).value_or(0);
      if (width > 1 && width <= widest_row && use(node[1]) == "0LL")
        rows[{node.immediate, function[node[0]][0], width}][function[node[2]].immediate] = value;
    }
    for (const auto& [key, by_offset] : rows) {
      const std::int64_t start = by_offset.begin()->first;
      if (by_offset.rbegin()->first != start + std::get<2>(key) - 1) continue;
      for (const auto& [offset, value] : by_offset) columns_[value] = offset - start;
    }
  }

  // An outlined function is passed only what its own nodes read.
  [[nodiscard]] std::string on_first_lane(Value position) const {
    return is_outlined ? use(position) + "[0]" : use(function[position][0]);
  }

  [[nodiscard]] std::string read(Value value) const {
    const Node& node = function[value];
    const std::string type = type_of(value);
    if (!varying[value]) return fmt::format("{}(({})[{}])", type, memory_of(node), use(node[0]));
    const std::string_view test = node.type == Type::boolean ? " != 0" : "";
    if (const auto column = columns_.find(value); column != columns_.end()) {
      return fmt::format("load_column<{0}, {1}, {2}>({3} + {4} - {2})", type, *stride_of(node),
                         column->second, memory_of(node), on_first_lane(node[0]));
    }
    if (const std::optional<std::int64_t> stride = stride_of(node))
      return fmt::format("load_lanes<{}, {}>({} + {}){}", type, *stride, memory_of(node),
                         on_first_lane(node[0]), test);
    if (node.op != Op::element)
      return fmt::format("gather<{}>({}, {}){}", type, memory_of(node), on_lanes(node[0]), test);
    return fmt::format("gather<{}>({}, {} + {} + {}){}", type, array(node.immediate), on_lanes(node[0]),
                       on_lanes(node[1]), on_lanes(node[2]), test);
  }

  [[nodiscard]] std::string write(Value value) const {
    const Node& node = function[value];
    const std::string memory = memory_of(node);
    const bool is_certain = use(node[2]) == "true";
    if (!varying[node[0]]) {
      return fmt::format("{}({})[{}] = {}", is_certain ? "" : fmt::format("if ({}) ", use(node[2])), memory,
                         use(node[0]), use(node[1]));
    }
    const std::string stored = on_lanes(node[1]) + (function[node[1]].type == Type::boolean ? " & 1" : "");
    const std::optional<std::int64_t> stride = stride_of(node);
    if (stride && is_certain)
      return fmt::format("store_lanes<{}>({} + {}, {})", *stride, memory, on_first_lane(node[0]), stored);
    // Unlike a buffer's, a result's position may be out of range on a lane that is not to store.
    if (stride == 1 && node.op == Op::store)
      return fmt::format("blend_into({} + {}, {}, {})", memory, on_first_lane(node[0]), stored,
                         on_lanes(node[2]));
    return fmt::format("store_some({}, {}, {}, {})", memory, use(node[0]), stored, on_lanes(node[2]));
  }

  std::string expression(Value value) override {
    const Node& node = function[value];
    switch (node.op) {
      case Op::sample_index: return "c.row + launch.first";
      case Op::element:
      case Op::input:
      case Op::recall:
      case Op::table:
      case Op::load: return read(value);
      case Op::store: return write(value);
      case Op::output:
        return fmt::format("if (launch.results[{}] != nullptr) {}", node.immediate, write(value));
      case Op::lane_index: return fmt::format("{} + lane_numbers() * {}", use(node[0]), use(node[1]));
      case Op::first_lane: return fmt::format("first_lane({})", on_lanes(node[0]));
      case Op::extract:
        return varying[node[0]] ? fmt::format("{}[{}]", use(node[0]), use(node[1])) : use(node[0]);
      case Op::convert:
        if (!varying[value]) return call(type_of(value), value);
        break;
      default: break;
    }
    const std::string whole = VectorPrinter::expression(value);
    return needs_lanes(node.op) && !varying[value] ? whole + "[0]" : whole;
  }

  std::map<Value, std::int64_t> columns_;
};

}  // namespace

HostProgram for_single_samples(const SampleProgram& program) { return SingleSamplePrinter(program).run(); }

}  // namespace kernelc::print
