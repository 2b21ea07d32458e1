#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

#include "cli/commands/console.hpp"
#include "cli/commands/job.hpp"
#include "cli/commands/run_files.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "study/mpi/join.hpp"
#include "study/mpi/sharing.hpp"
#include "study/plot/plot.hpp"
#include "study/report/failure_notice.hpp"
#include "study/report/json_report.hpp"
#include "study/report/progress_line.hpp"
#include "study/report/text_report.hpp"
#include "study/results/result_folder.hpp"
#include "study/running/pace.hpp"
#include "study/running/replay.hpp"
#include "study/text/wording.hpp"

namespace kernelc::cli {
namespace {

/// Also tries the other places to write to, so that a long run is not spent for nothing.
std::unique_ptr<ResultFolder> open_folder(const RunCommand& command) {
  std::unique_ptr<ResultFolder> folder;
  if (command.out && command.out->format == Destination::Format::folder) {
    folder = std::make_unique<ResultFolder>(command.out->path, command.resumes);
  } else if (command.out) {
    check_writable(command.out->path);
  }
  if (command.plot) check_writable(*command.plot);
  return folder;
}

std::optional<Plot> plan_plot(const Job& job) {
  if (!job.command.plot) return std::nullopt;
  const Description& model = job.model.description();
  std::vector<std::string> names;
  for (const Column& column : job.runner.columns()) {
    if (std::ranges::count(model.results, times_of(column.name), &ResultInfo::name) > 0)
      names.push_back(times_of(column.name));
  }
  std::map<std::string, Times> times;
  if (!names.empty()) {
    const RunResult few = run_a_few(job.model, job.ensemble, job.request, names);
    for (const std::string& name : names) times[name.substr(0, name.rfind('.'))] = common_times(few[name]);
  }
  return Plot(model, job.ensemble, job.runner.columns(), times, {.results = job.command.keep});
}

Summary plan_summary(const Job& job, const std::optional<Plot>& plot) {
  const std::vector<Column>& columns = job.runner.columns();
  std::vector<ElementPlace> places;
  if (job.command.json || !job.command.out)
    places = job.command.json ? places_in_json(columns) : places_in_text(columns);
  if (plot) std::ranges::copy(plot->described(), std::back_inserter(places));
  return {columns, job.ensemble.samples, places,
          job.command.threads > 0 ? job.command.threads : default_thread_count()};
}

/// The run of the process that has its results: the only one, or rank 0.
class Run {
 public:
  Run(const RunCommand& command, Ranks* ranks)
      : ranks_(ranks),
        files_(files_named_by(command)),
        folder_(open_folder(command)),
        job_(command, folder_ ? folder_->record() : std::nullopt, ranks, progress_for(ranks)),
        plot_(plan_plot(job_)),
        summary_(plan_summary(job_, plot_)) {
    add_files_of_model(files_, command, job_.model, job_.runner.columns());
  }

  ExitStatus complete() {
    const RunCommand& command = job_.command;
    const RunRecord record = folder_ || ranks_ != nullptr ? job_.record() : RunRecord();
    if (folder_) {
      go_on_in_folder(record);
    } else if (command.out) {
      file_.emplace(*command.out, job_.runner.columns(), job_.ensemble.samples);
    }
    ranks_ != nullptr ? run_on_ranks(record) : run_alone();
    progress_.reset();
    if (folder_) folder_->finish();
    if (file_) file_->commit();
    summary_.finish();
    // On the CPU, the persistent mode has one round however the rows are cut.
    const RunResult& last = job_.runner.last_run();
    if (!last.gpu && last.mode == Mode::persistent)
      summary_.effort.rounds = std::min<std::int64_t>(summary_.effort.rounds, 1);

    const Report report = make_report();
    if (!last.gpu_passed_over.empty()) print_warning("ran on the CPU: " + last.gpu_passed_over);
    if (command.json || !command.out) print(command.json ? render_json(report) : render_text(report));
    if (summary_.failed() > 0) print_warning(render_failure_notice(report));
    if (plot_) save_plot();
    return summary_.failed() > 0 ? ExitStatus::samples_failed : ExitStatus::success;
  }

 private:
  Progress progress_for(const Ranks* ranks) {
    if (ranks != nullptr || isatty(STDERR_FILENO) == 0) return {};
    return [this](std::int64_t finished, std::int64_t samples) { progress_->update(finished, samples); };
  }

  void observe(const Batch& batch) {
    summary_.take(batch);
    if (plot_) plot_->take(batch);
  }

  void take(const Batch& batch) {
    if (folder_) folder_->take(batch);
    if (file_) file_->take(batch);
    observe(batch);
  }

  void go_on_in_folder(const RunRecord& record) {
    job_.runner.stay_on_device();
    resumed_ = folder_->open(record, job_.runner.columns(), std::bind_front(&Run::observe, this));
    if (const std::int64_t lacking = folder_->room_lacking(); lacking > 0) {
      print_warning(fmt::format(
          "the disk seems to lack {} MiB for these results; if it fills, --resume goes on from there",
          with_separators(1 + (lacking >> 20))));
    }
  }

  // Even with no rows left it runs one batch, which settles the report's mode and lanes.
  void run_alone() {
    progress_.emplace(resumed_);
    Pace pace(job_.runner);
    std::int64_t next = resumed_;
    do {
      const std::int64_t wanted = folder_ ? pace.rows() : job_.runner.most_rows();
      const Batch batch = job_.runner.run(next, std::min(wanted, job_.ensemble.samples - next));
      pace.learn(batch);
      take(batch);
      next += batch.rows;
    } while (next < job_.ensemble.samples);
  }

  void run_on_ranks(const RunRecord& record) {
    const auto start = std::chrono::steady_clock::now();
    take(job_.runner.run(resumed_, 0));
    shares_ = lead(*ranks_, record, job_.runner, resumed_, std::bind_front(&Run::take, this));
    summary_.effort.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  [[nodiscard]] Report make_report() const {
    const Model& model = job_.model;
    const RunResult& run = job_.runner.last_run();
    const ModelChoice& choice = job_.command.model;
    const RunOrigin origin{choice.file, choice.options.name, model, job_.ensemble, job_.request, run.device};
    return {.model = model.description().name,
            .summary = summary_,
            .device = run.device,
            .mode = run.mode,
            .lanes = run.lanes,
            .gpu = run.gpu ? run.gpu->name : "",
            .isa = model.isa(),
            .precision = model.description().precision,
            .seed = job_.command.seed,
            .first = job_.command.first,
            .cache = job_.runner.has_missed_cache() ? CacheUse::miss : model.cache_use(),
            .compile_seconds = model.compile_seconds() + job_.runner.load_seconds(),
            .is_kernel = model.description().is_kernel,
            .is_built = model.is_built(),
            .resumed = resumed_,
            .ranks = shares_,
            .replay = std::bind_front(replay_command, origin)};
  }

  void save_plot() const {
    AtomicFile picture(*job_.command.plot);
    picture.write(plot_->svg(summary_));
    picture.commit();
  }

  Ranks* ranks_;
  std::optional<ProgressLine> progress_;
  FileUses files_;
  std::unique_ptr<ResultFolder> folder_;
  Job job_;
  std::optional<Plot> plot_;
  Summary summary_;
  std::optional<ResultFile> file_;
  std::int64_t resumed_ = 0;
  std::vector<RankShare> shares_;
};

ExitStatus help_leader(const RunCommand& command, Ranks& ranks) {
  const RunRecord leaders = hear_of_run(ranks);
  try {
    Job job(command, leaders, &ranks);
    if (const std::optional<std::string> change = difference(leaders, job.record()))
      throw Error(fmt::format("its run is not that of rank 0: {}", *change));
    follow(ranks, job.runner);
  } catch (const Error& error) {
    throw Error(fmt::format("rank {}: {}", ranks.in_world().rank, error.what()));
  }
  return ExitStatus::success;
}

}  // namespace

ExitStatus execute(const RunCommand& command) {
  const std::unique_ptr<Ranks> ranks = join_ranks();
  if (!ranks) return Run(command, nullptr).complete();
  try {
    const ExitStatus status =
        ranks->in_world().rank == 0 ? Run(command, ranks.get()).complete() : help_leader(command, *ranks);
    ranks->leave();
    return status;
  } catch (...) {
    const ExitStatus status = report_current_error();
    ranks->abort(static_cast<int>(status));
    return status;
  }
}

}  // namespace kernelc::cli
