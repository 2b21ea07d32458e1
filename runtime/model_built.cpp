// How a model gets its code from a built module.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "module/stored_model.hpp"
#include "runtime/model.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

const BuiltModule::Host& choose_host(const BuiltModule& module, const std::string& subject,
                                     std::optional<Isa> wanted) {
  std::vector<std::string_view> names;
  for (const BuiltModule::Host& host : module.hosts) {
    if (wanted ? host.isa == *wanted : runs_here(host.isa)) return host;
    names.push_back(info(host.isa).name);
  }
  throw Error(fmt::format("{} has code for {}, and none for {}", subject, fmt::join(names, ", "),
                          wanted ? info(*wanted).name : "this CPU"));
}

/// The latest architecture, up to the GPU's own, among those that suit.
const BuiltModule::Gpu* nearest(const BuiltModule& module, DeviceTarget target, const auto& suits) {
  const BuiltModule::Gpu* best = nullptr;
  for (const BuiltModule::Gpu& gpu : module.gpus) {
    if (gpu.architecture > target.architecture || !suits(gpu)) continue;
    if (best == nullptr || gpu.architecture > best->architecture) best = &gpu;
  }
  return best;
}

// A cubin serves its own major architecture, under a driver of its NVRTC's major version or a later one. PTX
// serves every later GPU, but only a driver that is as new as its NVRTC can compile it.
DeviceCode choose_device_code(const BuiltModule& module, const std::string& subject, DeviceTarget target) {
  const auto has_cubin = [&](const BuiltModule::Gpu& gpu) {
    return gpu.architecture / 10 == target.architecture / 10 &&
           gpu.nvrtc_version / 1000 <= target.driver_version / 1000;
  };
  const auto has_ptx = [&](const BuiltModule::Gpu& gpu) {
    return gpu.nvrtc_version <= target.driver_version;
  };
  if (const BuiltModule::Gpu* gpu = nearest(module, target, has_cubin)) return gpu->code;
  if (const BuiltModule::Gpu* gpu = nearest(module, target, has_ptx))
    return {gpu->ptx, "", gpu->code.carried_bytes, gpu->code.scratch_bytes};

  std::vector<std::string> built;
  for (const BuiltModule::Gpu& gpu : module.gpus)
    built.push_back(fmt::format("sm_{} by NVRTC {}", gpu.architecture, cuda_version_name(gpu.nvrtc_version)));
  throw Error(fmt::format(
      "{0} has no code for this GPU, which is sm_{1} with a driver for CUDA {2}; it was built for {3}\n"
      "  hint: build it with `--cuda sm_{1}`, by an NVRTC of version {4} or earlier",
      subject, target.architecture, cuda_version_name(target.driver_version), fmt::join(built, ", "),
      target.driver_version / 1000));
}

DeviceCompiler device_code_in(const std::shared_ptr<const BuiltModule>& module, const std::string& subject) {
  if (module->gpus.empty()) return {};
  return [module, subject](DeviceTarget target) {
    return std::pair(choose_device_code(*module, subject, target), CacheUse::none);
  };
}

}  // namespace

Model Model::from_built(BuiltModule built, const std::string& subject, const LoadOptions& options) {
  const auto module = std::make_shared<const BuiltModule>(std::move(built));
  const BuiltModule::Host& host = choose_host(*module, subject, options.isa);
  StiffCompiler stiff_code;
  if (module->stiff) {
    stiff_code = [stiff = module->stiff, subject, isa = host.isa](const Interruption&) {
      return ProgramCode{choose_host(*stiff, subject, isa).shared_object, device_code_in(stiff, subject)};
    };
  }
  Model model(host.shared_object, host.isa, device_code_in(module, subject), std::move(stiff_code));
  model.is_built_ = true;
  model.save_ = [module] { return encode(*module); };

  const Description& description = model.description();
  if (!options.name.empty() && options.name != description.name)
    throw Error(fmt::format("{} holds `{}`, not `{}`", subject, description.name, options.name));
  if (options.precision && options.precision != description.precision) {
    throw Error(fmt::format("{} was built in {}; for {}, build it again", subject,
                            name_of(description.precision), name_of(*options.precision)));
  }
  return model;
}

}  // namespace kernelc
