#include "bench/gpu_check/prepared_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "bench/gpu_check/gradient_checks.hpp"
#include "compiler/compilation.hpp"
#include "compiler/toolchain/nvrtc.hpp"
#include "support/error.hpp"
#include "tests/support/examples.hpp"

namespace kernelc::gpu_check {

std::string_view kernel_source(std::string_view name);

namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::Example;

constexpr auto manifest_name = "manifest.json";
constexpr auto loop_condition_name = "loop-condition.cubin";
constexpr auto plain_kepler_name = "plain-kepler.cubin";

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read {}", path.string()));
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) throw Error(fmt::format("cannot write {}", path.string()));
}

fs::path host_module(const fs::path& folder, Isa isa, const std::string& example) {
  return folder / info(isa).name / (example + ".so");
}

fs::path gradient_module(const fs::path& folder, const std::string& example) {
  return folder / "gradients" / example;
}

fs::path device_folder(const fs::path& folder, int architecture) {
  return folder / fmt::format("sm_{}", architecture);
}

/// Widest first. The CPU is only the reference here, so AVX-512 is not worth its compiles.
std::vector<Isa> prepared_isas() {
  if (best_isa() == Isa::neon) return {Isa::neon};
  return {Isa::avx2, Isa::sse2};
}

/// A driver loads the cubins of any NVRTC of its own major version, or of an earlier one.
int oldest_driver_for(int nvrtc_version) { return nvrtc_version / 1000 * 1000; }

std::string driver_name(int version) {
  const std::string_view release = version == 12000   ? " (release 525)"
                                   : version == 13000 ? " (release 580)"
                                                      : "";
  return fmt::format("a driver for CUDA {}{} or later", cuda_version_name(version), release);
}

json prepare_target(std::span<const Example> sources, DeviceTarget target, const fs::path& folder) {
  const Nvrtc nvrtc(target);
  const int version = nvrtc.version();
  fmt::print("Compiling for sm_{} with NVRTC {}, which needs {}\n", target.architecture,
             cuda_version_name(version), driver_name(oldest_driver_for(version)));
  write_file(folder / plain_kepler_name, nvrtc.compile(std::string(kernel_source("plain_kepler.cu"))).cubin);
  write_file(folder / loop_condition_name, build_loop_condition(target));

  json sizes;
  for (const auto& [file, example] : sources) {
    const DeviceCode code = Compilation(file, {.name = example}).build_device(target).code;
    write_file(folder / (example + ".cubin"), code.cubin);
    sizes[example] = {{"carried_bytes", code.carried_bytes}, {"scratch_bytes", code.scratch_bytes}};
  }
  write_file(folder / "sizes.json", sizes.dump(2) + '\n');
  return {{"architecture", target.architecture},
          {"nvrtc", cuda_version_name(version)},
          {"oldest_driver", oldest_driver_for(version)}};
}

// Only a whole module has variants.
void prepare_gradient(const Example& example, std::span<const DeviceTarget> targets, const fs::path& folder) {
  const std::optional<CheckedGradient> checked = checked_gradient_of(example.name);
  if (!checked) return;
  std::vector<int> architectures;
  for (const DeviceTarget target : targets) architectures.push_back(target.architecture);
  const std::vector<Variant> variants = {{.gradient = GradientPlan{.wrt = {checked->input}}}};
  write_file(gradient_module(folder, example.name),
             encode(Compilation(example.file, {.name = example.name}).build_module(architectures, variants)));
}

const json& nearest_target(const json& targets, int gpu) {
  const json* nearest = nullptr;
  std::vector<int> prepared;
  for (const json& target : targets) {
    const int architecture = prepared.emplace_back(target.at("architecture"));
    if (!cubin_runs_on(architecture, gpu)) continue;
    if (nearest == nullptr || architecture > nearest->at("architecture").get<int>()) nearest = &target;
  }
  if (nearest == nullptr) {
    throw Error(fmt::format(
        "this GPU is sm_{0}, and the code was compiled only for sm_{1}\n  hint: pack again with --arch {0}",
        gpu, fmt::join(prepared, ", sm_")));
  }
  return *nearest;
}

Isa widest_prepared_isa() {
  const std::vector<Isa> isas = prepared_isas();
  return runs_here(isas.front()) ? isas.front() : isas.back();
}

}  // namespace

void prepare_code(const fs::path& examples, std::span<const DeviceTarget> targets, const fs::path& folder) {
  const std::vector<Example> sources = testing::examples_in(examples);
  json manifest = {{"build", build_id()}};
  for (const DeviceTarget target : targets)
    manifest["targets"].push_back(
        prepare_target(sources, target, device_folder(folder, target.architecture)));
  for (const auto& [file, example] : sources) {
    manifest["examples"].push_back(example);
    for (const Isa isa : prepared_isas())
      write_file(host_module(folder, isa, example), Compilation(file, {.name = example}).build(isa));
  }
  for (const Example& example : sources) prepare_gradient(example, targets, folder);
  write_file(folder / manifest_name, manifest.dump(2) + '\n');
}

PreparedCode::PreparedCode(fs::path folder, DeviceTarget gpu)
    : isa(widest_prepared_isa()), folder_(std::move(folder)) {
  const json manifest = json::parse(read_file(folder_ / manifest_name));
  if (manifest.at("build").get<std::string>() != build_id())
    throw Error(fmt::format("{} was prepared by another build of kernelc", folder_.string()));
  manifest.at("examples").get_to(examples);

  const json& target = nearest_target(manifest.at("targets"), gpu.architecture);
  target.at("architecture").get_to(architecture);
  target.at("nvrtc").get_to(nvrtc);
  if (const int oldest = target.at("oldest_driver"); gpu.driver_version < oldest) {
    throw Error(fmt::format(
        "the driver is too old: it is for CUDA {}, and this code from NVRTC {} needs {}\n"
        "  hint: pack again with KERNELC_NVRTC set to the path of a libnvrtc.so.{}",
        cuda_version_name(gpu.driver_version), nvrtc, driver_name(oldest), gpu.driver_version / 1000));
  }
}

Model PreparedCode::load(const std::string& example) const {
  const auto read_code = [folder = device_folder(folder_, architecture), example](DeviceTarget,
                                                                                  const Interruption&) {
    const json sizes = json::parse(read_file(folder / "sizes.json")).at(example);
    DeviceCode code = {.cubin = read_file(folder / (example + ".cubin")),
                       .loop_cubin = [folder] { return read_file(folder / loop_condition_name); },
                       .carried_bytes = sizes.at("carried_bytes"),
                       .scratch_bytes = sizes.at("scratch_bytes")};
    return std::pair(std::move(code), CacheUse::none);
  };
  return {{read_file(host_module(folder_, isa, example))}, isa, read_code};
}

Model PreparedCode::load_with_gradient(const std::string& example) const {
  return Model::restore(read_file(gradient_module(folder_, example)), {.isa = isa});
}

std::string PreparedCode::loop_cubin() const {
  return read_file(device_folder(folder_, architecture) / loop_condition_name);
}

std::string PreparedCode::plain_kepler_cubin() const {
  return read_file(device_folder(folder_, architecture) / plain_kepler_name);
}

}  // namespace kernelc::gpu_check
