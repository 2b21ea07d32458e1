#include "compiler/replay/stepwise.hpp"

#include <algorithm>

namespace kernelc::replay {

Stepwise::Stepwise(const Sample& sample, const Form& form)
    : Interpreter(form.function, sample.program.description, sample.launch, sample.program.family),
      sample_(sample),
      form_(form),
      loop_(form.function.control(form.steps)) {
  const ir::Values& nodes = function_.body.nodes;
  const auto steps = std::ranges::find(nodes, form.steps);
  start_ = {nodes.begin(), steps};
  finish_ = {steps + 1, nodes.end()};
}

void Stepwise::start() {
  run(start_);
  assign(loop_.parameters, loop_.initial);
}

void Stepwise::step() {
  run(loop_.body.nodes);
  assign(loop_.parameters, loop_.body.yields);
}

std::uint8_t Stepwise::finish() {
  assign(loop_.results, loop_.parameters);
  run(finish_);
  const auto status = std::ranges::find(description_.results, "status", &ResultInfo::name);
  return *static_cast<const std::uint8_t*>(sample_.launch.results[status - description_.results.begin()]);
}

std::uint8_t Stepwise::run_to_end() {
  start();
  while (goes_on()) step();
  return finish();
}

Checkpoint Stepwise::save() const {
  Checkpoint checkpoint;
  for (const ir::Value value : form_.parameters)
    checkpoint.push_back(value != ir::Value::none ? values_[value] : std::nullopt);
  for (const auto& [id, size] : form_.buffers) {
    checkpoint.resize(checkpoint.size() + size);
    if (id) std::ranges::copy(buffers_[*id], checkpoint.end() - size);
  }
  return checkpoint;
}

void Stepwise::restore(const Checkpoint& checkpoint) {
  auto next = checkpoint.begin();
  for (const ir::Value value : form_.parameters) {
    if (value != ir::Value::none) values_[value] = *next;
    ++next;
  }
  for (const auto& [id, size] : form_.buffers) {
    if (id) buffers_[*id].assign(next, next + size);
    next += size;
  }
}

// Every turn of every loop comes by here.
void Stepwise::assign(const ir::Values& to, const ir::Values& from) {
  constexpr std::int64_t nodes_between_interruptions = 1'000'000;
  Interpreter::assign(to, from);
  if (work() < next_interruption_ || !sample_.interruption) return;
  next_interruption_ = work() + nodes_between_interruptions;
  sample_.interruption();
}

double Stepwise::number(ir::Value value) const {
  return is_real(function_[value].type) ? get(value).real() : static_cast<double>(get(value).bits);
}

}  // namespace kernelc::replay
