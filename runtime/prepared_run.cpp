#include "runtime/prepared_run.hpp"

#include <algorithm>
#include <utility>

#include "module/device_abi.hpp"
#include "runtime/binding.hpp"
#include "runtime/cpu/runner.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/fitting.hpp"
#include "runtime/rerun.hpp"

namespace kernelc {
namespace {

// The survey that would choose a mode runs on the CPU, which cannot read arrays on the GPU.
RunRequest settled(RunRequest request) {
  if (!has_arrays_on_device(request)) return request;
  request.device = request.device.value_or(Device::cuda);
  request.mode = request.mode.value_or(Mode::persistent);
  return request;
}

void add(const abi::Tally& more, abi::Tally& total) {
  total.steps += more.steps;
  total.rounds += more.rounds;
  total.lane_steps += more.lane_steps;
}

}  // namespace

class PreparedRun::State {
 public:
  State(std::shared_ptr<HostLoader> host, std::shared_ptr<DeviceLoader> device,
        std::shared_ptr<RerunLoader> loader, const RunRequest& request)
      : host_(std::move(host)),
        device_(std::move(device)),
        request_(settled(request)),
        caller_device_(has_arrays_on_device(request) ? std::make_unique<CallerDevice>(*device_, request_)
                                                     : nullptr),
        binding_(host_->description(), request_, caller_device_.get()),
        module_(host_->load(binding_.launch().samples, request_, result_)),
        task_memory_(module_.code(), {.mode = static_cast<int>(Mode::persistent)}),
        fitting_(host_->description(), binding_, request, [this](int task) { run_task(task); }),
        choice_(choose_device(module_, *device_, request_, binding_.launch())),
        reruns_(std::move(loader), host_->description(), binding_, request_) {
    result_.results = binding_.results.take_kept();
    result_.samples = binding_.launch().samples;
    result_.gpu_passed_over = choice_.gpu_passed_over;
    choice_.program == nullptr ? settle_on_cpu() : settle_on_gpu();
  }

  const RunResult& run() {
    Clock::time_point start = Clock::now();
    if (caller_device_) caller_device_->wait_for_stream();
    binding_.inputs.read_again();
    binding_.rows.read_again();
    fitting_.follow_arrays();
    fitting_.do_shared_work();
    reruns_.read_again();
    if (choice_.forgone_gain > 0 && !request_.device && has_gpu_become_worth_it(*device_, choice_))
      start += choose_again();
    run_samples(start);
    return result_;
  }

  const RunResult& run_part(std::int64_t first, std::int64_t samples) {
    const Clock::time_point start = Clock::now();
    if (first != binding_.launch().first || samples != result_.samples) {
      binding_.select(first, samples);
      result_.samples = samples;
      if (cpu_) settle_on_cpu();
    }
    binding_.rows.read_part(samples);
    run_samples(start);
    stay_on_device();
    return result_;
  }

  const RunResult& run_window(std::int64_t row, std::int64_t samples) {
    const Clock::time_point start = Clock::now();
    binding_.look_at(row, samples);
    if (std::exchange(result_.samples, samples) != samples && cpu_) settle_on_cpu();
    if (cpu_) cpu_->draw_from(binding_.launch().first);
    run_samples(start);
    stay_on_device();
    return result_;
  }

  Binding& binding() { return binding_; }
  void run_task(int task) { module_.code().prepare(&binding_.launch(), task, task_memory_.get()); }
  void resize(std::size_t size, std::int64_t extent) {
    if (std::exchange(binding_.launch().shared->sizes[size], extent) != extent) fitting_.do_shared_work();
  }
  [[nodiscard]] Shape extents_of(std::size_t input) const { return fitting_.ask_extents(input); }
  void stay_on_device() { request_.device = result_.device; }
  [[nodiscard]] const RunResult& result() const { return result_; }

  /// The only run, straight after a preparation that began at `start`.
  RunResult run_once(Clock::time_point start) && {
    const double load_seconds = choice_.load_seconds + result_.compile_seconds;
    run_samples(start);
    result_.seconds -= load_seconds;
    return std::move(result_);
  }

 private:
  void run_samples(Clock::time_point start) {
    result_.turned_stiff = 0;
    // The first run reports what its preparation compiled.
    if (std::exchange(has_run_, true)) {
      result_.compile_seconds = 0;
      result_.cache_use = CacheUse::none;
    }
    const double compiled_earlier = result_.compile_seconds;
    if (!cpu_) try_gpu();
    const Clock::time_point ended = cpu_ ? run_cpu() : Clock::now();
    binding_.results.count(result_);
    result_.seconds = Seconds(ended - start).count() - (result_.compile_seconds - compiled_earlier);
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

  cuda::GpuRun run_first_program_on_gpu() {
    const DeviceLoader::SoleUse sole_use(*device_);
    return run_on_gpu(*choice_.program, host_->description(), binding_.launch(), binding_.residence(),
                      choice_.gpu_mode, request_.device_memory, request_.progress);
  }

  void run_gpu() {
    cuda::GpuRun run = run_first_program_on_gpu();
    result_.mode = choice_.gpu_mode;
    binding_.results.fetch();
    reruns_.finish(result_, [&](Rerun& part) {
      const cuda::GpuRun more = part.run_on_gpu(result_);
      binding_.results.fetch();
      add(more.tally, run.tally);
      run.chunks += more.chunks;
      run.bytes = std::max(run.bytes, more.bytes);
    });
    result_.gpu->chunks = run.chunks;
    result_.gpu->bytes = run.bytes;
    result_.gpu->load_seconds = std::exchange(choice_.load_seconds, 0);
    record(run.tally, abi::warp_threads, static_cast<int>(run.threads));
  }

  /// Says how long it took to load.
  Clock::duration choose_again() {
    choice_ = choose_device(module_, *device_, request_, binding_.launch());
    result_.gpu_passed_over = choice_.gpu_passed_over;
    if (choice_.program != nullptr) settle_on_gpu();
    return std::chrono::duration_cast<Clock::duration>(Seconds(choice_.load_seconds));
  }

  void settle_on_gpu() {
    cpu_.reset();
    result_.device = Device::cuda;
    const cuda::GpuInfo& gpu = choice_.program->gpu.info();
    result_.gpu = {.name = gpu.name,
                   .load_seconds = choice_.load_seconds,
                   .cache_use = device_->cache_use(),
                   .ordinal = gpu.ordinal};
  }

  void settle_on_cpu() {
    result_.device = Device::cpu;
    result_.mode = request_.mode.value_or(Mode::persistent);
    result_.gpu.reset();
    cpu_.emplace(module_.code(), module_.description().work, binding_.launch(), result_.mode,
                 request_.threads);
  }

  /// Says when the results were complete.
  Clock::time_point run_cpu() {
    CpuRun run = cpu_->run(request_.progress);
    reruns_.finish(result_, [&](Rerun& part) {
      const CpuRun more = part.run_on_cpu(result_);
      add(more.tally, run.tally);
      if (result_.mode == Mode::persistent) run.tally.rounds = 1;
      run.threads = std::max(run.threads, more.threads);
      run.ended = more.ended;
    });
    record(run.tally, module_.code().lanes, run.threads);
    return run.ended;
  }

  void record(const abi::Tally& tally, int lanes, int threads) {
    result_.steps = tally.steps;
    result_.rounds = tally.rounds;
    result_.lane_use =
        tally.lane_steps > 0 ? static_cast<double>(tally.steps) / static_cast<double>(tally.lane_steps) : 1;
    result_.lanes = lanes;
    result_.threads = threads;
  }

  std::shared_ptr<HostLoader> host_;
  std::shared_ptr<DeviceLoader> device_;
  RunRequest request_;
  std::unique_ptr<CallerDevice> caller_device_;
  Binding binding_;
  RunResult result_;
  const LoadedModule& module_;
  WorkerMemory task_memory_;
  Fitting fitting_;
  DeviceChoice choice_;
  Reruns reruns_;
  std::optional<CpuRunner> cpu_;  ///< empty while runs go to the GPU
  bool has_run_ = false;
};

PreparedRun::PreparedRun(std::unique_ptr<State> state) : state_(std::move(state)) {}
PreparedRun::PreparedRun(PreparedRun&&) noexcept = default;
PreparedRun& PreparedRun::operator=(PreparedRun&&) noexcept = default;
PreparedRun::~PreparedRun() = default;

const RunResult& PreparedRun::run() { return state_->run(); }
const RunResult& PreparedRun::run_part(std::int64_t first, std::int64_t samples) {
  return state_->run_part(first, samples);
}
const RunResult& PreparedRun::run_window(std::int64_t row, std::int64_t samples) {
  return state_->run_window(row, samples);
}
Binding& PreparedRun::binding() { return state_->binding(); }
void PreparedRun::run_task(int task) { state_->run_task(task); }
void PreparedRun::resize(std::size_t size, std::int64_t extent) { state_->resize(size, extent); }
Shape PreparedRun::extents_of(std::size_t input) const { return state_->extents_of(input); }
void PreparedRun::stay_on_device() { state_->stay_on_device(); }
const RunResult& PreparedRun::result() const { return state_->result(); }

PreparedRun Model::prepare(const RunRequest& request) const {
  return PreparedRun(std::make_unique<PreparedRun::State>(host_, device_, reruns_, request));
}

RunResult Model::run(const RunRequest& request) const {
  const Clock::time_point start = Clock::now();
  return std::move(*prepare(request).state_).run_once(start);
}

}  // namespace kernelc
