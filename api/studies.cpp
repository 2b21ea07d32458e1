#include "api/command.hpp"
#include "api/outcome.hpp"
#include "api/report.hpp"
#include "api/requests.hpp"
#include "study/mpi/cpus.hpp"
#include "study/mpi/join.hpp"
#include "study/review.hpp"
#include "study/run_study.hpp"

namespace kernelc::c_api {
namespace {

study::Holding read_holding(std::int32_t number) {
  switch (number) {
    case KERNELC_HOLD_WHAT_FITS: return study::Holding::what_fits;
    case KERNELC_HOLD_ALL: return study::Holding::all;
    case KERNELC_HOLD_NOTHING: return study::Holding::nothing;
    default: throw Error("there is no way of holding results numbered " + std::to_string(number));
  }
}

std::vector<NamedView> read_results(const kernelc_result* results, std::size_t count) {
  std::vector<NamedView> views;
  for (const kernelc_result& result : listed(results, count, "`results`"))
    views.push_back(read_result(result));
  return views;
}

RunResult figures_of(const kernelc_report& report) {
  RunResult run{.steps = report.steps,
                .turned_stiff = report.stiff,
                .rounds = report.rounds,
                .lane_use = report.lane_use,
                .lanes = report.lanes,
                .threads = report.threads,
                .seconds = report.seconds};
  if (non_null(report.device, "the report's device") == name_of(Device::cuda)) run.device = Device::cuda;
  for (const Mode mode : all_modes) {
    if (non_null(report.mode, "the report's mode") == name_of(mode)) run.mode = mode;
  }
  return run;
}

RunResult inputs_as_results(study::Ensemble& ensemble) {
  RunResult inputs{.samples = ensemble.samples};
  for (study::SharedInput& input : ensemble.shared)
    inputs.results.push_back({input.info->name, std::move(input.values)});
  for (const study::VaryingInput& input : ensemble.varying)
    inputs.results.push_back({input.info->name, input.rows(0, ensemble.samples)});
  for (const study::RaggedColumn& input : ensemble.ragged) {
    if (input.info != nullptr)
      inputs.results.push_back({input.info->name, input.entries(0, ensemble.samples)});
  }
  return inputs;
}

}  // namespace
}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

kernelc_error* kernelc_run_study(const kernelc_command* command, kernelc_outcome** outcome) {
  return guarded([&] {
    *non_null(outcome, "the place for the outcome") = nullptr;
    const tools::Call call = read_call(non_null(command, "the command"));
    study::Study wanted = read_study(*command, call);
    const study::Holding holding = read_holding(command->holding);
    std::unique_ptr<study::Ranks> ranks;
    if (const auto launch = command->uses_mpi ? study::launch_from_environment() : std::nullopt) {
      ranks = join_ranks(*launch);
      share_cpus(wanted, ranks.get(), call.listener.warn);
    }
    std::optional<study::Outcome> made = run_study(wanted, call.listener, holding, ranks.get());
    if (ranks) ranks->leave();
    if (made) *outcome = new OwningOutcome(std::move(*made));
  });
}

kernelc_error* kernelc_review(const kernelc_command* command, const kernelc_report* report,
                              kernelc_outcome** outcome) {
  return guarded([&] {
    *non_null(outcome, "the place for the outcome") = nullptr;
    const tools::Call call = read_call(non_null(command, "the command"));
    const std::vector<NamedView> results =
        read_results(non_null(report, "the report")->results, report->result_count);
    *outcome =
        new OwningOutcome(review(read_study(*command, call), call.listener, results, figures_of(*report)));
  });
}

kernelc_error* kernelc_statistics(const kernelc_result* results, std::size_t count, char** json) {
  return guarded_text(json, [&] { return study::statistics_as_json(read_results(results, count)); });
}

kernelc_error* kernelc_read_inputs(const kernelc_command* command, kernelc_model** model,
                                   kernelc_report** inputs) {
  return guarded([&] {
    *non_null(model, "the place for the model") = nullptr;
    *non_null(inputs, "the place for the inputs") = nullptr;
    const tools::Call call = read_call(non_null(command, "the command"));
    study::Job job(read_study(*command, call), call.listener);
    auto variant = std::make_unique<kernelc_model>(job.model);
    *inputs = new OwningReport({}, inputs_as_results(job.ensemble));
    *model = variant.release();
  });
}
