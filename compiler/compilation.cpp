#include "compiler/compilation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "compiler/device/device_source.hpp"
#include "compiler/device/kernel_resources.hpp"
#include "compiler/host/module_source.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/listing.hpp"
#include "compiler/lower/lower_kernel.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/solve/lower_model.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "compiler/toolchain/nvrtc.hpp"
#include "dsl/check.hpp"
#include "support/error.hpp"
#include "support/large_stack.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

using AnyUnit = std::variant<dsl::Model, dsl::Kernel>;

std::vector<dsl::FileId> imports_of(const dsl::ast::File& file) {
  std::vector<dsl::FileId> imports;
  for (const dsl::ast::Item& item : file.items) {
    if (const auto* import = std::get_if<dsl::ast::Import>(&item)) imports.push_back(*import->file);
  }
  return imports;
}

const dsl::Unit& common(const AnyUnit& unit) {
  return *std::visit([](const dsl::Unit& part) { return &part; }, unit);
}

bool has_graph_loops(DeviceTarget target) {
  constexpr int first_driver = 12040;
  return target.driver_version == 0 || target.driver_version >= first_driver;
}

std::string build_loop_condition(const Nvrtc& nvrtc) {
  try {
    return nvrtc.compile(device::loop_condition_source()).cubin;
  } catch (const Error&) {
    // Not every NVRTC and GPU has conditional nodes, and the runtime can loop on the host.
    return {};
  }
}

}  // namespace

struct Compilation::State {
  CompileOptions options;
  dsl::Sources sources;
  dsl::Diagnostics diagnostics;
  dsl::Files files;
  std::optional<dsl::Program> checked;
  dsl::AutoMethod auto_method = options.is_for_stiff ? dsl::AutoMethod::stiff : dsl::AutoMethod::tested;
  bool may_turn_stiff = false;  ///< as last lowered

  void stop_at_errors() const {
    if (diagnostics.has_errors()) throw CompileError(diagnostics.render(sources));
  }

  const dsl::Program& program() {
    if (!checked) {
      const dsl::Files library = load_library(sources, diagnostics);
      run_on_large_stack([&] { checked = dsl::check(library, files, sources, diagnostics, auto_method); });
    }
    stop_at_errors();
    return *checked;
  }

  void take(const std::function<dsl::Files()>& parse) {
    run_on_large_stack([&] { files = parse(); });
    // Checking adds the errors that do not depend on these, and then throws them all.
    if (diagnostics.has_errors()) program();
  }

  // An imported file's models and kernels can be named, but the file's own come first.
  const AnyUnit& chosen_unit() {
    std::vector<const AnyUnit*> candidates;
    for (const AnyUnit& unit : program().units) candidates.push_back(&unit);
    const auto is_imported = [](const AnyUnit* unit) { return common(*unit).span.file != 0; };
    if (options.name.empty() && !std::ranges::all_of(candidates, is_imported))
      std::erase_if(candidates, is_imported);
    std::vector<std::string> names;
    for (const AnyUnit* unit : candidates) {
      if (common(*unit).name == options.name || (options.name.empty() && candidates.size() == 1))
        return *unit;
      names.push_back(common(*unit).name);
    }
    const std::string& path = sources[0].path;
    if (names.empty()) throw Error(fmt::format("`{}` has no model or kernel", path));
    const char* kind = std::holds_alternative<dsl::Model>(*candidates[0]) ? "model" : "kernel";
    if (options.name.empty())
      throw Omission(
          fmt::format("`{}` has several {}s; choose one by name: {}", path, kind, fmt::join(names, ", ")),
          "--name " + names[0]);
    throw Error(
        fmt::format("`{}` has no {} `{}`; it has {}", path, kind, options.name, fmt::join(names, ", ")));
  }

  /// Gives `work`'s result, unless it reports an error.
  SampleProgram guarded(const dsl::Unit& unit, const std::function<SampleProgram()>& work) {
    SampleProgram result;
    try {
      int depth = 0;
      for (const dsl::Expr& expr : program().expressions) depth = std::max(depth, expr.uses.depth);
      run_on_large_stack([&] { result = work(); }, depth);
    } catch (const ir::TooLarge&) {
      diagnostics.report(
          {unit.span, "limit",
           fmt::format("with its functions and stages inlined, `{}` has more than {} operations", unit.name,
                       ir::most_nodes),
           "write what repeats with `for`"});
    }
    stop_at_errors();
    return result;
  }

  SampleProgram lower(const AnyUnit& unit, const PassObserver& observe = nullptr) {
    return guarded(common(unit), [&] {
      const auto* model = std::get_if<dsl::Model>(&unit);
      SampleProgram lowered = model != nullptr
                                  ? solve::lower_model(*model, options, diagnostics)
                                  : lower::lower_kernel(std::get<dsl::Kernel>(unit), options, diagnostics);
      may_turn_stiff = lowered.description.may_turn_stiff;
      lowered.function = resolve_derivatives(std::move(lowered.function), observe);
      return lowered;
    });
  }

  // The answer must be the same for every target, so it leaves room for what their passes add.
  std::optional<SampleProgram> lower_if_small(const PassObserver& observe) {
    try {
      SampleProgram lowered = lower(chosen_unit(), observe);
      if (lowered.function.nodes.size() > ir::most_nodes / 4) return std::nullopt;
      return lowered;
    } catch (const CompileError&) {
      return std::nullopt;
    }
  }

  SampleProgram lower_chosen(const PassObserver& observe = nullptr) {
    if (auto_method == dsl::AutoMethod::stiff) {
      if (std::optional<SampleProgram> lowered = lower_if_small(observe)) return std::move(*lowered);
      auto_method = dsl::AutoMethod::untested;
      diagnostics = {};
      checked.reset();
    }
    return lower(chosen_unit(), observe);
  }

  /// For a GPU, if there is no `isa`.
  SampleProgram optimised(std::optional<Isa> isa, const PassObserver& observe = nullptr) {
    SampleProgram lowered = lower_chosen(observe);
    return guarded(common(chosen_unit()), [&] {
      return SampleProgram{lowered.description,
                           isa ? optimise_for_cpu(std::move(lowered.function), *isa, observe)
                               : optimise_for_gpu(std::move(lowered.function), observe)};
    });
  }

  SampleProgram for_cpu(Isa isa) { return optimised(isa); }
  print::DeviceProgram for_gpu() { return device::device_source(optimised(std::nullopt)); }

  /// `toolchain` names the compiler and its target.
  [[nodiscard]] std::string fingerprint(std::string_view toolchain) const {
    std::string text =
        fmt::format("kernelc {}\n{}\n{}\nstiff: {}\n{} {}\n", build_id(), toolchain,
                    name_of(options.precision), options.is_for_stiff, options.name.size(), options.name);
    const Variant& variant = options.variant;
    text += fmt::format("kept: {} {}\nat times: {}\nelements: {}\nreplay: {}\n", variant.kept.has_value(),
                        variant.kept.value_or(std::vector<std::string>()), variant.saves_at_times,
                        variant.element_inputs, variant.is_for_replay);
    for (const dsl::ast::File& file : files) {
      const std::string& source = sources[file.id].text;
      text += fmt::format("file {} of {} bytes, importing {}\n{}", file.id, source.size(), imports_of(file),
                          source);
    }
    return text;
  }
};

Compilation::Compilation(const std::filesystem::path& file, CompileOptions options)
    : state_(new State{.options = std::move(options)}) {
  state_->take([&] { return load(file, state_->sources, state_->diagnostics); });
}

Compilation::Compilation(const std::filesystem::path& file, std::string text, CompileOptions options)
    : state_(new State{.options = std::move(options)}) {
  state_->take([&] {
    return load(dsl::SourceFile{file.string(), std::move(text)}, state_->sources, state_->diagnostics);
  });
}

Compilation::Compilation(const std::vector<SavedSource::File>& files, CompileOptions options)
    : state_(new State{.options = std::move(options)}) {
  std::vector<std::vector<dsl::FileId>> imports;
  for (const SavedSource::File& file : files) {
    state_->sources.add({file.path, file.text});
    imports.push_back(file.imports);
  }
  state_->take([&] { return reload(imports, state_->sources, state_->diagnostics); });
}

Compilation::~Compilation() = default;

const CompileOptions& Compilation::options() const { return state_->options; }

const dsl::Sources& Compilation::sources() const { return state_->sources; }

SavedSource Compilation::source() const {
  SavedSource saved{std::vector<SavedSource::File>(state_->files.size()), options().name,
                    options().precision};
  for (const dsl::ast::File& file : state_->files)
    saved.files.at(file.id) = {state_->sources[file.id].path, state_->sources[file.id].text,
                               imports_of(file)};
  return saved;
}

std::shared_ptr<Compilation> Compilation::for_stiff_samples(const SavedSource& source,
                                                            CompileOptions options) {
  options.is_for_stiff = true;
  return std::make_shared<Compilation>(source.files, std::move(options));
}

std::string Compilation::fingerprint() const {
  const IsaInfo& target = info(state_->options.isa);
  return state_->fingerprint(
      fmt::format("LLVM {}\n{} {}", host_toolchain_version(), target.triple, target.cpu));
}

std::string Compilation::device_fingerprint(DeviceTarget target) const {
  return state_->fingerprint(
      fmt::format("{}\ngraph loops: {}", Nvrtc(target).fingerprint(), has_graph_loops(target)));
}

void Compilation::check() {
  if (!state_->options.name.empty()) {
    state_->lower(state_->chosen_unit());
    return;
  }
  for (const AnyUnit& unit : state_->program().units) state_->lower(unit);
}

SampleProgram Compilation::lower() { return state_->lower_chosen(); }

std::string Compilation::emit(Listing listing, int architecture) {
  if (listing == Listing::cuda) return state_->for_gpu().source;
  if (listing == Listing::ptx) {
    const std::string source = state_->for_gpu().source;
    const Nvrtc::Output output = Nvrtc({.architecture = architecture}).compile(source);
    return device::as_comments(device::kernel_resources(output.log)) + output.ptx;
  }
  if (listing == Listing::ir) return emit_ir(Device::cpu, std::nullopt);
  std::string source = host::module_source(state_->for_cpu(options().isa), options().isa);
  return listing == Listing::cpp ? source
                                 : compile_host_source(source, state_->options.isa, HostOutput::assembly);
}

std::string Compilation::emit_ir(Device device, const std::optional<std::string>& pass) {
  std::vector<std::string_view> passes;
  std::optional<std::string> listing;
  const auto observe = [&](std::string_view name, const ir::Function& result) {
    if (std::ranges::count(passes, name) > 0) return;
    passes.push_back(name);
    if (name == pass) listing = to_listing(result, state_->sources);
  };
  const SampleProgram program =
      state_->optimised(device == Device::cpu ? std::optional(options().isa) : std::nullopt, observe);
  if (!pass) return to_listing(program.function, state_->sources);
  if (listing) return *listing;
  throw Error(fmt::format("there is no pass `{}` for {}; they are {}", *pass, name_of(device),
                          fmt::join(passes, ", ")));
}

std::string Compilation::build(Isa isa, const Interruption& interruption) {
  return compile_host_source(host::module_source(state_->for_cpu(isa), isa), isa, HostOutput::shared_object,
                             {.interruption = interruption});
}

BuiltModule::Gpu Compilation::build_device(DeviceTarget target) {
  const Nvrtc nvrtc(target);
  const print::DeviceProgram program = state_->for_gpu();
  Nvrtc::Output output = nvrtc.compile(program.source);
  return {.architecture = nvrtc.architecture(),
          .nvrtc_version = nvrtc.version(),
          .code = {.cubin = std::move(output.cubin),
                   .loop_cubin = has_graph_loops(target) ? build_loop_condition(nvrtc) : "",
                   .carried_bytes = program.carried_bytes,
                   .scratch_bytes = program.scratch_bytes},
          .ptx = std::move(output.ptx)};
}

BuiltModule Compilation::build_module(std::span<const int> architectures) {
  BuiltModule module;
  for (const int architecture : architectures)
    module.gpus.push_back(build_device({.architecture = architecture}));
  for (const Isa isa : native_isas()) module.hosts.push_back({isa, build(isa)});
  if (state_->may_turn_stiff)
    module.stiff =
        std::make_shared<BuiltModule>(for_stiff_samples(source(), options())->build_module(architectures));
  return module;
}

std::string Compilation::warnings() const { return state_->diagnostics.render(state_->sources); }

std::string Compilation::save_warnings() const {
  auto saved = plain(std::ostringstream());
  // Building for a second target finds each warning again.
  std::set<std::pair<dsl::Span, std::string_view>> seen;
  for (const dsl::Diagnostic& warning : state_->diagnostics.all()) {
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
    state_->diagnostics.report(warning);
  }
}

}  // namespace kernelc
