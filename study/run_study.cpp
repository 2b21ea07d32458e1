#include "study/run_study.hpp"

#include <fmt/format.h>

#include <chrono>

#include "study/fit/bad_start.hpp"
#include "study/fit/fit_plot.hpp"
#include "study/mpi/sharing.hpp"
#include "study/results/mapped_results.hpp"
#include "study/results/result_folder.hpp"
#include "study/running/pace.hpp"
#include "study/running/run_files.hpp"
#include "study/running/unreached_times.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

/// Also tries the other places to write to, so that a long run is not spent for nothing.
std::unique_ptr<ResultFolder> open_folder(const Study& study) {
  std::unique_ptr<ResultFolder> folder;
  if (study.writes(Destination::Format::folder)) {
    folder = std::make_unique<ResultFolder>(study.out->path, study.resumes);
  } else if (study.out) {
    check_writable(study.out->path);
  }
  if (study.plot) check_writable(*study.plot);
  if (study.trace) check_writable(*study.trace);
  return folder;
}

void require_one_to_trace(const Job& job) {
  if (!job.study.trace || job.ensemble.samples == 1) return;
  throw UsageError(
      fmt::format("--trace follows one sample, but this run has {}; give one value of each input, and choose "
                  "the draws with "
                  "--first",
                  with_separators(job.ensemble.samples)));
}

std::unique_ptr<ResultsInMemory> plan_memory(const Job& job, std::span<const Column> columns,
                                             Holding holding) {
  const std::int64_t samples = job.ensemble.samples;
  if (job.study.writes(Destination::Format::npz))
    return std::make_unique<ResultsInMemory>(columns, samples, "a .npz file of all the results");
  const bool fits =
      holding == Holding::what_fits && ResultsInMemory::bytes_for(columns, samples) <= most_bytes_held;
  if (holding != Holding::all && !fits) return nullptr;
  return std::make_unique<ResultsInMemory>(columns, samples, "all the results");
}

/// Where results can be looked at later but will be gone, what is most often asked is worked out on the way.
std::unique_ptr<Analysis> plan_analysis(const Job& job, std::span<const Column> columns, Holding holding,
                                        bool is_held) {
  const Study& study = job.study;
  const bool is_last_chance = holding != Holding::nothing && !is_held;
  Detail detail = holding == Holding::nothing && !study.out ? Detail::text : Detail::counts;
  if (is_last_chance) detail = Detail::statistics;
  if (study.json) detail = Detail::json;
  const bool draws = (study.plot || !study.graphs.empty() || is_last_chance) && !plots_fits(study);
  return std::make_unique<Analysis>(job, columns, detail,
                                    draws ? std::optional(own_plot(study)) : std::nullopt);
}

/// The run of the process that has its results: the only one, or rank 0.
class Run {
 public:
  Run(const Study& study, const Listener& listener, Holding holding, Ranks* ranks)
      : ranks_(ranks),
        holding_(holding),
        files_(files_named_by(study)),
        folder_(open_folder(study)),
        job_(std::make_unique<Job>(study, listener, folder_ ? folder_->record() : std::nullopt, ranks)),
        runner_(job_->model, job_->ensemble, job_->request),
        memory_(plan_memory(*job_, runner_.columns(), holding)),
        analysis_(plan_analysis(*job_, runner_.columns(), holding, memory_ || folder_)),
        unreached_(job_->model.description(), job_->ensemble, runner_.columns()) {
    require_one_to_trace(*job_);
    add_files_of_model(files_, study, job_->model, runner_.columns());
    if (ranks != nullptr || folder_) runner_.stay_on_device();
  }

  Outcome complete() && {
    const RunRecord record = folder_ || ranks_ != nullptr ? job_->record(runner_) : RunRecord();
    if (folder_) {
      go_on_in_folder(record);
    } else if (job_->study.out) {
      file_.emplace(*job_->study.out, runner_.columns(), job_->ensemble.times());
    }
    ranks_ != nullptr ? run_on_ranks(record) : run_alone();
    if (folder_) folder_->finish();
    if (file_) file_->commit(memory_.get());
    finish_analysis();
    const Circumstances how = circumstances();
    std::unique_ptr<HeldResults> results = held_results();
    return {std::move(job_), std::move(analysis_), std::move(results), how};
  }

 private:
  void observe(const Batch& batch) {
    analysis_->take(batch);
    unreached_.take(batch);
    if (memory_) memory_->take(batch);
  }

  void take(const Batch& batch) {
    require_starts_within_bounds(*job_, batch, runner_.columns());
    if (folder_) folder_->take(batch);
    if (file_) file_->take(batch);
    observe(batch);
    if (const Progress& progress = job_->listener.progress)
      progress(batch.first + batch.rows, job_->ensemble.samples);
  }

  void go_on_in_folder(const RunRecord& record) {
    const Interruption interruption = job_->listener.interruption();
    resumed_ = folder_->open(record, runner_.columns(), job_->ensemble.times(), [&](const Batch& batch) {
      if (interruption) interruption();
      observe(batch);
    });
    if (const std::int64_t lacking = folder_->room_lacking(); lacking > 0) {
      job_->listener.warn(fmt::format(
          "the disk seems to lack {} MiB for these results; if it fills, --resume goes on from there",
          with_separators(1 + (lacking >> 20))));
    }
  }

  // Even with no rows left it runs one batch, which settles the report's mode and lanes.
  void run_alone() {
    Pace pace(runner_);
    std::int64_t next = resumed_;
    do {
      const std::int64_t wanted = folder_ ? pace.rows() : runner_.most_rows();
      const Batch batch = runner_.run(next, std::min(wanted, job_->ensemble.samples - next));
      pace.learn(batch);
      take(batch);
      next += batch.rows;
    } while (next < job_->ensemble.samples);
  }

  void run_on_ranks(const RunRecord& record) {
    const auto start = std::chrono::steady_clock::now();
    take(runner_.run(resumed_, 0));
    shares_ = lead(*ranks_, record, runner_, resumed_, std::bind_front(&Run::take, this));
    analysis_->summary.effort.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void finish_analysis() {
    Summary& summary = analysis_->summary;
    summary.finish();
    // On the CPU, the persistent mode has one round however the rows are cut.
    const RunResult& last = runner_.last_run();
    if (!last.gpu && last.mode == Mode::persistent)
      summary.effort.rounds = std::min<std::int64_t>(summary.effort.rounds, 1);
    unreached_.warn_of_them(job_->listener.warn);
  }

  [[nodiscard]] Circumstances circumstances() const {
    const RunResult& run = runner_.last_run();
    return {.device = run.device,
            .mode = run.mode,
            .lanes = run.lanes,
            .gpu = run.gpu ? run.gpu->name : "",
            .gpu_passed_over = run.gpu_passed_over,
            .cache = runner_.has_missed_cache() ? CacheUse::miss : job_->model.cache_use(),
            .compile_seconds = job_->model.compile_seconds() + runner_.load_seconds(),
            .resumed = resumed_,
            .ranks = shares_};
  }

  [[nodiscard]] std::unique_ptr<HeldResults> held_results() {
    if (memory_ || !folder_ || holding_ == Holding::nothing) return std::move(memory_);
    return std::make_unique<MappedResults>(job_->study.out->path, runner_.columns(), job_->ensemble.samples);
  }

  Ranks* ranks_;
  Holding holding_;
  FileUses files_;
  std::unique_ptr<ResultFolder> folder_;
  std::unique_ptr<Job> job_;
  BatchRunner runner_;
  std::unique_ptr<ResultsInMemory> memory_;
  std::unique_ptr<Analysis> analysis_;
  UnreachedTimes unreached_;
  std::optional<ResultFile> file_;
  std::int64_t resumed_ = 0;
  std::vector<RankShare> shares_;
};

void save_plot_and_trace(Outcome& outcome) {
  const Study& study = outcome.job().study;
  if (study.trace) {
    AtomicFile file(*study.trace);
    outcome.trace(0, [&](std::string_view lines) { file.write(lines); });
    file.commit();
  }
  if (study.plot) {
    AtomicFile picture(*study.plot);
    picture.write(outcome.svg());
    picture.commit();
  }
}

void help_leader(const Study& study, Ranks& ranks) {
  const RunRecord leaders = hear_of_run(ranks);
  try {
    // Rank 0 has given the same warnings.
    const Warn ignore = [](std::string_view) {};
    const Job job(study, {.warn = ignore, .take_diagnostics = ignore}, leaders, &ranks);
    BatchRunner runner(job.model, job.ensemble, job.request);
    runner.stay_on_device();
    if (const std::optional<std::string> change = difference(leaders, job.record(runner)))
      throw Error(fmt::format("its run is not that of rank 0: {}", *change));
    follow(ranks, runner);
  } catch (const Error& error) {
    throw Error(fmt::format("rank {}: {}", ranks.in_world().rank, error.what()));
  }
}

}  // namespace

std::optional<Outcome> run_study(const Study& study, const Listener& listener, Holding holding,
                                 Ranks* ranks) {
  if (holding == Holding::nothing && !study.graphs.empty() && !study.plot)
    throw UsageError("--graph needs a file to draw in, as in `--plot FILE.svg`");
  if (ranks != nullptr && ranks->in_world().rank != 0) {
    help_leader(study, *ranks);
    return std::nullopt;
  }
  Outcome outcome = Run(study, listener, holding, ranks).complete();
  save_plot_and_trace(outcome);
  return outcome;
}

}  // namespace kernelc::study
