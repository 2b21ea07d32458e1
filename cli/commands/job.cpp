#include "cli/commands/job.hpp"

#include <thread>

#include "cache/cache.hpp"
#include "cli/commands/console.hpp"
#include "runtime/cpu/thread_count.hpp"

namespace kernelc::cli {
namespace {

bool leads(const Ranks* ranks) { return ranks == nullptr || ranks->in_world().rank == 0; }

RunCommand settled(RunCommand command, const std::optional<RunRecord>& like, const Ranks* ranks) {
  command.model.options.cache_folder = cache::default_folder();
  if (like) pin_hardware(*like, command.device, command.model.options.isa);
  // A launcher that binds each rank to its own cores has shared them out already.
  if (ranks != nullptr && command.threads == 0) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks->on_machine().count;
    command.threads = std::clamp(share, 1, default_thread_count());
  }
  return command;
}

Model load(const ModelChoice& choice, const Ranks* ranks) {
  Model model = Model::load(choice.file, choice.options);
  if (leads(ranks)) print_diagnostics(model.warnings());
  if (ranks != nullptr) model.take_gpu_in_turn(ranks->on_machine().rank);
  return model;
}

RunRequest with(RunRequest request, Progress progress) {
  request.progress = std::move(progress);
  return request;
}

}  // namespace

Job::Job(RunCommand given, const std::optional<RunRecord>& like, const Ranks* ranks, Progress progress)
    : command(settled(std::move(given), like, ranks)),
      model(load(command.model, ranks)),
      ensemble(assemble_ensemble(
          command.inputs, model.description(), leads(ranks) ? Warn(print_warning) : [](std::string_view) {})),
      request{.seed = command.seed,
              .first = command.first,
              .keep = command.keep,
              .threads = command.threads,
              .device = command.device,
              .mode = command.mode,
              .counts_stiff_samples = true},
      runner(model, ensemble, with(request, std::move(progress))) {
  if (ranks != nullptr) runner.stay_on_device();
}

}  // namespace kernelc::cli
