#include "compiler/ir/interpreter.hpp"

#include <algorithm>
#include <stdexcept>

#include "compiler/ir/phases.hpp"

namespace kernelc::ir {
namespace {

std::int64_t checked(std::int64_t element, std::int64_t size) {
  if (element < 0 || element >= size) throw std::logic_error("an element is outside its array");
  return element;
}

Scalar take(const void* data, DType type, std::int64_t at) {
  if (type == DType::f64) return Scalar::of(static_cast<const double*>(data)[at]);
  if (type == DType::f32) return Scalar::of(static_cast<const float*>(data)[at]);
  if (type == DType::i64) return {static_cast<const std::int64_t*>(data)[at]};
  return {static_cast<const std::uint8_t*>(data)[at]};
}

void put(void* data, DType type, std::int64_t at, Scalar value) {
  if (type == DType::f64) {
    static_cast<double*>(data)[at] = value.real();
  } else if (type == DType::f32) {
    static_cast<float*>(data)[at] = static_cast<float>(value.real());
  } else if (type == DType::i64) {
    static_cast<std::int64_t*>(data)[at] = value.bits;
  } else {
    static_cast<std::uint8_t*>(data)[at] = static_cast<std::uint8_t>(value.bits);
  }
}

}  // namespace

Interpreter::Interpreter(const Function& function, const Description& description, const abi::Launch& launch,
                         MathsFamily family, std::int64_t row, std::optional<int> task)
    : function_(function),
      description_(description),
      launch_(launch),
      family_(family),
      row_(row),
      task_(task) {
  for (std::size_t i = 0; i < function.nodes.size(); ++i)
    values_.push_back(function.constant(static_cast<Value>(i)));
  for (const Buffer& buffer : function.buffers) buffers_.emplace_back(buffer.size);
}

void Interpreter::run(std::span<const Value> nodes) {
  work_ += std::ssize(nodes);
  for (const Value value : nodes) execute(value);
}

Scalar Interpreter::get(Value value) const {
  const std::optional<Scalar>& known = values_[value];
  if (!known) throw std::logic_error("a value is used before it is defined");
  return *known;
}

void Interpreter::assign(const Values& to, const Values& from) {
  handed_on_.clear();
  for (const Value value : from) handed_on_.push_back(get(value));
  for (std::size_t i = 0; i < to.size(); ++i) values_[to[i]] = handed_on_.at(i);
}

void Interpreter::execute(Value value) {
  const Node& node = function_[value];
  std::array<Scalar, 3> operands{};
  Scalar* next = operands.data();
  for (const Value operand : node.slots) {
    if (operand != Value::none) *next++ = get(operand);
  }
  if (can_evaluate(node.op)) {
    values_[value] = evaluate(function_, node, operands, family_);
  } else if (node.op == Op::branch) {
    const Control& control = function_.control(value);
    const Region& arm = operands[0].bits != 0 ? control.body : control.otherwise;
    run(arm.nodes);
    assign(control.results, arm.yields);
  } else if (is_control(node.op)) {
    repeat(function_.control(value), operands[0].bits, operands[1].bits);
  } else {
    access(value, operands);
  }
}

void Interpreter::access(Value value, const std::array<Scalar, 3>& operands) {
  const Node& node = function_[value];
  const std::int64_t element = operands[0].bits;
  switch (node.op) {
    case Op::sample_index: values_[value] = {launch_.first + row_}; break;
    case Op::seed: values_[value] = {launch_.seed}; break;
    case Op::given: values_[value] = {std::int64_t{launch_.inputs[node.immediate].data != nullptr}}; break;
    case Op::is_shared: values_[value] = {std::int64_t{launch_.inputs[node.immediate].stride == 0}}; break;
    case Op::is_kept: values_[value] = {std::int64_t{launch_.results[node.immediate] != nullptr}}; break;
    case Op::task: values_[value] = {std::int64_t{task_ == node.immediate}}; break;
    case Op::extent: values_[value] = {launch_.shared->sizes[node.immediate]}; break;
    case Op::publish: shared_word(node.immediate) = operands[0].bits; break;
    case Op::prepared: values_[value] = {shared_word(node.immediate)}; break;
    case Op::element:
      values_[value] = read(node.immediate, element + operands[1].bits + operands[2].bits);
      break;
    case Op::fill: fill(node.immediate, element, operands[1]); break;
    case Op::accumulate:
      fill(node.immediate, element, Scalar::of(read(node.immediate, element).real() + operands[1].real()));
      break;
    case Op::lane_max:
    case Op::stale: values_[value] = operands[0]; break;
    case Op::interval: values_[value] = interval(node.immediate, operands[0].real(), operands[1].bits); break;
    case Op::note: see_note(node); break;
    case Op::demand: break;
    case Op::waits: values_[value] = Scalar{}; break;
    case Op::input: values_[value] = read(node.immediate, element); break;
    case Op::output:
      if (operands[2].bits != 0) write(node.immediate, element, operands[1]);
      break;
    case Op::recall: values_[value] = recall(node.immediate, element); break;
    case Op::table: values_[value] = function_.buffers[node.immediate].contents.at(element); break;
    case Op::load: values_[value] = buffers_[node.immediate].at(element); break;
    case Op::store:
      if (operands[2].bits != 0) buffers_[node.immediate].at(element) = operands[1];
      break;
    default: throw std::logic_error("an operation is left that has no meaning of its own");
  }
}

void Interpreter::repeat(const Control& control, std::int64_t first, std::int64_t end) {
  const bool is_counted = control.index != Value::none;
  assign(control.parameters, control.initial);
  // A `while` that does not end mostly goes round in a cycle, whose laps can be left out. Brent's way finds
  // it.
  std::vector<Scalar> earlier;
  std::int64_t period = 0;
  std::int64_t longest_period = 1024;
  for (std::int64_t i = first; get(control.parameters[0]).bits != 0 && (!is_counted || i < end); ++i) {
    const auto is_same = [&](Value value, Scalar before) { return get(value).bits == before.bits; };
    ++period;
    if (std::ranges::equal(control.parameters, earlier, is_same)) {
      i += (end - 1 - i) / period * period;
      earlier.clear();
    } else if (period == longest_period && is_counted && is_self_contained(control)) {
      earlier.clear();
      for (const Value value : control.parameters) earlier.push_back(get(value));
      longest_period *= 2;
      period = 0;
    }
    if (is_counted) values_[control.index] = {i};
    run(control.body.nodes);
    assign(control.parameters, control.body.yields);
  }
  assign(control.results, control.parameters);
}

bool Interpreter::is_self_contained(const Control& loop) const {
  bool is_so = std::ranges::count(loop.body.yields, loop.index) == 0;
  function_.walk(loop.body, [&](Value value) {
    is_so &= !has_effect(function_[value].op) && function_[value].op != Op::store;
    function_.each_read(value, [&](Value read) { is_so &= read != loop.index; });
  });
  return is_so;
}

abi::Count& Interpreter::shared_word(std::int64_t word) const {
  return reinterpret_cast<abi::Count*>(launch_.shared)[word];
}

Scalar Interpreter::read(std::int64_t which, std::int64_t element) const {
  const InputInfo& info = description_.inputs.at(which);
  const abi::Input& input = launch_.inputs[which];
  if (input.data == nullptr) throw std::logic_error("an input is read that was not given");
  const DType type = part_type(info.type);
  if (info.kind != InputInfo::Kind::array && !info.is_fitted() && !info.has_rows())
    return take(input.data, type, row_ * input.stride + checked(element, input.size));
  return take(input.data, type, checked(element, std::max<std::int64_t>(input.size, parts_of(info.type))));
}

Scalar Interpreter::interval(std::int64_t table, double x, std::int64_t count) const {
  std::int64_t passed = 0;
  for (std::int64_t most = count - 2; passed < most;) {
    const std::int64_t middle = passed + (most - passed + 1) / 2;
    if (read(table, middle).real() <= x) {
      passed = middle;
    } else {
      most = middle - 1;
    }
  }
  return {passed};
}

void Interpreter::fill(std::int64_t table, std::int64_t element, Scalar value) const {
  const abi::Input& input = launch_.inputs[table];
  put(const_cast<void*>(input.data), part_type(description_.inputs.at(table).type),
      checked(element, input.size), value);
}

// A sample with no rows may still read the first one of all.
std::int64_t Interpreter::place_in_result(const ResultInfo& info, std::int64_t element) const {
  std::int64_t row_size = parts_of(info.type);
  for (const std::int64_t extent : info.shape) row_size *= extent < 0 ? 1 : extent;
  if (description_.is_ragged(info.shape)) {
    const InputInfo* start = description_.input_of_size(InputInfo::Kind::start, info.shape);
    const auto* starts =
        static_cast<const abi::Count*>(launch_.inputs[start - description_.inputs.data()].data);
    return checked(element, std::max<std::int64_t>(starts[row_ + 1], 1) * row_size);
  }
  const bool is_named = !info.shape.empty() && info.shape[0] < 0;
  const std::int64_t rows = is_named ? launch_.shared->sizes[size_named_by(info.shape[0])] : 1;
  return row_ * rows * row_size + checked(element, std::max<std::int64_t>(rows, 1) * row_size);
}

Scalar Interpreter::recall(std::int64_t which, std::int64_t element) const {
  const ResultInfo& info = description_.results.at(which);
  return take(launch_.results[which], part_type(info.type), place_in_result(info, element));
}

void Interpreter::write(std::int64_t which, std::int64_t element, Scalar value) const {
  const ResultInfo& info = description_.results.at(which);
  if (void* data = launch_.results[which])
    put(data, part_type(info.type), place_in_result(info, element), value);
}

void interpret(const Function& function, const Description& description, const abi::Launch& launch,
               MathsFamily family) {
  for (std::int64_t row = 0; row < launch.samples; ++row)
    Interpreter(function, description, launch, family, row).run(function.body.nodes);
}

void interpret_task(const Function& function, const Description& description, const abi::Launch& launch,
                    MathsFamily family, int task) {
  for (const Phases::Task& one : Phases(function).tasks) {
    if (one.number == task) Interpreter(function, description, launch, family, 0, task).run(one.region.nodes);
  }
}

}  // namespace kernelc::ir
