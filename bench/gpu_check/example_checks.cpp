#include "bench/gpu_check/example_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "bench/gpu_check/comparison.hpp"
#include "support/error.hpp"
#include "tests/support/examples.hpp"

namespace kernelc::gpu_check {
namespace {

constexpr auto origin = "gpu-check";

/// A run on the CPU, and what the same request has given on the GPU in each mode.
struct Case {
  std::string name;
  RunRequest request;
  RunResult cpu;
  OwnErrors own_errors;
  std::map<Mode, RunResult> gpu;
};

/// Spans of up to a tenth of the model's, so that samples end far apart even where the model draws nothing.
Array scattered_end_times(std::int64_t samples, double model_end) {
  Array ends(DType::f64, {samples});
  double share = 0;
  for (double& end : ends.elements<double>()) {
    share = std::fmod(share + std::numbers::phi, 1);
    end = model_end * share / 10;
  }
  return ends;
}

class ExampleChecks {
 public:
  ExampleChecks(std::string example, Findings& findings)
      : example_(std::move(example)), findings_(findings), model_(findings.code.load(example_)) {}

  [[nodiscard]] bool is_kernel() const { return model_.description().is_kernel; }
  [[nodiscard]] bool runs_as_written() const { return !is_kernel() && model_.description().sizes.empty(); }

  void with_made_up_inputs(std::int64_t samples, bool with_edge_cases) {
    const testing::ExampleRequest request(model_.description(), samples);
    Case whole = begin("made-up inputs", request);
    if (!is_kernel()) whole.own_errors = own_errors_of(whole);
    in_every_mode(whole);
    for (const auto& [mode, first] : whole.gpu) in_chunks(whole, first);
    if (!with_edge_cases) return;

    for (const int count : {0, 1, 33})
      first_samples(whole, testing::ExampleRequest(model_.description(), count));
    for (const auto& [mode, first] : whole.gpu) repeated(whole, first);
  }

  void as_written(std::int64_t samples) {
    Case whole = begin("as written", {.samples = samples});
    whole.own_errors = own_errors_of(whole);
    in_every_mode(whole, [&](const RunResult& run) {
      if (example_ == "kepler") require_analytic_orbits(run, whole.cpu);
    });
  }

  void with_scattered_ends(std::int64_t samples, bool with_edge_cases) {
    model_end_ = run_on_cpu({})["t"].elements<double>()[0];
    const Array ends = scattered_end_times(samples, model_end_);
    Case whole = begin("scattered ends", {.inputs = {{"solve.t1", ends, origin}}});
    // At tight tolerances, the stiff example's whole batch would take the CPU ten minutes of one thread.
    const Array measured_ends = scattered_end_times(std::min<std::int64_t>(samples, 40'000), model_end_);
    whole.own_errors = own_errors_of(begin(whole.name, {.inputs = {{"solve.t1", measured_ends, origin}}}));
    in_every_mode(whole);
    for (const auto& [mode, first] : whole.gpu) in_chunks(whole, first);
    failing(whole.own_errors);
    if (!with_edge_cases) return;

    for (const int count : {0, 1, 33}) {
      const Array first_ends = scattered_end_times(count, model_end_);
      first_samples(whole, {.inputs = {{"solve.t1", first_ends, origin}}, .samples = count});
    }
    // By now other runs have used the same memory and graphs.
    for (const auto& [mode, first] : whole.gpu) repeated(whole, first);
  }

 private:
  [[nodiscard]] RunResult run_on_cpu(RunRequest request) const {
    request.device = Device::cpu;
    request.mode = Mode::persistent;
    return model_.run(request);
  }

  [[nodiscard]] RunResult run_on_gpu(RunRequest request, Mode mode) const {
    request.device = Device::cuda;
    request.mode = mode;
    RunResult run = model_.run(request);
    if (run.device != Device::cuda || run.mode != mode || !run.gpu)
      throw Error(fmt::format("it ran as {} {}", name_of(run.device), name_of(run.mode)));
    return run;
  }

  [[nodiscard]] Case begin(std::string name, const RunRequest& request) const {
    return {std::move(name), request, run_on_cpu(request)};
  }

  // Fixed steps have no tolerance, so their own error comes out as 0, and only rounding is allowed for.
  [[nodiscard]] OwnErrors own_errors_of(const Case& whole) const {
    Array tight(DType::f64, {});
    tight.elements<double>()[0] = 1e-13;
    RunRequest request = whole.request;
    for (const char* key : {"solve.rtol", "solve.atol"}) {
      if (model_.description().find_input(key) != nullptr) request.inputs.push_back({key, tight, origin});
    }
    const RunResult accurate = run_on_cpu(request);
    if (accurate.status_counts != whole.cpu.status_counts)
      throw Error("the model's own error cannot be measured: tighter tolerances change its statuses");
    return measure_own_errors(whole.cpu, accurate);
  }

  double compare_with_cpu(const RunResult& run, const Case& subject) const {
    return is_kernel() ? testing::require_same_but_for_rounding(run, subject.cpu)
                       : require_agreement(run, subject.cpu, subject.own_errors);
  }

  void attempt(std::string_view name, Mode mode, const std::function<std::string()>& check) {
    findings_.attempt(fmt::format("{}, {}, {}", example_, name, name_of(mode)), check);
  }

  void in_every_mode(Case& subject, const std::function<void(const RunResult&)>& require_more = {}) {
    for (const Mode mode : all_modes) {
      attempt(subject.name, mode, [&] {
        RunResult run = run_on_gpu(subject.request, mode);
        const double share = compare_with_cpu(run, subject);
        if (require_more) require_more(run);
        for (const auto& [other, results] : subject.gpu)
          require_same_bits(run, results, fmt::format("{} mode", name_of(other)));
        std::string detail =
            fmt::format("{} samples, {} rounds, lane use {:.2f}, {:.2g} of the allowed difference",
                        run.samples, run.rounds, run.lane_use, share);
        subject.gpu.emplace(mode, std::move(run));
        return detail;
      });
    }
  }

  void first_samples(const Case& whole, const RunRequest& request) {
    Case few = begin(fmt::format("N = {}", *request.samples), request);
    few.own_errors = whole.own_errors;
    in_every_mode(few, [&](const RunResult& run) {
      if (whole.gpu.contains(run.mode)) require_same_bits(run, whole.gpu.at(run.mode), "the larger batch");
    });
  }

  /// Samples that fail at the start and on the way, in the same warps as ones that succeed.
  void failing(const OwnErrors& own_errors) {
    constexpr std::int64_t samples = 70;
    Array ends = scattered_end_times(samples, model_end_);
    Array limits(DType::i64, {samples});
    for (std::size_t i = 0; i < samples; ++i) {
      constexpr auto cycle =
          std::to_array<std::int64_t>({1'000'000, 1'000'000, -1, 1'000'000, 0, 3, 1'000'000});
      limits.elements<std::int64_t>()[i] = cycle.at(i % cycle.size());
      if (i % cycle.size() == 1) ends.elements<double>()[i] = std::numeric_limits<double>::quiet_NaN();
      // Far enough that three attempts cannot reach it on one device and fall short on the other.
      if (i % cycle.size() == 5) ends.elements<double>()[i] = model_end_;
    }
    Case mixed = begin("failing samples",
                       {.inputs = {{"solve.t1", ends, origin}, {"solve.max_steps", limits, origin}}});
    mixed.own_errors = own_errors;
    in_every_mode(mixed, [](const RunResult& run) {
      for (const Status status : {Status::max_steps, Status::non_finite, Status::invalid}) {
        const auto code = static_cast<std::size_t>(status);
        if (run.status_counts.at(code) == 0)
          throw Error(fmt::format("no sample ended as {}", status_names.at(code)));
      }
    });
  }

  void in_chunks(const Case& whole, const RunResult& first) {
    attempt("chunked", first.mode, [&] {
      RunRequest request = whole.request;
      request.device_memory = first.gpu->bytes / 2;
      const RunResult run = run_on_gpu(request, first.mode);
      std::string detail =
          fmt::format("{} chunks in {} of {} bytes", run.gpu->chunks, run.gpu->bytes, request.device_memory);
      if (run.gpu->chunks < 2 || run.gpu->bytes > request.device_memory) throw Error("it ran as " + detail);
      compare_with_cpu(run, whole);
      require_same_bits(run, first, "the run without a limit");
      return detail;
    });
  }

  void repeated(const Case& whole, const RunResult& first) {
    attempt("repeated", first.mode, [&] {
      require_same_bits(run_on_gpu(whole.request, first.mode), first, "the first run");
      return "the same bits";
    });
  }

  std::string example_;
  Findings& findings_;
  Model model_;
  double model_end_ = 0;
};

}  // namespace

void check_example(const std::string& example, Effort effort, Findings& findings) {
  // No size is a multiple of a warp. The largest is more than any GPU holds at once, so threads take new
  // samples.
  const bool is_full = effort == Effort::full;
  ExampleChecks checks(example, findings);
  if (!checks.runs_as_written()) {
    // Enough that the rows outweigh the arrays, which chunks cannot make smaller.
    checks.with_made_up_inputs(is_full ? 400'009 : 2'003, effort != Effort::least);
    return;
  }
  if (effort != Effort::least) checks.as_written(is_full ? 10'007 : 37);
  checks.with_scattered_ends(is_full ? 400'009 : 401, effort != Effort::least);
}

}  // namespace kernelc::gpu_check
