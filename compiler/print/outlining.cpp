#include "compiler/print/outlining.hpp"

#include "compiler/ir/timing.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

// In nodes. Values that go through memory cost time, so a program that compiles in seconds stays whole.
constexpr std::size_t longest_whole_program = 16'000;
// On a CPU, outlining would also cost the common step its strips, so rare arms may add this many.
constexpr std::size_t spare_for_rare_arms = 30'000;
constexpr int longest_part = 300;

// Each loop adds to the work of every pass over its function's loops.
int weight_of(const Node& node) { return node.op == Op::loop ? 50 : 1; }

int measure(const Function& function, const Region& region, ValueMap<int>& length) {
  int total = 0;
  for (const Value value : region.nodes) {
    length[value] = weight_of(function[value]);
    if (is_control(function[value].op))
      length[value] += measure(function, function.control(value).body, length) +
                       measure(function, function.control(value).otherwise, length);
    total += length[value];
  }
  return total;
}

std::size_t length_of_rare_arms(const Function& function) {
  ValueMap<int> length = function.map(0);
  const Region& step = function.control(Phases(function).steps).body;
  measure(function, step, length);
  std::size_t total = 0;
  for (const Value value : step.nodes) total += is_rare(function, value) ? length[value] : 0;
  return total;
}

}  // namespace

std::int64_t elements_in_buffers(const Function& function) {
  std::int64_t elements = 0;
  for (const Buffer& buffer : function.buffers) elements += buffer.contents.empty() ? buffer.size : 0;
  return elements;
}

bool has_large_arrays(const Function& function) {
  constexpr std::int64_t large = 1000;
  return elements_in_buffers(function) > large;
}

bool Outlining::is_needed(const Function& function, Device device) {
  std::size_t length = function.nodes.size();
  function.walk(function.body, [&](Value value) { length += weight_of(function[value]) - 1; });
  if (length <= longest_whole_program) return false;
  return device != Device::cpu || has_large_arrays(function) ||
         length > longest_whole_program + std::min(length_of_rare_arms(function), spare_for_rare_arms);
}

Outlining::Outlining(const Function& function, const Phases& phases, Device device)
    : function_(function),
      length_(function.map(0)),
      made_in_(function.map(0)),
      is_passed_on_(function.map(false)),
      is_listed_(function.map(false)) {
  if (!is_needed(function, device)) return;
  measure(function, function.body, length_);
  const Control& steps = function.control(phases.steps);
  // With no steps, the start is the hot code.
  if (device == Device::cpu && phases.has_steps) {
    find_lists(phases.start, true);
    find_lists(steps.body, false);
    find_lists(phases.finish, false);
  }
  for (const Phases::Task& task : phases.tasks) follow(task.region, 0);
  follow(phases.start, 0);
  note_reads(steps.initial, 0);
  for (const Region* phase : {&steps.body, &phases.finish}) {
    follow(phases.repeated, 0);
    follow(*phase, 0);
  }
}

void Outlining::find_lists(const Region& region, bool is_start) {
  constexpr int fewest_accesses = 32;
  constexpr std::size_t longest_gap = 12;
  constexpr int longest_branch = 8;
  std::size_t first = 0;
  std::size_t end = 0;
  int accesses = 0;
  const auto close = [&] {
    for (std::size_t i = first; accesses >= fewest_accesses && i < end; ++i)
      is_listed_[region.nodes[i]] = true;
    accesses = 0;
  };
  for (std::size_t i = 0; i < region.nodes.size(); ++i) {
    const Value value = region.nodes[i];
    const Op op = function_[value].op;
    const bool reads_input = op == Op::branch && function_[function_[value][0]].op == Op::given &&
                             length_[value] <= longest_branch;
    if (reads_input || op == Op::given || op == Op::input || op == Op::output ||
        (is_start && op == Op::store)) {
      if (accesses++ == 0) first = i;
      end = i + 1;
    } else if (is_control(op) || op == Op::paired_sin || op == Op::paired_cos || i >= end + longest_gap) {
      // A pair declares a variable, which a loop over statements could not hand on.
      close();
    }
    if (!is_control(op)) continue;
    find_lists(function_.control(value).body, false);
    find_lists(function_.control(value).otherwise, false);
  }
  close();
}

std::vector<Region> Outlining::of(const Region& region) const {
  std::vector<Region> parts(1);
  int length = 0;
  for (const Value value : region.nodes) {
    // One call gives a sine and the cosine after it.
    const bool is_full =
        length + length_[value] > longest_part && function_[value].op != Op::paired_cos && !is_listed_[value];
    if (length > 0 && (is_full || is_listed_[value] != is_listed_[parts.back().nodes.back()])) {
      parts.emplace_back();
      length = 0;
    }
    parts.back().nodes.push_back(value);
    length += length_[value];
  }
  if (parts.size() == 1 && (region.nodes.empty() || !is_listed_[region.nodes[0]])) parts.clear();
  return parts;
}

void Outlining::follow(const Region& region, Number part) {
  const std::vector<Region> parts = of(region);
  for (const Region& stretch : parts) {
    const Number own = ++count_;
    for (const Value value : stretch.nodes) follow(value, own);
  }
  if (parts.empty()) {
    for (const Value value : region.nodes) follow(value, part);
  }
  note_reads(region.yields, part);
}

void Outlining::follow(Value value, Number part) {
  if (is_listed_[value]) {
    function_.walk({{value}}, [&](Value node) {
      for (const Value made : function_.defined_by(node))
        is_passed_on_[made] = function_[made].type != Type::none;
    });
  }
  note_reads(function_[value].operands(), part);
  for (const Value made : function_.defined_by(value)) made_in_[made] = part;
  if (!is_control(function_[value].op)) return;
  const Control& control = function_.control(value);
  note_reads(control.initial, part);
  for (const Value parameter : control.parameters) made_in_[parameter] = part;
  if (control.index != Value::none) made_in_[control.index] = part;
  follow(control.body, part);
  follow(control.otherwise, part);
}

void Outlining::note_reads(std::span<const Value> values, Number part) {
  for (const Value value : values) {
    if (made_in_[value] != part && !function_.constant(value)) is_passed_on_[value] = true;
  }
}

}  // namespace kernelc::print
