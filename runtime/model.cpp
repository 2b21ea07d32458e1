#include "runtime/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "module/device_abi.hpp"
#include "runtime/binding.hpp"
#include "runtime/cpu/launch.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/device_loader.hpp"
#include "runtime/loaded_module.hpp"
#include "runtime/survey.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Decides where and how one run goes, and runs it there.
class Dispatch {
 public:
  Dispatch(const LoadedModule& module, DeviceLoader& device, const RunRequest& request,
           const abi::Launch& launch)
      : module_(module),
        device_(device),
        request_(request),
        launch_(launch),
        threads_(request.threads > 0 ? request.threads : default_thread_count()) {}

  RunResult run() {
    if (!run_gpu_if_chosen()) run_cpu();
    return std::move(result_);
  }

  [[nodiscard]] double load_seconds() const { return load_seconds_; }

 private:
  const Workload& workload() {
    if (!workload_) workload_ = survey(module_.code(), module_.description(), launch_);
    return *workload_;
  }

  double seconds_on_cpu() { return cpu_seconds(workload(), module_.code().lanes, threads_); }

  // With a thread for every sample, there is nothing for rounds to gain, and no need for a survey.
  Mode gpu_mode(const GpuCapacity& capacity) {
    if (request_.mode) return *request_.mode;
    return static_cast<double>(launch_.samples) <= capacity.resident_threads
               ? Mode::persistent
               : fastest_gpu_mode(workload(), capacity);
  }

  cuda::DeviceProgram& load() {
    const Clock::time_point start = Clock::now();
    cuda::DeviceProgram& program = device_.load();
    load_seconds_ = seconds_since(start);
    return program;
  }

  /// Says whether the run was made on the GPU.
  bool run_gpu_if_chosen() {
    if (request_.device == Device::cpu || (!request_.device && !cuda::Driver::is_installed())) return false;
    const std::lock_guard one_run_at_a_time(device_.mutex);
    if (request_.device) {
      run_gpu(load());
      return true;
    }
    if (!device_.is_loaded() && seconds_on_cpu() < gpu_start_seconds) return false;
    bool is_loaded = false;
    try {
      cuda::DeviceProgram& program = load();
      is_loaded = true;
      if (seconds_on_cpu() < gpu_seconds(workload(), program.capacity(), gpu_mode(program.capacity())))
        return false;
      run_gpu(program);
      return true;
    } catch (const cuda::OutOfDeviceMemory& error) {
      result_.gpu_passed_over = error.what();
    } catch (const Error& error) {
      // A GPU that fails while it runs is not to be passed over quietly.
      if (is_loaded) throw;
      result_.gpu_passed_over = error.what();
    }
    return false;
  }

  void run_gpu(cuda::DeviceProgram& program) {
    result_.mode = gpu_mode(program.capacity());
    const cuda::GpuRun run = run_on_gpu(program, module_.description(), launch_, result_.mode,
                                        request_.device_memory, request_.progress);
    result_.device = Device::cuda;
    result_.gpu = {program.gpu.info().name, run.chunks, run.bytes, load_seconds_, device_.cache_use()};
    record(run.tally, abi::warp_threads, static_cast<int>(run.threads));
  }

  void run_cpu() {
    result_.mode = request_.mode.value_or(Mode::persistent);
    const CpuRun run = run_on_cpu(module_.code(), launch_, result_.mode, threads_, request_.progress);
    record(run.tally, module_.code().lanes, run.threads);
  }

  void record(const abi::Tally& tally, int lanes, int threads) {
    result_.steps = tally.steps;
    result_.rounds = tally.rounds;
    if (tally.lane_steps > 0)
      result_.lane_use = static_cast<double>(tally.steps) / static_cast<double>(tally.lane_steps);
    result_.lanes = lanes;
    result_.threads = threads;
  }

  const LoadedModule& module_;
  DeviceLoader& device_;
  const RunRequest& request_;
  const abi::Launch& launch_;
  int threads_;
  std::optional<Workload> workload_;
  double load_seconds_ = 0;
  RunResult result_;
};

}  // namespace

const Array& RunResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(results, name, &NamedArray::name);
  if (found == results.end()) throw Error(fmt::format("there is no result `{}`", name));
  return found->values;
}

Model::Model(std::string_view shared_object, DeviceCompiler device_compiler)
    : module_(std::make_shared<LoadedModule>(shared_object)),
      device_(std::make_shared<DeviceLoader>(std::move(device_compiler))) {}

const Description& Model::description() const { return module_->description(); }

RunResult Model::run(const RunRequest& request) const {
  const Clock::time_point start = Clock::now();
  Binding binding(description(), request);
  Dispatch dispatch(*module_, *device_, request, binding.launch());
  RunResult result = dispatch.run();
  result.results = binding.take_results();
  result.samples = binding.launch().samples;
  for (const std::uint8_t status : result["status"].elements<std::uint8_t>())
    ++result.status_counts.at(status);
  result.seconds = seconds_since(start) - dispatch.load_seconds();
  return result;
}

}  // namespace kernelc
