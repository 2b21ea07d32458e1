#include "runtime/replay/replay.hpp"

#include <fmt/format.h>

#include "compiler/replay/diagnosis.hpp"
#include "compiler/replay/trace.hpp"
#include "runtime/cpu/runner.hpp"
#include "runtime/fitting.hpp"
#include "runtime/replay/from_results.hpp"
#include "runtime/replay/replay_loader.hpp"
#include "support/float_mode.hpp"

namespace kernelc {
namespace {

/// One of a model's programs, with the sample's inputs and its tables.
class BoundReplay {
 public:
  BoundReplay(const Model& model, const RunRequest& request, ProgramChoice choice)
      : model_(model),
        request_(request_for_replay(model.description(), request)),
        choice_(choice),
        program_(model.replay_loader().program(model, choice)),
        binding_(program_.description, request_),
        fitting_(program_.description, binding_, request_,
                 [this](int task) {
                   ir::interpret_task(program_.exact.function, program_.description, binding_.launch(),
                                      program_.family, task);
                 }),
        sample_{program_, binding_.launch(), [this] {
                  if (request_.progress) request_.progress(0, 1);
                }} {}

  [[nodiscard]] const replay::Sample& sample() const { return sample_; }

  [[nodiscard]] replay::Ending follow() const {
    return replay::follow(sample_, [this](std::int64_t interval) { return find_shortcut(interval); });
  }

 private:
  [[nodiscard]] std::optional<replay::Shortcut> find_shortcut(std::int64_t interval) const {
    const LoadedModule* module =
        model_.replay_loader().with_checkpoints(model_, choice_, sample_.interruption);
    if (module == nullptr) return std::nullopt;
    return replay::find_shortcut(program_, interval, [&](std::int64_t delay, std::int64_t steps_between) {
      return run_with_checkpoints(*module, delay, steps_between);
    });
  }

  [[nodiscard]] std::vector<std::int64_t> run_with_checkpoints(const LoadedModule& module, std::int64_t delay,
                                                               std::int64_t interval) const {
    RunRequest request = request_;
    request.inputs.push_back({replay::checkpoint_delay, View(&delay, Element::i64, {})});
    request.inputs.push_back({replay::checkpoint_interval, View(&interval, Element::i64, {})});
    if (request.keep) request.keep->emplace_back(replay::checkpoints_result);
    const Description& description = module.description();
    Binding binding(description, request);
    const WorkerMemory task_memory(module.code(), {.mode = static_cast<int>(Mode::persistent)});
    const Fitting fitting(description, binding, request, [&](int task) {
      module.code().prepare(&binding.launch(), task, task_memory.get());
    });
    std::ignore = CpuRunner(module.code(), description.work, binding.launch(), Mode::persistent, 1)
                      .run(request.progress);
    // The replay skips the steps that would have filled it.
    binding_.results.copy_scratch(binding.results);
    const RunResult result{.results = binding.results.take_kept()};
    const auto words = result[replay::checkpoints_result].elements<std::int64_t>();
    return {words.begin(), words.end()};
  }

  const Model& model_;
  RunRequest request_;
  ProgramChoice choice_;
  const replay::Program& program_;
  Binding binding_;
  Fitting fitting_;
  replay::Sample sample_;
};

}  // namespace

std::string explain(const Model& model, const RunRequest& request, Status status) {
  if (model.is_built()) {
    const std::string told = explain_from_results(model, request, status);
    return is_failure(status)
               ? told + "; a built module has no source, which would give the line and the cause"
               : told;
  }
  const DefaultFloatMode float_mode;
  std::optional<BoundReplay> bound(std::in_place, model, request, ProgramChoice());
  replay::Ending ending = bound->follow();
  for (ProgramChoice choice; asks_for_rerun(ending.status);) {
    choice = choice.after(ending.status);
    ending = bound.emplace(model, request, choice).follow();
  }
  const auto replayed = static_cast<Status>(ending.status);
  if (replayed != status) return describe_mismatch(status, replayed);
  return diagnose(bound->sample(), gather_evidence(bound->sample(), ending), status);
}

void trace(const Model& model, const RunRequest& request,
           const std::function<void(std::string_view)>& write) {
  if (model.is_built()) {
    throw Error(fmt::format("`{}` is a built module, which cannot give a trace; run its source instead",
                            model.description().name));
  }
  const DefaultFloatMode float_mode;
  write_trace_header(model.replay_loader().program(model, {}), write);
  // Any other rerun starts with the same steps.
  for (ProgramChoice choice;;) {
    const BoundReplay bound(model, request, choice);
    const auto status = static_cast<std::uint8_t>(bound.follow().status);
    if (!asks_for_rerun(status) || status == turned_stiff)
      write_trace_rows(bound.sample(), status == turned_stiff, write);
    if (!asks_for_rerun(status)) return;
    choice = choice.after(status);
  }
}

}  // namespace kernelc
