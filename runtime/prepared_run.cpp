#include "runtime/prepared_run.hpp"

#include <algorithm>
#include <utility>

#include "module/device_abi.hpp"
#include "runtime/binding.hpp"
#include "runtime/cpu/runner.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/fitting.hpp"

namespace kernelc {
namespace {

// Most blocks hold nothing but `ok`, which vector instructions see at once.
void count_statuses(std::span<const std::uint8_t> statuses, decltype(RunResult::status_counts)& counts) {
  static_assert(static_cast<int>(Status::ok) == 0);
  constexpr std::size_t block_size = 1024;
  counts = {};
  for (std::size_t first = 0; first < statuses.size(); first += block_size) {
    const std::span block = statuses.subspan(first, std::min(block_size, statuses.size() - first));
    std::uint8_t any = 0;
    for (const std::uint8_t status : block) any |= status;
    if (any == 0) {
      counts[0] += std::ssize(block);
    } else {
      for (const std::uint8_t status : block) ++counts.at(status);
    }
  }
}

std::int64_t count_stiff(std::span<const std::uint8_t> statuses, std::span<const std::uint8_t> looks_stiff) {
  std::int64_t count = 0;
  for (std::size_t row = 0; row < looks_stiff.size(); ++row)
    count += Status{statuses[row]} == Status::max_steps && looks_stiff[row] != 0 ? 1 : 0;
  return count;
}

}  // namespace

class PreparedRun::State {
 public:
  State(std::shared_ptr<const LoadedModule> module, std::shared_ptr<DeviceLoader> device,
        const RunRequest& request)
      : module_(std::move(module)),
        device_(std::move(device)),
        request_(request),
        binding_(module_->description(), request),
        task_memory_(module_->code(), {.mode = static_cast<int>(Mode::persistent)}),
        fitting_(module_->description(), binding_, request.threads,
                 [this](int task) { module_->code().prepare(&binding_.launch(), task, task_memory_.get()); }),
        choice_(choose_device(*module_, *device_, request, binding_.launch())),
        result_{.results = binding_.take_results(),
                .samples = binding_.launch().samples,
                .gpu_passed_over = choice_.gpu_passed_over},
        statuses_(result_["status"].elements<std::uint8_t>()) {
    if (choice_.program == nullptr) settle_on_cpu();
  }

  const RunResult& run() {
    const Clock::time_point start = Clock::now();
    binding_.read_inputs_again();
    fitting_.do_shared_work();
    result_.seconds = Seconds(run_samples() - start).count();
    return result_;
  }

  /// The only run, straight after a preparation that began at `start`.
  RunResult run_once(Clock::time_point start) && {
    const double load_seconds = choice_.load_seconds;
    run_samples();
    result_.seconds = Seconds(Clock::now() - start).count() - load_seconds;
    return std::move(result_);
  }

 private:
  /// Says when the results were complete.
  Clock::time_point run_samples() {
    if (!cpu_) try_gpu();
    const Clock::time_point ended = cpu_ ? run_cpu() : Clock::now();
    count_statuses(statuses_, result_.status_counts);
    result_.stiff_samples = count_stiff(statuses_, binding_.looks_stiff());
    return ended;
  }

  // Any other failure of a GPU that is running is not to be passed over quietly.
  void try_gpu() {
    try {
      run_gpu();
    } catch (const cuda::OutOfDeviceMemory& error) {
      if (request_.device) throw;
      result_.gpu_passed_over = error.what();
      settle_on_cpu();
    }
  }

  void run_gpu() {
    const std::lock_guard one_at_a_time(device_->mutex);
    const cuda::GpuRun run = run_on_gpu(*choice_.program, module_->description(), binding_.launch(),
                                        choice_.gpu_mode, request_.device_memory, request_.progress);
    result_.device = Device::cuda;
    result_.mode = choice_.gpu_mode;
    result_.gpu = {choice_.program->gpu.info().name, run.chunks, run.bytes,
                   std::exchange(choice_.load_seconds, 0), device_->cache_use()};
    record(run.tally, abi::warp_threads, static_cast<int>(run.threads));
  }

  void settle_on_cpu() {
    result_.device = Device::cpu;
    result_.mode = request_.mode.value_or(Mode::persistent);
    result_.gpu.reset();
    cpu_.emplace(module_->code(), module_->description().work, binding_.launch(), result_.mode,
                 request_.threads);
  }

  Clock::time_point run_cpu() {
    const CpuRun run = cpu_->run(request_.progress);
    record(run.tally, module_->code().lanes, run.threads);
    return run.ended;
  }

  void record(const abi::Tally& tally, int lanes, int threads) {
    result_.steps = module_->description().has_side_steps ? binding_.count_attempts() : tally.steps;
    result_.rounds = tally.rounds;
    result_.lane_use =
        tally.lane_steps > 0 ? static_cast<double>(tally.steps) / static_cast<double>(tally.lane_steps) : 1;
    result_.lanes = lanes;
    result_.threads = threads;
  }

  std::shared_ptr<const LoadedModule> module_;
  std::shared_ptr<DeviceLoader> device_;
  RunRequest request_;
  Binding binding_;
  WorkerMemory task_memory_;
  Fitting fitting_;
  DeviceChoice choice_;
  RunResult result_;
  std::span<const std::uint8_t> statuses_;
  std::optional<CpuRunner> cpu_;  ///< empty while runs go to the GPU
};

PreparedRun::PreparedRun(std::unique_ptr<State> state) : state_(std::move(state)) {}
PreparedRun::PreparedRun(PreparedRun&&) noexcept = default;
PreparedRun& PreparedRun::operator=(PreparedRun&&) noexcept = default;
PreparedRun::~PreparedRun() = default;

const RunResult& PreparedRun::run() { return state_->run(); }

PreparedRun Model::prepare(const RunRequest& request) const {
  return PreparedRun(std::make_unique<PreparedRun::State>(module_, device_, request));
}

RunResult Model::run(const RunRequest& request) const {
  const Clock::time_point start = Clock::now();
  return std::move(*prepare(request).state_).run_once(start);
}

}  // namespace kernelc
