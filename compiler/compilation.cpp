#include "compiler/compilation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>
#include <stdexcept>

#include "compiler/device/device_source.hpp"
#include "compiler/device/kernel_resources.hpp"
#include "compiler/front_end.hpp"
#include "compiler/host/module_source.hpp"
#include "compiler/ir/listing.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "compiler/toolchain/nvrtc.hpp"
#include "import/importer.hpp"
#include "support/error.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

std::vector<dsl::FileId> imports_of(const dsl::ast::File& file) {
  std::vector<dsl::FileId> imports;
  for (const dsl::ast::Item& item : file.items) {
    if (const auto* import = std::get_if<dsl::ast::Import>(&item)) imports.push_back(*import->file);
  }
  return imports;
}

dsl::Files load_sbml(const std::filesystem::path& file, dsl::Sources& sources,
                     dsl::Diagnostics& diagnostics) {
  import::Translation translation = import::translate_sbml(file);
  dsl::Files files =
      load({.path = file.string(), .text = std::move(translation.source), .is_translation = true}, sources,
           diagnostics);
  // They add no text, but a build depends on them, and nothing may overwrite them.
  for (const std::string& other : translation.other_files) files.push_front({.id = sources.add({other})});
  for (const std::string& warning : translation.warnings)
    diagnostics.report({.code = "renamed", .message = warning, .severity = dsl::Severity::warning});
  return files;
}

print::DeviceProgram for_gpu(FrontEnd& front) { return device::device_source(front.for_gpu()); }

/// Has code for each tuning, so that its bytes do not depend on the CPU that builds it.
BuiltModule::Host build_host(FrontEnd& front, Isa isa) {
  const auto compile = [&](const std::string& source) {
    return compile_host_source(source, isa, HostOutput::shared_object);
  };
  const bool has_both = front.describe(isa).within_sample_percent > 0;
  const SampleProgram program = front.for_cpu(isa, Vectorisation::across_samples);
  const std::string general = host::module_source(program, isa, Tuning::general);
  BuiltModule::Host code{.isa = isa, .shared_object = compile(general)};
  if (isa == Isa::avx512) {
    if (const std::string for_amd = host::module_source(program, isa, Tuning::amd); for_amd != general)
      code.for_amd = compile(for_amd);
  }
  if (has_both) {
    constexpr Vectorisation within = Vectorisation::within_sample;
    code.within_sample =
        compile(host::module_source(front.for_cpu(isa, within), isa, Tuning::general, within));
  }
  return code;
}

/// `toolchain` names the compiler and its target.
std::string fingerprint_of(const FrontEnd& front, std::string_view toolchain) {
  const CompileOptions& options = front.options();
  std::string text =
      fmt::format("kernelc {}\n{}\n{}\nprogram: {} {} {} {}\n{} {}\n", build_id(), toolchain,
                  name_of(options.precision), options.program.is_stiff, options.program.is_endless,
                  options.program.history_tier, options.is_ahead_of_time, options.name.size(), options.name);
  const Variant& variant = options.variant;
  text += fmt::format("kept: {} {}\nat times: {}\nelements: {}\nreplay: {}\n", variant.kept.has_value(),
                      variant.kept.value_or(std::vector<std::string>()), variant.saves_at_times,
                      variant.element_inputs, variant.is_for_replay);
  text +=
      fmt::format("sampling: {}\nsensitivity: {}\n", name_of(variant.sampling), variant.is_for_sensitivity);
  if (const std::optional<FitPlan>& fit = variant.fit) {
    text += fmt::format("fit: {} {} {}\n", fit->fitted, fit->shared, fit->has_several_starts);
    for (const auto& [output, data, deviation] : fit->matches)
      text += fmt::format("match: {:?} {:?} {:?}\n", output, data, deviation);
  }
  if (const std::optional<GradientPlan>& gradient = variant.gradient) {
    text += fmt::format("gradient: {} {} {} {}\n", gradient->wrt, gradient->gives_results,
                        gradient->of.has_value(), gradient->of.value_or(std::vector<std::string>()));
  }
  for (const dsl::ast::File& file : front.files()) {
    const std::string& source = front.sources()[file.id].text;
    text += fmt::format("file {} of {} bytes, importing {}\n{}", file.id, source.size(), imports_of(file),
                        source);
  }
  return text;
}

}  // namespace

Compilation::Compilation(const std::filesystem::path& file, CompileOptions options)
    : front_(new FrontEnd(std::move(options), [&](dsl::Sources& sources, dsl::Diagnostics& diagnostics) {
        return import::is_sbml(file) ? load_sbml(file, sources, diagnostics)
                                     : load(file, sources, diagnostics);
      })) {}

Compilation::Compilation(const std::filesystem::path& file, std::string text, CompileOptions options)
    : front_(new FrontEnd(std::move(options), [&](dsl::Sources& sources, dsl::Diagnostics& diagnostics) {
        return load(dsl::SourceFile{file.string(), std::move(text)}, sources, diagnostics);
      })) {}

Compilation::Compilation(const std::vector<SavedSource::File>& files, CompileOptions options)
    : front_(new FrontEnd(std::move(options), [&](dsl::Sources& sources, dsl::Diagnostics& diagnostics) {
        std::vector<std::vector<dsl::FileId>> imports;
        for (const SavedSource::File& file : files) {
          sources.add({.path = file.path, .text = file.text, .is_translation = import::is_sbml(file.path)});
          imports.push_back(file.imports);
        }
        return reload(imports, sources, diagnostics);
      })) {}

Compilation::~Compilation() = default;

const CompileOptions& Compilation::options() const { return front_->options(); }

const dsl::Sources& Compilation::sources() const { return front_->sources(); }

SavedSource Compilation::source() const {
  SavedSource saved{std::vector<SavedSource::File>(front_->files().size()), options().name,
                    options().precision};
  for (const dsl::ast::File& file : front_->files())
    saved.files.at(file.id) = {sources()[file.id].path, sources()[file.id].text, imports_of(file)};
  return saved;
}

std::shared_ptr<Compilation> Compilation::for_rerun(const SavedSource& source, CompileOptions options,
                                                    ProgramChoice program) {
  options.program = program;
  return std::make_shared<Compilation>(source.files, std::move(options));
}

std::string Compilation::fingerprint() const {
  const IsaInfo& target = info(options().isa);
  return fingerprint_of(
      *front_, fmt::format("LLVM {}\n{} {}\ntuning {}", host_toolchain_version(), target.triple, target.cpu,
                           static_cast<int>(tuning_here(options().isa))));
}

std::string Compilation::device_fingerprint(DeviceTarget target) const {
  return fingerprint_of(*front_, Nvrtc(target).fingerprint());
}

void Compilation::check() { front_->check(); }

SampleProgram Compilation::lower() { return front_->lower(); }

std::string Compilation::emit(Listing listing, int architecture, Vectorisation vectorisation) {
  if (listing == Listing::cuda) return for_gpu(*front_).source;
  if (listing == Listing::ptx) {
    const std::string source = for_gpu(*front_).source;
    const Nvrtc::Output output = Nvrtc({.architecture = architecture}).compile(source);
    return device::as_comments(device::kernel_resources(output.log)) + output.ptx;
  }
  if (listing == Listing::ir) return emit_ir(Device::cpu, std::nullopt, vectorisation);
  std::string source = host::module_source(front_->for_cpu(options().isa, vectorisation), options().isa,
                                           tuning_here(options().isa), vectorisation);
  return listing == Listing::cpp ? source : compile_host_source(source, options().isa, HostOutput::assembly);
}

std::string Compilation::emit_ir(Device device, const std::optional<std::string>& pass,
                                 Vectorisation vectorisation) {
  std::vector<std::string_view> passes;
  std::optional<std::string> listing;
  const auto observe = [&](std::string_view name, const ir::Function& result) {
    if (std::ranges::count(passes, name) > 0) return;
    passes.push_back(name);
    if (name == pass) listing = to_listing(result, sources());
  };
  const SampleProgram program = device == Device::cpu ? front_->for_cpu(options().isa, vectorisation, observe)
                                                      : front_->for_gpu(observe);
  if (!pass) return to_listing(program.function, sources());
  if (listing) return *listing;
  throw Error(fmt::format("there is no pass `{}` for {}; they are {}", *pass, name_of(device),
                          fmt::join(passes, ", ")));
}

Description Compilation::describe(Isa isa) { return front_->describe(isa); }

std::string Compilation::build(Isa isa, const Interruption& interruption, Vectorisation vectorisation) {
  return compile_host_source(
      host::module_source(front_->for_cpu(isa, vectorisation), isa, tuning_here(isa), vectorisation), isa,
      HostOutput::shared_object, {.interruption = interruption});
}

BuiltModule::Gpu Compilation::build_device(DeviceTarget target, const Interruption& interruption) {
  const Nvrtc nvrtc(target);
  const print::DeviceProgram program = for_gpu(*front_);
  Nvrtc::Output output = nvrtc.compile(program.source, interruption);
  return {.architecture = nvrtc.architecture(),
          .nvrtc_version = nvrtc.version(),
          .code = {.cubin = std::move(output.cubin),
                   .ptx = std::move(output.ptx),
                   .loop_cubin = [target] { return build_loop_condition(target); },
                   .carried_bytes = program.carried_bytes,
                   .scratch_bytes = program.scratch_bytes,
                   .array_bytes = program.array_bytes}};
}

std::string loop_condition_fingerprint(DeviceTarget target) {
  return fmt::format("kernelc {}\n{}\nloop condition", build_id(), Nvrtc(target).fingerprint());
}

std::string build_loop_condition(DeviceTarget target) {
  try {
    return Nvrtc(target).compile(device::loop_condition_source()).cubin;
  } catch (const Nvrtc::Refusal&) {
    // Not every NVRTC and GPU has conditional nodes, and the runtime can loop on the host.
    return {};
  }
}

BuiltModule Compilation::build_programs(std::span<const int> architectures) {
  BuiltModule module;
  for (const int architecture : architectures) {
    DeviceCode& code = module.gpus.emplace_back(build_device({.architecture = architecture})).code;
    code.loop_cubin = [cubin = code.loop_cubin()] { return cubin; };
  }
  for (const Isa isa : native_isas()) module.hosts.push_back(build_host(*front_, isa));
  const auto built_after = [&](std::uint8_t status) {
    return std::make_shared<BuiltModule>(
        for_rerun(source(), options(), options().program.after(status))->build_programs(architectures));
  };
  // The stiff program has its own tiers.
  if (front_->may_turn_stiff() && options().program.history_tier == 0)
    module.stiff = built_after(turned_stiff);
  if (front_->may_outgrow_history()) module.longer_history = built_after(outgrew_history);
  return module;
}

BuiltModule Compilation::build_module(std::span<const int> architectures, std::span<const Variant> variants) {
  if (options().variant != Variant{}) throw std::logic_error("a module is built from the plain model");
  // These come first, so that one that cannot be made is refused at once.
  decltype(BuiltModule::variants) built;
  for (const Variant& variant : variants) {
    if (variant.is_for_replay) throw std::logic_error("a module holds no code to replay a sample");
    CompileOptions varied = options();
    varied.variant = variant;
    if (variant.gradient) use_full_names(*varied.variant.gradient, describe(options().isa));
    Compilation compilation(source().files, varied);
    const Variant& normal = compilation.options().variant;
    if (normal != Variant{} && !built.contains(normal))
      built[normal] = std::make_shared<BuiltModule>(compilation.build_programs(architectures));
  }
  BuiltModule module = build_programs(architectures);
  module.variants = std::move(built);
  return module;
}

std::string Compilation::warnings() const { return front_->diagnostics().render(sources()); }

std::string Compilation::save_warnings() const {
  auto saved = plain(std::ostringstream());
  // Building for a second target finds each warning again.
  std::set<std::pair<dsl::Span, std::string_view>> seen;
  for (const dsl::Diagnostic& warning : front_->diagnostics().all()) {
    if (!seen.emplace(warning.span, warning.code).second) continue;
    saved << warning.span.file << ' ' << warning.span.begin << ' ' << warning.span.end << ' '
          << std::quoted(warning.code) << std::quoted(warning.message) << std::quoted(warning.hint);
  }
  return saved.str();
}

void Compilation::restore_warnings(std::string_view saved) {
  auto stream = plain(std::istringstream(std::string(saved)));
  dsl::Diagnostic warning{.severity = dsl::Severity::warning};
  while (stream >> warning.span.file >> warning.span.begin >> warning.span.end >> std::quoted(warning.code) >>
         std::quoted(warning.message) >> std::quoted(warning.hint)) {
    front_->diagnostics().report(warning);
  }
}

}  // namespace kernelc
