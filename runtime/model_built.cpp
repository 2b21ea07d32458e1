// How a model gets its code from a built module.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "module/stored_model.hpp"
#include "module/tuning.hpp"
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

// A cubin needs a driver of its NVRTC's major version or a later one. PTX serves every later GPU, but only a
// driver that is as new as its NVRTC can compile it.
DeviceCode choose_device_code(const BuiltModule& module, const std::string& subject, DeviceTarget target) {
  const auto has_cubin = [&](const BuiltModule::Gpu& gpu) {
    return cubin_runs_on(gpu.architecture, target.architecture) &&
           gpu.nvrtc_version / 1000 <= target.driver_version / 1000;
  };
  const auto has_ptx = [&](const BuiltModule::Gpu& gpu) {
    return gpu.nvrtc_version <= target.driver_version;
  };
  const BuiltModule::Gpu* native = nearest(module, target, has_cubin);
  const BuiltModule::Gpu* portable = nearest(module, target, has_ptx);
  // All were compiled from one source, so they need the same memory.
  if (native != nullptr || portable != nullptr) {
    DeviceCode code = (native != nullptr ? native : portable)->code;
    code.ptx = portable != nullptr ? portable->code.ptx : "";
    if (native == nullptr) {
      code.cubin.clear();
      code.loop_cubin = nullptr;
    }
    return code;
  }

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
  return [module, subject](DeviceTarget target, const Interruption&) {
    return std::pair(choose_device_code(*module, subject, target), CacheUse::none);
  };
}

HostCode host_code_in(const std::shared_ptr<const BuiltModule>& module, const BuiltModule::Host& host) {
  const bool is_for_amd = !host.for_amd.empty() && tuning_here(host.isa) == Tuning::amd;
  const std::string& shared_object = is_for_amd ? host.for_amd : host.shared_object;
  if (host.within_sample.empty()) return {shared_object};
  const std::shared_ptr<const std::string> within_sample(module, &host.within_sample);
  return {.shared_object = shared_object, .compiler = [within_sample](Vectorisation, const Interruption&) {
            return std::pair(*within_sample, CacheUse::none);
          }};
}

Model model_of(const std::shared_ptr<const BuiltModule>& code, const std::string& subject,
               std::optional<Isa> isa, const std::vector<std::string>& unasked_results = {}) {
  const BuiltModule::Host& host = choose_host(*code, subject, isa);
  const auto for_rerun = [code, subject, isa = host.isa](ProgramChoice program, const Interruption&) {
    std::shared_ptr<const BuiltModule> own = program.is_stiff ? code->stiff : code;
    for (int tier = 0; own && tier < program.history_tier; ++tier) own = own->longer_history;
    if (!own || program.is_endless)
      throw Error(fmt::format("{} lacks one of its programs; build it again", subject));
    return ProgramCode{host_code_in(own, choose_host(*own, subject, isa)), device_code_in(own, subject)};
  };
  return {host_code_in(code, host), host.isa, device_code_in(code, subject), for_rerun, unasked_results};
}

void require_as_built(const Description& description, const std::string& subject,
                      const LoadOptions& options) {
  if (!options.name.empty() && options.name != description.name)
    throw Error(fmt::format("{} holds `{}`, not `{}`", subject, description.name, options.name));
  if (options.precision && options.precision != description.precision) {
    throw Error(fmt::format("{} was built in {}; for {}, build it again", subject,
                            name_of(description.precision), name_of(*options.precision)));
  }
}

std::string options_of(const FitPlan& fit) {
  std::string options = fmt::format("--fit {}", fmt::join(fit.fitted, ","));
  for (const auto& [output, data, deviation] : fit.matches)
    options += fmt::format(" --match {}={}{}{}", output, data, deviation.empty() ? "" : " --sd ", deviation);
  if (!fit.shared.empty()) options += fmt::format(" --shared {}", fmt::join(fit.shared, ","));
  return options + (fit.has_several_starts ? " --starts 2" : "");
}

[[noreturn]] void refuse_variant(const Variant& wanted, const std::string& subject) {
  if (wanted.is_for_replay)
    throw Error(fmt::format("{} has no code to follow one sample; run the model's source", subject));
  const bool has_names = wanted.kept && !wanted.kept->empty();
  const std::string names = has_names ? fmt::format("`{}`", fmt::join(*wanted.kept, "`, `")) : "the states";
  std::vector<std::string> deeds;
  std::vector<std::string> options;
  if (wanted.saves_at_times) {
    deeds.push_back(fmt::format("saves {} at given times", names));
    options.emplace_back("--times");
  } else if (has_names) {
    deeds.push_back("keeps " + names);
  }
  if (has_names) options.push_back(fmt::format("--keep {}", fmt::join(*wanted.kept, ",")));
  if (!wanted.element_inputs.empty()) {
    deeds.push_back(fmt::format("takes `{}` apart from the whole", fmt::join(wanted.element_inputs, "`, `")));
    options.push_back(fmt::format("--sweep {}", fmt::join(wanted.element_inputs, " --sweep ")));
  }
  if (wanted.fit) {
    deeds.push_back(fmt::format("fits `{}` in this way", fmt::join(wanted.fit->fitted, "`, `")));
    options.push_back(options_of(*wanted.fit));
  }
  if (wanted.gradient) {
    deeds.push_back(fmt::format("takes gradients by `{}`", fmt::join(wanted.gradient->wrt, "`, `")));
    options.push_back(fmt::format("--wrt {}", fmt::join(wanted.gradient->wrt, ",")));
  }
  if (wanted.is_for_sensitivity) {
    deeds.emplace_back("finds Sobol's indices");
    options.emplace_back("--sensitivity");
  }
  if (wanted.sampling != (wanted.is_for_sensitivity ? Sampling::sobol : Sampling::random)) {
    deeds.push_back(fmt::format("samples by `{}`", name_of(wanted.sampling)));
    options.push_back(fmt::format("--sampling {}", name_of(wanted.sampling)));
  }
  throw Error(fmt::format("{} has no code that {}\n  hint: build it with `{}`, or run the model's source",
                          subject, fmt::join(deeds, " and "), fmt::join(options, " ")));
}

/// Of the variants that serve, the one that keeps least. What it keeps besides must not appear unasked.
Model variant_of(const BuiltModule& module, const std::string& subject, std::optional<Isa> isa,
                 const Variant& wanted, const KeepableNames& names) {
  std::shared_ptr<const BuiltModule> best;
  std::vector<std::string> best_extras;
  for (const auto& [stored, code] : module.variants) {
    if (!serves(stored, wanted, names)) continue;
    std::vector<std::string> extras;
    std::ranges::set_difference(kept_names(stored, names), kept_names(wanted, names), back_inserter(extras));
    if (best && extras.size() >= best_extras.size()) continue;
    best = code;
    best_extras = std::move(extras);
  }
  if (!best) refuse_variant(wanted, subject);
  return model_of(best, subject, isa, best_extras);
}

}  // namespace

Model Model::from_built(const std::shared_ptr<const BuiltModule>& module, const std::string& subject,
                        const LoadOptions& options) {
  Model model = model_of(module, subject, options.isa);
  require_as_built(model.description(), subject, options);
  require_possible(options.variant, model.description());
  const KeepableNames names = keepable_names(model.description());
  if (const Variant wanted = normalised(options.variant, names); wanted != Variant{})
    model = variant_of(*module, subject, options.isa, wanted, names);
  model.is_built_ = true;
  model.save_ = [module] { return encode(*module); };
  model.load_variant_ = [module, subject](const LoadOptions& wanted) {
    return from_built(module, subject, wanted);
  };
  return model;
}

}  // namespace kernelc
