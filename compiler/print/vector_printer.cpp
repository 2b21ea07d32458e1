#include "compiler/print/vector_printer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "compiler/print/parts.hpp"
#include "dsl/operation.hpp"

namespace kernelc::print {

using namespace ir;

namespace {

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

/// Such as the positions in a sparse matrix. They are stored narrow.
bool is_long_table_of_ints(const Buffer& buffer) {
  constexpr std::int64_t longest_short_table = 64;
  return buffer.type == Type::i64 && std::ssize(buffer.contents) > longest_short_table &&
         std::ranges::all_of(buffer.contents, [](Scalar number) { return std::in_range<int>(number.bits); });
}

}  // namespace

VectorPrinter::VectorPrinter(const SampleProgram& program, ValueMap<bool> varying_values)
    : Printer(program, Device::cpu),
      varying(std::move(varying_values)),
      overlay(is_outlined ? Overlay(function, phases) : Overlay()),
      only_selects_(find_select_conditions(function)) {
  function.walk(function.body, [&](Value value) {
    if (is_control(function[value].op) && value != phases.steps && varying[value])
      throw std::logic_error("control that differs between lanes was not masked");
  });
  for (const Value value : is_outlined ? phases.kept : Values()) {
    const std::string type = VectorPrinter::type_of(value);
    fields_in_arrays[value] = fmt::format("kept_{}[{}]", type, kept_[type]++);
  }
  place_passed_values([&](Value value) {
    const std::string type = VectorPrinter::type_of(value);
    return fmt::format("s.passed_{}[{}]", type, passed_[type]++);
  });
}

std::string VectorPrinter::vector_name(Type type) {
  return type == Type::boolean ? "mask" : fmt::format("v{}", name_of(type));
}

std::string VectorPrinter::type_of(Value value) const {
  return varying[value] ? vector_name(function[value].type) : Printer::type_of(value);
}

std::string VectorPrinter::on_lanes(Value value) const {
  if (varying[value]) return use(value);
  const Type type = function[value].type;
  return fmt::format("{}({})", type == Type::boolean ? "to_all_lanes" : vector_name(type), use(value));
}

std::string VectorPrinter::use_for(Value value, Value user) const {
  return varying[user] ? on_lanes(value) : use(value);
}

// LLVM does well with a comparison that goes straight into selects, and may see a `min` or a `max` in it.
bool VectorPrinter::is_narrow(Value condition) const {
  return only_selects_[condition] && function[condition].op >= Op::less &&
         function[condition].op <= Op::not_equal;
}

std::string VectorPrinter::buffer(BufferId id) const {
  if (overlay.offsets.contains(id))
    return fmt::format("(s.pool_{} + {})", name_of(function.buffers[id].type), overlay.offsets.at(id));
  return fmt::format("{}.buffer{}", phases.buffer_is_carried[id] ? "c" : "s", id);
}

// One part holds the long tables, so that the others need not parse them, nor the cache hold copies.
void VectorPrinter::print_tables() {
  for (BufferId id = 0; id < std::ssize(function.buffers); ++id) {
    const Buffer& table = function.buffers[id];
    if (!is_long_table_of_ints(table)) {
      print_table("constexpr", id, table.type);
      continue;
    }
    std::vector<std::int64_t> numbers;
    for (const Scalar number : table.contents) numbers.push_back(number.bits);
    line("SHARED_TABLE {} table{}[{}]", stored_name(table), id, table.size);
    line("#if IN_PART(0)\n= {{{}}}\n#endif\n;\n", fmt::join(numbers, ","));
  }
}

std::string_view VectorPrinter::stored_name(const Buffer& buffer) {
  if (!is_long_table_of_ints(buffer)) return buffer.type == Type::boolean ? "u8" : name_of(buffer.type);
  const auto is_short = [](Scalar number) { return std::in_range<unsigned short>(number.bits); };
  return std::ranges::all_of(buffer.contents, is_short) ? "unsigned short" : "int";
}

void VectorPrinter::declare_fields() {
  for (const Value value : fields()) {
    if (!fields_in_arrays.contains(value)) line("{} {};", type_of(value), field(value));
  }
  for (const auto& [type, count] : kept_) line("{0} kept_{0}[{1}];", type, count);
}

void VectorPrinter::declare_arrays(bool carried) {
  for (const BufferId id : arrays(carried)) {
    if (overlay.offsets.contains(id)) continue;
    line("{} buffer{}[{}];", array_element(function.buffers[id].type), id, function.buffers[id].size);
  }
  if (carried) return;
  for (const auto& [type, size] : overlay.pool_sizes)
    line("{} pool_{}[{}];", array_element(type), name_of(type), size);
}

void VectorPrinter::declare_scratch_values() {
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    if (description.inputs[i].kind == InputInfo::Kind::table) line("i64 last_interval{};", i);
  }
  for (const auto& [type, count] : passed_) line("{0} passed_{0}[{1}];", type, count);
}

HostProgram VectorPrinter::take_program() {
  // The first part also has the schedules, which take as long to compile as so much of a program.
  constexpr std::size_t size_of_schedules = 600;
  const std::size_t other_size = operations_printed() - std::reduce(sizes_apart_.begin(), sizes_apart_.end());
  const Parts parts = share_among_parts(sizes_apart_, other_size + size_of_schedules);
  std::string source;
  for (std::size_t i = 0; i < sizes_apart_.size(); ++i)
    source += fmt::format("#define PART_OF_{} {}\n", i, parts.of_function[i]);
  source += take_text();
  return {.source = std::move(source),
          .maths = std::move(maths_),
          .has_steps = phases.has_steps,
          .takes_few_passes = takes_few_passes_,
          .parts = parts.count};
}

void VectorPrinter::print_apart(std::string_view head, const Body& body) {
  takes_few_passes_ = true;
  print_in_any_part(head, body);
}

void VectorPrinter::print_in_any_part(std::string_view head, const Body& body) {
  line("APART {};\n#if IN_PART(PART_OF_{})", head, sizes_apart_.size());
  const std::size_t before = operations_printed();
  block(head, body, "}\n#endif\n");
  sizes_apart_.push_back(operations_printed() - before);
}

std::size_t VectorPrinter::maths_slot(std::string_view name, Type type) {
  const MathsImport import{name, type};
  const auto slot = static_cast<std::size_t>(std::ranges::find(maths_, import) - maths_.begin());
  if (slot == maths_.size()) maths_.push_back(import);
  return slot;
}

std::string VectorPrinter::expression(Value value) {
  const Node& node = function[value];
  const bool first_varies = node[0] != Value::none && varying[node[0]];
  switch (node.op) {
    case Op::interval:
      return fmt::format("find_interval({0}, any_one({1}), {2}, s.last_interval{3})", array(node.immediate),
                         use(node[1]), on_lanes(node[0]), node.immediate);
    case Op::rare_pow:
    case Op::maths: {
      const std::string_view name =
          name_of(node.op == Op::rare_pow ? dsl::Maths::pow : static_cast<dsl::Maths>(node.immediate));
      return call(fmt::format("call_maths</* {} */ {}>", name, maths_slot(name, node.type)), value);
    }
    case Op::paired_sin:
      line("{} {}_cosine;", vector_name(node.type), name(value));
      return fmt::format("call_sincos<{}>({}, {}_cosine)", maths_slot("sincos", node.type), operand(value, 0),
                         name(value));
    case Op::paired_cos: return name(node[1]) + "_cosine";
    case Op::less:
    case Op::less_equal:
    case Op::equal:
    case Op::not_equal:
      if (varying[value])
        return fmt::format("{}(AS(mask, {}))", is_narrow(value) ? "" : "held_wide",
                           Printer::expression(value));
      break;
    case Op::logical_not:
      if (varying[value]) return "~" + operand(value, 0);
      break;
    case Op::select:
      if (first_varies) return call(is_narrow(node[0]) ? "BLEND" : "blend_wide", value);
      break;
    case Op::lane_max:
      if (first_varies) return fmt::format("__builtin_reduce_max({})", use(node[0]));
      break;
    case Op::any:
      if (first_varies) return fmt::format("on_any_lane({})", use(node[0]));
      break;
    default: break;
  }
  return Printer::expression(value);
}

}  // namespace kernelc::print
