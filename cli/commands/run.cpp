#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "cache/cache.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/files/csv_writer.hpp"
#include "cli/files/npz_writer.hpp"
#include "cli/inputs/input_names.hpp"
#include "cli/report/failure_notice.hpp"
#include "cli/report/json_report.hpp"
#include "cli/report/progress_line.hpp"
#include "cli/report/summary.hpp"
#include "runtime/model.hpp"

namespace kernelc::cli {
namespace {

bool names_swept(std::string_view name, const GivenInput& swept) {
  return name == result_name(*swept.info) || name == swept.info->alias;
}

RunRequest make_request(const RunCommand& command, const Batch& batch) {
  RunRequest request{.samples = batch.samples,
                     .seed = command.seed,
                     .first = command.first,
                     .keep = command.keep,
                     .threads = command.threads,
                     .device = command.device,
                     .mode = command.mode,
                     .counts_stiff_samples = true};
  for (const GivenInput& input : batch.given) {
    request.inputs.push_back({input.info->name, input.values, input.origin});
  }
  for (const GivenInput& input : batch.swept) {
    request.inputs.push_back({input.info->name, input.values, input.origin});
    if (request.keep)
      std::erase_if(*request.keep, [&](const auto& name) { return names_swept(name, input); });
  }
  return request;
}

RunResult run_with_progress(const Model& model, RunRequest request) {
  ProgressLine progress;
  if (isatty(STDERR_FILENO) != 0) request.progress = std::bind_front(&ProgressLine::update, &progress);
  return model.run(request);
}

/// The swept values lead the results. They move there from the inputs, so they take no more memory.
void add_swept_results(RunResult& run, std::vector<GivenInput> swept, const RunCommand& command) {
  auto place = run.results.begin();
  for (GivenInput& input : swept) {
    const auto names_input = [&](const std::string& name) { return names_swept(name, input); };
    if (command.keep && std::ranges::none_of(*command.keep, names_input)) continue;
    place = std::next(run.results.insert(place, {result_name(*input.info), std::move(input.values)}));
  }
}

/// The inputs are freed on return, which leaves their room to the statistics.
RunResult run_batch(const Model& model, const RunCommand& command) {
  Batch batch = assemble_batch(command.inputs, model.description(), print_warning);
  RunResult run = run_with_progress(model, make_request(command, batch));
  add_swept_results(run, std::move(batch.swept), command);
  return run;
}

void write_results(const Destination& destination, std::span<const NamedArray> results) {
  AtomicFile file(destination.path);
  switch (destination.format) {
    case Destination::Format::npz: write_npz(file, results); break;
    case Destination::Format::csv: write_csv(file, results); break;
  }
  file.commit();
}

}  // namespace

ExitStatus execute(const RunCommand& command) {
  if (command.out) check_writable(command.out->path);
  LoadOptions options = command.model.options;
  options.cache_folder = cache::default_folder();
  const Model model = Model::load(command.model.file, options);
  print_diagnostics(model.warnings());

  Report report{.model = model.description().name,
                .run = run_batch(model, command),
                .isa = model.isa(),
                .precision = model.description().precision,
                .seed = command.seed,
                .first = command.first,
                .cache = model.cache_use(),
                .compile_seconds = model.compile_seconds(),
                .is_kernel = model.description().is_kernel,
                .is_built = model.is_built()};
  if (const std::optional<RunResult::Gpu>& gpu = report.run.gpu) {
    report.compile_seconds += gpu->load_seconds;
    if (gpu->cache_use == CacheUse::miss) report.cache = CacheUse::miss;
  }
  if (!report.run.gpu_passed_over.empty()) print_warning("ran on the CPU: " + report.run.gpu_passed_over);
  if (command.out) write_results(*command.out, report.run.results);
  if (command.json) {
    print(render_json(report));
  } else if (!command.out) {
    print(render_summary(report));
  }
  if (report.run.failed_samples() == 0) return ExitStatus::success;
  print_warning(render_failure_notice(report));
  return ExitStatus::samples_failed;
}

}  // namespace kernelc::cli
