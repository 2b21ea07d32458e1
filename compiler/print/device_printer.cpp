#include "compiler/print/device_printer.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "compiler/print/printer.hpp"
#include "dsl/operation.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

/// Where a value, or an array, lies in a `Column`.
struct Place {
  std::string_view type;
  std::int64_t offset = 0;
  std::int64_t elements = 1;
};

/// Places follow one another with no padding: a column scales each offset by a multiple of 32, which aligns
/// it.
class Layout {
 public:
  Place add(Type type, std::int64_t elements) {
    const Place place{type == Type::boolean ? "u8" : name_of(type), bytes_, elements};
    const std::int64_t width = type == Type::boolean ? 1 : (type == Type::f32 ? 4 : 8);
    bytes_ += width * elements;
    return place;
  }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  std::int64_t bytes_ = 0;
};

std::string cell(std::string_view column, const Place& place, std::string_view element = "0") {
  return fmt::format("cell<{}>({}, {}, {})", place.type, column, place.offset, element);
}

std::string maths_name(dsl::Maths function, Type type) {
  if (type == Type::f32) return fmt::format("{}f", name_of(function));
  if (function == dsl::Maths::sin) return "sine";
  return std::string(function == dsl::Maths::cos ? "cosine" : name_of(function));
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
      : Printer(program, Device::cuda), is_moved_(find_moved(function)), arrays_(function.buffers.size()) {
    std::ranges::transform(function.buffers, std::back_inserter(holds_bits_), has_non_finite);
    members_.push_back({"row", "i64", carried_.add(Type::i64, 1)});
    for (const Value value : fields())
      members_.push_back(
          {field(value), name_of(function[value].type), carried_.add(function[value].type, 1)});
    for (const bool carried : {true, false}) {
      for (const BufferId id : arrays(carried))
        arrays_[id] =
            (carried ? carried_ : scratch_).add(function.buffers[id].type, function.buffers[id].size);
    }
    place_passed_values([&](Value value) {
      Place place = scratch_.add(function[value].type, 1);
      place.type = name_of(function[value].type);
      return cell("memory.scratch", place);
    });
  }

  DeviceProgram run() {
    for (BufferId id = 0; id < std::ssize(function.buffers); ++id)
      print_table("__device__ const", id, holds_bits_[id] ? Type::i64 : function.buffers[id].type);
    if (is_outlined) print_maths_apart();
    print_storage();
    // Through a reference, an outlined function would load `memory` again after each store.
    print_phases("INLINE void", "const Launch& launch, Carried& c, Memory memory");
    return {take_text(), carried_.bytes(), scratch_.bytes()};
  }

 private:
  struct Member {
    std::string name;
    std::string_view type;
    Place place;
  };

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

  /// NVRTC would inline each call, and take minutes over the hundreds in a long program.
  void print_maths_apart() {
    std::set<std::pair<dsl::Maths, Type>> used;
    function.walk(function.body, [&](Value value) {
      const Node& node = function[value];
      if (node.op == Op::maths) used.emplace(static_cast<dsl::Maths>(node.immediate), node.type);
    });
    for (const auto& [maths, type] : used) {
      line(fmt::runtime(arity(maths) == 1
                            ? "OUT_OF_LINE {0} called_{1}({0} a) {{ return {1}(a); }}"
                            : "OUT_OF_LINE {0} called_{1}({0} a, {0} b) {{ return {1}(a, b); }}"),
           name_of(type), maths_name(maths, type));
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
      const auto swap = [&](const Place& place) {
        line("swap_cells<{}>(a, b, {}, {});", place.type, place.offset, place.elements);
      };
      print_each(members_.size(), [&](std::size_t i) { swap(members_[i].place); });
      for (const BufferId id : arrays(true)) swap(arrays_[id]);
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

  // Short loops are unrolled already. NVRTC would unroll long ones too, slowly and into spills.
  void print_loop_hint() override { line("#pragma unroll 1"); }

  // NVRTC has no option that makes signed ints wrap.
  [[nodiscard]] std::string wrapping(const Node& node, std::string_view symbol) const {
    return fmt::format("i64(u64({}) {} u64({}))", use(node[0]), symbol, use(node[1]));
  }

  std::string expression(Value value) override {
    const Node& node = function[value];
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
        return fmt::format("write_result<{}>(launch.results[{}], c.row, {}, {}, {})",
                           storage_name(result.type), node.immediate, result_size(result), use(node[0]),
                           use(node[1]));
      }
      case Op::table:
        if (!holds_bits_[node.immediate]) return Printer::expression(value);
        return fmt::format("AS({}, BITS(f64, {}))", type_of(value), Printer::expression(value));
      case Op::load: return element(node);
      case Op::store: {
        const std::string condition = use(node[2]) == "true" ? "" : fmt::format("if ({}) ", use(node[2]));
        return fmt::format("{}{} = {}", condition, element(node), use(node[1]));
      }
      case Op::maths:
        return call(
            (is_outlined ? "called_" : "") + maths_name(static_cast<dsl::Maths>(node.immediate), node.type),
            value);
      case Op::rsqrt: return call(node.type == Type::f32 ? "rsqrtf" : "rsqrt", value);
      case Op::rare_divide: return call("rare_divide", value);
      case Op::abs: return call(node.type == Type::f64 && is_moved_[value] ? "clear_sign" : "ABS", value);
      case Op::rough_pow: return call("rough_pow", value);
      default: return Printer::expression(value);
    }
  }

  const ValueMap<bool> is_moved_;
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
