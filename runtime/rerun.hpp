#pragma once

#include "runtime/cpu/runner.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/fitting.hpp"
#include "runtime/rerun_loader.hpp"

namespace kernelc {

/// A later part of a run. One of the model's other programs runs some rows again, and writes over their
/// results. Until it has rows, this loads nothing.
class Rerun {
 public:
  /// The description and the binding are the first program's. They and the request must outlive this.
  Rerun(std::shared_ptr<RerunLoader> loader, ProgramChoice choice, const Description& description,
        const Binding& binding, const RunRequest& request);

  /// The shared inputs may have changed.
  void read_again();
  /// These take the result's mode.
  [[nodiscard]] CpuRun run_on_cpu(RunResult& result);
  [[nodiscard]] cuda::GpuRun run_on_gpu(RunResult& result);
  [[nodiscard]] bool has_stiff_method() const { return bound_->module.description().has_stiff_method; }

  std::vector<abi::Count> rows;

 private:
  struct Bound {
    Bound(const LoadedModule& code, const Description& first_description, const Binding& first,
          const RunRequest& request);

    const LoadedModule& module;
    Binding binding;
    WorkerMemory task_memory;
    Fitting fitting;
    std::optional<CpuRunner> cpu;
  };

  void bind(RunResult& result);
  /// Counts the samples that the first program finished too.
  [[nodiscard]] Progress progress() const;

  std::shared_ptr<RerunLoader> loader_;
  ProgramChoice choice_;
  const Description& first_description_;
  const Binding& first_;
  const RunRequest& request_;
  RerunLoader::Program* program_ = nullptr;
  std::optional<Bound> bound_;
};

/// All the later parts of a run.
class Reruns {
 public:
  /// The arguments are as for a `Rerun`.
  Reruns(std::shared_ptr<RerunLoader> loader, const Description& description, const Binding& binding,
         const RunRequest& request)
      : loader_(std::move(loader)), description_(description), first_(binding), request_(request) {}

  void read_again();
  /// After the first program: has `run` run each part, and leave its statuses at hand, until no sample asks
  /// for another. Counts those that turn stiff.
  void finish(RunResult& result, const std::function<void(Rerun&)>& run);

 private:
  void follow(ProgramChoice last, std::span<const abi::Count> rows, RunResult& result,
              const std::function<void(Rerun&)>& run);

  std::shared_ptr<RerunLoader> loader_;
  const Description& description_;
  const Binding& first_;
  const RunRequest& request_;
  std::map<ProgramChoice, Rerun> parts_;
};

}  // namespace kernelc
