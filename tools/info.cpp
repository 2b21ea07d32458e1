#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "compiler/compilation.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "compiler/toolchain/nvrtc.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "runtime/cuda/gpu.hpp"
#include "study/text/characters.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {
namespace {

std::string cpu_model() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return std::string(study::trim(line.substr(line.find(':') + 1)));
  }
  // Arm kernels give no model name.
  utsname system = {};
  return uname(&system) == 0 ? system.machine : "unknown";
}

std::string instruction_sets(Isa chosen) {
  std::vector<std::string_view> names;
  for (const Isa isa : all_isas) {
    if (runs_here(isa)) names.push_back(info(isa).name);
  }
  return fmt::format("{} (chosen: {}{})", fmt::join(names, ", "), info(chosen).name,
                     runs_here(chosen) ? "" : ", which this CPU lacks");
}

std::string gpu_lines() {
  try {
    const cuda::Driver driver;
    int count = 0;
    driver.device_count(&count);
    std::string lines = count == 0 ? "GPU: none\n" : "";
    for (int i = 0; i < count; ++i) {
      const cuda::GpuInfo gpu = describe_gpu(driver, i);
      lines += fmt::format("GPU: {} (sm_{}, {} multiprocessors, driver for CUDA {}.{})\n", gpu.name,
                           gpu.target.architecture, gpu.multiprocessors, driver.version() / 1000,
                           driver.version() % 1000 / 10);
    }
    return lines;
  } catch (const Error& error) {
    return fmt::format("GPU: unavailable ({})\n", error.what());
  }
}

}  // namespace

std::string describe_machine(const Call& call) {
  std::optional<Isa> isa = read_options(call, {"isa"}).load.isa;
  if (!isa) isa = isa_from_environment();
  return fmt::format(
      "kernelc {} (build {})\n"
      "CPU: {}\n"
      "instruction sets: {}\n"
      "threads: {}\n"
      "{}"
      "NVRTC: {}\n"
      "LLVM: {}\n"
      "compile helper: {}\n"
      "cache: {}\n",
      release(), build_id(), cpu_model(), instruction_sets(isa.value_or(best_isa())), default_thread_count(),
      gpu_lines(), describe_nvrtc().value_or("not found; a GPU needs it"), host_toolchain_version(),
      find_compile_helper().value_or("not found; only cached models can run").string(),
      call.cache_folder.value_or("none; set KERNELC_CACHE_DIR to have one").string());
}

}  // namespace kernelc::tools
