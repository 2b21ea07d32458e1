#include "runtime/rerun.hpp"

#include <algorithm>
#include <numeric>

namespace kernelc {

Rerun::Bound::Bound(const LoadedModule& code, const Description& first_description, const Binding& first,
                    const RunRequest& request)
    : module(code),
      binding(module.description(), first_description, first),
      task_memory(module.code(), {.mode = static_cast<int>(Mode::persistent)}),
      fitting(module.description(), binding, request,
              [this](int task) { module.code().prepare(&binding.launch(), task, task_memory.get()); }) {}

Rerun::Rerun(std::shared_ptr<RerunLoader> loader, ProgramChoice choice, const Description& description,
             const Binding& binding, const RunRequest& request)
    : loader_(std::move(loader)),
      choice_(choice),
      first_description_(description),
      first_(binding),
      request_(request) {}

void Rerun::read_again() {
  if (!bound_) return;
  bound_->fitting.follow_arrays();
  bound_->fitting.do_shared_work();
}

void Rerun::bind(RunResult& result) {
  if (program_ == nullptr) {
    const Clock::time_point start = Clock::now();
    const Interruption interruption = [this] { progress()(0, std::ssize(rows)); };
    CacheUse cache_use = CacheUse::none;
    program_ = &loader_->load(choice_, request_.progress ? interruption : Interruption(), cache_use);
    result.add_compile(Clock::now() - start, cache_use);
  }
  if (!bound_) {
    const RunRequest waiting{.threads = request_.threads, .progress = progress()};
    bound_.emplace(program_->host.load(first_.launch().samples, waiting, result), first_description_, first_,
                   request_);
  }
  if (first_.is_windowed()) {
    const bool is_resized =
        !std::ranges::equal(first_.launch().shared->sizes, bound_->binding.launch().shared->sizes);
    bound_->binding.follow(first_description_, first_);
    if (is_resized) bound_->fitting.do_shared_work();
  }
  const abi::Launch& launch = bound_->binding.launch();
  if (launch.first != first_.launch().first || launch.samples != std::ssize(rows)) bound_->cpu.reset();
  bound_->binding.select(first_.launch().first, rows);
}

Progress Rerun::progress() const {
  if (!request_.progress) return {};
  return [this](std::int64_t finished, std::int64_t samples) {
    const std::int64_t all = first_.launch().samples;
    request_.progress(all - samples + finished, all);
  };
}

CpuRun Rerun::run_on_cpu(RunResult& result) {
  bind(result);
  const LoadedModule& module = bound_->module;
  if (!bound_->cpu) {
    bound_->cpu.emplace(module.code(), module.description().work, bound_->binding.launch(), result.mode,
                        request_.threads);
  }
  return bound_->cpu->run(progress());
}

cuda::GpuRun Rerun::run_on_gpu(RunResult& result) {
  bind(result);
  const Clock::time_point start = Clock::now();
  const bool was_loaded = program_->device.is_loaded();
  cuda::DeviceProgram& on_device = program_->device.load(request_.progress);
  if (!was_loaded) result.add_compile(Clock::now() - start, program_->device.cache_use());
  const DeviceLoader::SoleUse sole_use(program_->device);
  return cuda::run_on_gpu(on_device, bound_->module.description(), bound_->binding.launch(),
                          bound_->binding.residence(), result.mode, request_.device_memory, progress());
}

void Reruns::read_again() {
  for (auto& [choice, part] : parts_) part.read_again();
}

void Reruns::finish(RunResult& result, const std::function<void(Rerun&)>& run) {
  if (description_.is_kernel) return;
  const std::span statuses = first_.results.statuses().first(first_.launch().samples);
  if (!asks_for_rerun(
          std::reduce(statuses.begin(), statuses.end(), std::uint8_t{0}, std::bit_or<std::uint8_t>())))
    return;
  std::vector<abi::Count> rows;
  for (abi::Count row = 0; row < std::ssize(statuses); ++row) {
    if (asks_for_rerun(statuses[row])) rows.push_back(row);
  }
  follow({}, rows, result, run);
}

void Reruns::follow(ProgramChoice last, std::span<const abi::Count> rows, RunResult& result,
                    const std::function<void(Rerun&)>& run) {
  for (const std::uint8_t status : rerun_statuses) {
    std::vector<abi::Count> own;
    std::ranges::copy_if(rows, std::back_inserter(own),
                         [&](abi::Count row) { return first_.results.statuses()[row] == status; });
    if (own.empty()) continue;
    const ProgramChoice next = last.after(status);
    Rerun& part = parts_.try_emplace(next, loader_, next, description_, first_, request_).first->second;
    part.rows = own;
    run(part);
    if (status == turned_stiff && part.has_stiff_method()) result.turned_stiff += std::ssize(own);
    follow(next, own, result, run);
  }
}

}  // namespace kernelc
