#pragma once

#include <functional>
#include <kernelc/arrays.hpp>
#include <optional>
#include <stop_token>

namespace kernelc::inline api {

enum class Device { automatic = KERNELC_AUTO, cpu = KERNELC_CPU, cuda = KERNELC_CUDA };

/// How the samples' steps are scheduled. The results are the same in each.
enum class Sampling { automatic = KERNELC_AUTO, random = KERNELC_RANDOM, sobol = KERNELC_SOBOL, lhs = KERNELC_LHS };

enum class Mode {
  automatic = KERNELC_AUTO,
  graph = KERNELC_GRAPH,
  compacted = KERNELC_COMPACTED,
  reordered = KERNELC_REORDERED,
  persistent = KERNELC_PERSISTENT,
};

/// Called often, on the thread that called kernelc. What it throws ends the work and passes on.
using Progress = std::function<void(std::int64_t finished, std::int64_t samples)>;

// Every field has an initialiser, so that g++ does not warn of those that a caller leaves out.
struct Request {
  std::vector<Input> inputs{};
  /// The caller's own room for results. It may be an input's memory too.
  std::vector<Output> outputs{};
  /// Results for kernelc to allocate, beside `status`. Unset: the usual ones, or none if there are outputs.
  std::optional<std::vector<std::string>> keep{};
  std::optional<std::int64_t> samples{};  ///< unset: as many as the per-sample arrays have, or 1
  std::uint64_t seed = 0;
  std::int64_t first = 0;  ///< row i draws as sample `first + i`
  int threads = 0;         ///< at most; 0 for all that the process may use
  Device device = Device::automatic;
  Mode mode = Mode::automatic;
  std::int64_t gpu_memory = 0;  ///< the most bytes to take there; 0 for what is free
  /// A CUDA stream. Where an array is on the GPU, each run follows all that the stream has been given.
  /// Null: all that any stream has been given.
  void* stream = nullptr;
  Progress progress{};
  std::stop_token stop{};  ///< ends the run with `Cancelled`
  /// A promise that no array changes which a table or a spline reads, so a prepared run need not look.
  bool fixed_tables = false;
  Sampling sampling = Sampling::automatic;  ///< how defaults and initial values are drawn
};

namespace detail {

/// Takes progress, and what it throws, through the C API.
class Watcher {
 public:
  Watcher(Progress progress, std::stop_token stop) : progress_(std::move(progress)), stop_(std::move(stop)) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  void attach_to(auto& request_or_options) {
    if (!progress_ && !stop_.stop_possible()) return;
    request_or_options.progress = relay;
    request_or_options.context = this;
  }

  /// So that work which is not wanted writes nothing.
  void check_stop() const {
    if (stop_.stop_requested()) throw Cancelled("cancelled");
  }

  void check(kernelc_error* error) {
    if (error != nullptr && kernelc_error_kind(error) == KERNELC_CANCELLED && thrown_) {
      kernelc_error_free(error);
      std::rethrow_exception(std::exchange(thrown_, nullptr));
    }
    api::check(error);
  }

 private:
  static bool relay(void* context, std::int64_t finished, std::int64_t samples) {
    Watcher& watcher = *static_cast<Watcher*>(context);
    try {
      if (watcher.progress_) watcher.progress_(finished, samples);
      return watcher.stop_.stop_requested();
    } catch (...) {
      watcher.thrown_ = std::current_exception();
      return true;
    }
  }

  Progress progress_;
  std::stop_token stop_;
  std::exception_ptr thrown_;
};

inline kernelc_input describe_input(const Input& input) {
  auto described = describe<kernelc_input>(input);
  if (input.strides.empty()) return described;
  if (input.strides.size() != input.shape.size())
    throw Error('`' + input.name + "` needs a stride for each axis");
  described.strides = input.strides.data();
  return described;
}

/// A request as the C API takes it. The original must outlive this.
class CRequest {
 public:
  CRequest(const Request& request, Watcher& watcher) {
    for (const Input& input : request.inputs) inputs_.push_back(describe_input(input));
    for (const Output& output : request.outputs) outputs_.push_back(describe<kernelc_result>(output));
    if (request.keep) {
      for (const std::string& name : *request.keep) keep_.push_back(name.c_str());
      keep_.push_back("status");
      request_.keep = keep_.data();
      request_.keep_count = keep_.size();
    }
    request_.inputs = inputs_.data();
    request_.input_count = inputs_.size();
    request_.outputs = outputs_.data();
    request_.output_count = outputs_.size();
    request_.samples = request.samples == 0 ? KERNELC_NO_SAMPLES : request.samples.value_or(0);
    request_.seed = request.seed;
    request_.first = request.first;
    request_.threads = request.threads;
    request_.device = static_cast<std::int32_t>(request.device);
    request_.mode = static_cast<std::int32_t>(request.mode);
    request_.gpu_memory = request.gpu_memory;
    request_.stream = request.stream;
    request_.fixed_tables = request.fixed_tables;
    request_.sampling = static_cast<std::int64_t>(request.sampling);
    watcher.attach_to(request_);
  }
  CRequest(const CRequest&) = delete;
  CRequest& operator=(const CRequest&) = delete;

  [[nodiscard]] const kernelc_request* get() const { return &request_; }

 private:
  std::vector<kernelc_input> inputs_;
  std::vector<kernelc_result> outputs_;
  std::vector<const char*> keep_;
  kernelc_request request_{};
};

}  // namespace detail
}  // namespace kernelc::inline api
