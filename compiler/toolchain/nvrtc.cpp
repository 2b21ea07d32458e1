#include "compiler/toolchain/nvrtc.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "compiler/toolchain/helper_program.hpp"
#include "compiler/toolchain/helper_protocol.hpp"
#include "compiler/toolchain/nvrtc_places.hpp"

namespace kernelc {
namespace {

enum class Product { cubin, ptx };

/// The latest whose product runs on the GPU.
std::optional<int> architecture_for(const NvrtcLibrary& library, int gpu, Product product) {
  std::optional<int> best;
  for (const int architecture : library.architectures) {
    if (product == Product::cubin ? cubin_runs_on(architecture, gpu) : architecture <= gpu)
      best = architecture;
  }
  return best;
}

std::string summary(const NvrtcLibrary& library) {
  return fmt::format("{}.{}, for sm_{} to sm_{}", library.major, library.minor, library.architectures.front(),
                     library.architectures.back());
}

NvrtcLibrary open_if_suitable(const std::string& name, DeviceTarget target, Product product) {
  NvrtcLibrary library(name);
  // A driver loads the cubins of its own major version and of earlier ones, but no PTX that is newer than
  // itself.
  const int oldest_driver = 1000 * library.major + (product == Product::ptx ? 10 * library.minor : 0);
  if (target.driver_version != 0 && target.driver_version < oldest_driver) {
    throw Error(fmt::format("version {}.{} needs a driver for CUDA {}, and this one is for {}", library.major,
                            library.minor, cuda_version_name(oldest_driver),
                            cuda_version_name(target.driver_version)));
  }
  if (!architecture_for(library, target.architecture, product)) {
    throw Error(fmt::format("version {}.{} compiles only for sm_{}", library.major, library.minor,
                            fmt::join(library.architectures, ", sm_")));
  }
  return library;
}

NvrtcLibrary choose_library(DeviceTarget target) {
  std::string tried;
  for (const std::string& name : nvrtc_candidates()) {
    try {
      return open_if_suitable(name, target, Product::cubin);
    } catch (const Error& reason) {
      tried += fmt::format("\n  {}: {}", name, reason.what());
    }
  }
  // A GPU that is here may be newer than every NVRTC. An architecture that is only named must be known.
  for (const std::string& name :
       target.driver_version != 0 ? nvrtc_candidates() : std::vector<std::string>()) {
    try {
      return open_if_suitable(name, target, Product::ptx);
    } catch (const Error&) {
      continue;
    }
  }
  const bool needs_12 =
      target.architecture < 75 || (target.driver_version != 0 && target.driver_version < 13000);
  throw Error(fmt::format(
      "cannot find an NVRTC that can compile for sm_{}{}\n"
      "  hint: install the CUDA {} toolkit and set CUDA_HOME to its folder, or run `pip install {}`; outside "
      "the Python package, also set KERNELC_NVRTC to the path of its libnvrtc.so.{}",
      target.architecture, tried, needs_12 ? 12 : 13,
      needs_12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc", needs_12 ? 12 : 13));
}

/// Nothing if the helper's output was cut short.
std::optional<Nvrtc::Output> read_products(std::string_view rest) {
  Nvrtc::Output output;
  for (std::string* product : {&output.cubin, &output.ptx, &output.log}) {
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), size);
    rest = {end, rest.end()};
    if (error != std::errc() || rest.size() <= size) return std::nullopt;
    *product = rest.substr(1, size);
    rest.remove_prefix(1 + size);
  }
  return output;
}

}  // namespace

// The IR has formed its own fused multiply-adds. More would round differently in each copy of an operation.
Nvrtc::Nvrtc(DeviceTarget target) : library_(choose_library(target)) {
  const std::optional<int> native = architecture_for(library_, target.architecture, Product::cubin);
  architecture_ = native ? *native : *architecture_for(library_, target.architecture, Product::ptx);
  options_ = {fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", architecture_),
              "--std=c++17", "--fmad=false", "--disable-warnings", "--ptxas-options=-v"};
  // It then declares less of the runtime's API, which is a tenth of a small model's time.
  if (std::pair(library_.major, library_.minor) >= std::pair(12, 4)) options_.emplace_back("--minimal");
  // Its own cache, new in 12.9, would start the driver, and leave the kernels' resources out of the log.
  if (std::pair(library_.major, library_.minor) >= std::pair(12, 9)) options_.emplace_back("--no-cache");
}

// The version has no patch level, so the file's size tells those apart.
std::string Nvrtc::fingerprint() const {
  std::error_code ignored;
  return fmt::format("NVRTC {}.{}, {} of {} bytes\n{}", library_.major, library_.minor,
                     library_.file.filename().string(), std::filesystem::file_size(library_.file, ignored),
                     fmt::join(options_, " "));
}

Nvrtc::Output Nvrtc::compile(const std::string& source, const Interruption& interruption) const {
  const HelperProgram helper(helper_protocol::nvrtc_program_name);
  std::vector<std::string> arguments = options_;
  arguments.insert(arguments.begin(), library_.file);
  FinishedProcess run = helper.run(std::move(arguments), source, interruption);
  // The status is lost in a process that ignores SIGCHLD.
  if (run.exit_status ? run.exit_status == helper_protocol::source_refused
                      : run.errors.starts_with("NVRTC_ERROR")) {
    while (run.errors.ends_with('\n')) run.errors.pop_back();
    throw Refusal(fmt::format("NVRTC {}.{} ({}) cannot compile the generated code: {}", library_.major,
                              library_.minor, library_.file.string(), run.errors));
  }
  std::optional<Output> output = HelperProgram::succeeded(run) ? read_products(run.output) : std::nullopt;
  if (!output) throw Error(helper.explain_failure(run));
  return std::move(*output);
}

std::optional<std::string> describe_nvrtc() {
  for (const std::string& name : nvrtc_candidates()) {
    try {
      const NvrtcLibrary library(name);
      return fmt::format("{} ({})", summary(library), library.file.string());
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace kernelc
