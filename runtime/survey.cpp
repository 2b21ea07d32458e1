#include "runtime/survey.hpp"

#include <algorithm>
#include <vector>

#include "module/mode.hpp"
#include "runtime/cpu/worker_memory.hpp"
#include "runtime/row_layout.hpp"

namespace kernelc {
namespace {

/// Runs all the launch's samples as one batch in the graph mode, but stops after `budget` steps of a vector.
abi::Tally try_on_cpu(const abi::Module& module, abi::Launch launch, abi::Count budget) {
  abi::Count next_row = 0;
  launch.next_row = &next_row;
  launch.claim = (launch.samples + module.lanes - 1) / module.lanes * module.lanes;
  launch.mode = static_cast<int>(Mode::graph);
  abi::Tally tally{};
  module.advance(&launch, WorkerMemory(module, launch).get(), budget, &tally);
  return tally;
}

}  // namespace

Workload survey(const abi::Module& module, const Description& description, const abi::Launch& launch) {
  constexpr abi::Count most_samples = 32;
  constexpr double most_operations = 1e7;
  // Samples that outlast the survey are taken to be this much longer.
  constexpr double unfinished_factor = 100;

  const RowLayout layout(description, launch);
  Workload workload{.samples = static_cast<double>(launch.samples),
                    .work = description.work,
                    .precision = description.precision,
                    .bytes_per_sample = static_cast<double>(layout.bytes_per_row()),
                    .shared_bytes = static_cast<double>(layout.shared_bytes())};
  abi::Launch few = launch;
  few.samples = std::min(launch.samples, most_samples);
  if (few.samples == 0 || !has_steps(description.work)) return workload;
  std::vector<abi::Input> inputs(launch.inputs, launch.inputs + description.inputs.size());
  for (abi::Input& input : inputs) input.stride *= launch.samples / few.samples;
  std::vector<void*> no_results(description.results.size());
  for (std::size_t i = 0; i < no_results.size(); ++i) {
    if (description.results[i].kind == ResultInfo::Kind::scratch) no_results[i] = launch.results[i];
  }
  few.inputs = inputs.data();
  few.results = no_results.data();

  const abi::Tally tally =
      try_on_cpu(module, few,
                 static_cast<abi::Count>(most_operations / description.work.per_step) + abi::steps_per_round);
  const double scale = tally.finished == few.samples ? 1 : unfinished_factor;
  workload.mean_steps = scale * static_cast<double>(tally.steps) / static_cast<double>(few.samples);
  workload.most_steps =
      std::max(workload.mean_steps, scale * (static_cast<double>(tally.rounds) - 0.5) * abi::steps_per_round);
  if (tally.steps > 0)
    workload.unrefilled_lane_use = static_cast<double>(tally.steps) / static_cast<double>(tally.lane_steps);
  return workload;
}

}  // namespace kernelc
