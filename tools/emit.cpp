#include <fmt/format.h>

#include "compiler/compilation.hpp"
#include "study/options/values.hpp"
#include "study/usage_error.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {
namespace {

struct Emission {
  Listing listing = Listing::ir;
  int architecture = default_architecture;
  CompileOptions options;
  Vectorisation vectorisation = Vectorisation::across_samples;
  // Only for the IR.
  std::optional<std::string> pass;
  std::optional<Device> device;
};

Emission read_emission(const Call& call) {
  using study::parse_choice;
  using Text = const std::string&;
  Emission wanted;
  bool is_for_stiff = false;
  std::optional<GradientPlan> gradient;
  const OwnOptions own = {
      {"as",
       [&](Text name) {
         wanted.listing =
             static_cast<Listing>(parse_choice("--as", name, {"ir", "cpp", "asm", "cuda", "ptx"}));
       }},
      {"after", [&](Text name) { wanted.pass = name; }},
      {"device",
       [&](Text name) {
         wanted.device = parse_choice("--device", name, {"cpu", "cuda"}) == 0 ? Device::cpu : Device::cuda;
       }},
      {"stiff", [&](Text flag) { is_for_stiff = study::parse_flag("--stiff", flag); }},
      {"wrt", [&](Text list) { gradient = {study::parse_names("--wrt", list)}; }},
      {"within-sample",
       [&](Text flag) {
         if (study::parse_flag("--within-sample", flag)) wanted.vectorisation = Vectorisation::within_sample;
       }},
      {"arch", [&](Text name) { wanted.architecture = parse_architecture("--arch", name); }},
  };
  const study::Study run =
      read_options(call, {"name", "precision", "isa", "fit", "match", "shared", "sd", "starts"}, own);
  LoadOptions load = run.load;
  load.variant.fit = run.fit.plan();
  if (gradient && load.variant.fit) throw study::UsageError("a fit has no gradient; give --fit or --wrt");
  load.variant.gradient = gradient;
  if (!load.isa) load.isa = isa_from_environment();
  wanted.options = load.for_compiler();
  wanted.options.program.is_stiff = is_for_stiff;
  if (wanted.listing != Listing::ir && (wanted.pass || wanted.device))
    throw study::UsageError(fmt::format("{} goes only with --as ir", wanted.pass ? "--after" : "--device"));
  return wanted;
}

}  // namespace

std::string emit(const Call& call) {
  const Emission wanted = read_emission(call);
  Compilation compilation(call.file, wanted.options);
  std::string listing =
      wanted.listing == Listing::ir
          ? compilation.emit_ir(wanted.device.value_or(Device::cpu), wanted.pass, wanted.vectorisation)
          : compilation.emit(wanted.listing, wanted.architecture, wanted.vectorisation);
  call.listener.take_diagnostics(compilation.warnings());
  return listing;
}

}  // namespace kernelc::tools
