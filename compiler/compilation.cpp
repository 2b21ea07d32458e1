#include "compiler/compilation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "compiler/host/module_source.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/listing.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/solve/lower_model.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "dsl/check.hpp"
#include "support/error.hpp"
#include "support/large_stack.hpp"

namespace kernelc {

struct Compilation::State {
  CompileOptions options;
  dsl::Sources sources;
  dsl::Diagnostics diagnostics;
  dsl::Files files;
  std::optional<dsl::Program> checked;

  void stop_at_errors() const {
    if (diagnostics.has_errors()) throw CompileError(diagnostics.render(sources));
  }

  const dsl::Program& program() {
    if (!checked) {
      const dsl::Files library = load_library(sources, diagnostics);
      run_on_large_stack([&] { checked = dsl::check(library, files, sources, diagnostics); });
    }
    stop_at_errors();
    return *checked;
  }

  // An imported file's models can be named, but the file's own come first.
  const dsl::Model& chosen_model() {
    std::vector<const dsl::Model*> candidates;
    for (const dsl::Model& model : program().models) candidates.push_back(&model);
    const auto is_imported = [](const dsl::Model* model) { return model->span.file != 0; };
    if (options.name.empty() && !std::ranges::all_of(candidates, is_imported))
      std::erase_if(candidates, is_imported);
    std::vector<std::string> names;
    for (const dsl::Model* model : candidates) {
      if (model->name == options.name || (options.name.empty() && candidates.size() == 1)) return *model;
      names.push_back(model->name);
    }
    const std::string& path = sources[0].path;
    if (names.empty()) throw Error(fmt::format("`{}` has no model", path));
    if (options.name.empty())
      throw Error(
          fmt::format("`{}` has several models; choose one with --name: {}", path, fmt::join(names, ", ")));
    throw Error(fmt::format("`{}` has no model `{}`; it has {}", path, options.name, fmt::join(names, ", ")));
  }

  /// Gives `work`'s result, unless it reports an error.
  SampleProgram guarded(const dsl::Model& model, const std::function<SampleProgram()>& work) {
    SampleProgram result;
    try {
      run_on_large_stack([&] { result = work(); });
    } catch (const ir::TooLarge& overflow) {
      diagnostics.report({model.span, "limit",
                          fmt::format("with its functions inlined, `{}` has more than {} operations",
                                      model.name, overflow.limit),
                          "write what repeats with `for`"});
    }
    stop_at_errors();
    return result;
  }

  SampleProgram lower(const dsl::Model& model) {
    return guarded(model, [&] { return solve::lower_model(model, options.precision, diagnostics); });
  }

  SampleProgram optimised() {
    const dsl::Model& model = chosen_model();
    SampleProgram lowered = lower(model);
    return guarded(model, [&] {
      return SampleProgram{lowered.description, optimise_for_cpu(std::move(lowered.function), options.isa)};
    });
  }
};

Compilation::Compilation(const std::filesystem::path& file, CompileOptions options)
    : state_(new State{.options = std::move(options)}) {
  state_->files = load(file, state_->sources, state_->diagnostics);
  // Checking adds the errors that do not depend on these, and then throws them all.
  if (state_->diagnostics.has_errors()) state_->program();
}

Compilation::~Compilation() = default;

std::string Compilation::fingerprint() const {
  const CompileOptions& options = state_->options;
  std::string text =
      fmt::format("kernelc {}\nLLVM {}\n{} {}\n{}\n{} {}\n", build_id(), host_toolchain_version(),
                  info(options.isa).triple, info(options.isa).cpu,
                  options.precision == Precision::f32 ? "f32" : "f64", options.name.size(), options.name);
  for (const dsl::ast::File& file : state_->files) {
    const std::string& source = state_->sources[file.id].text;
    text += fmt::format("file {} of {} bytes, importing", file.id, source.size());
    for (const dsl::ast::Item& item : file.items) {
      if (const auto* import = std::get_if<dsl::ast::Import>(&item))
        text += fmt::format(" {}", *import->file);
    }
    text += '\n' + source;
  }
  return text;
}

void Compilation::check() {
  if (!state_->options.name.empty()) {
    state_->lower(state_->chosen_model());
    return;
  }
  for (const dsl::Model& model : state_->program().models) state_->lower(model);
}

SampleProgram Compilation::lower() { return state_->lower(state_->chosen_model()); }

std::string Compilation::emit(Listing listing) {
  const SampleProgram program = state_->optimised();
  if (listing == Listing::ir) return to_listing(program.function, state_->sources);
  std::string source = host::module_source(program, state_->options.isa);
  return listing == Listing::cpp ? source
                                 : compile_host_source(source, state_->options.isa, HostOutput::assembly);
}

std::string Compilation::build() {
  return compile_host_source(emit(Listing::cpp), state_->options.isa, HostOutput::shared_object);
}

std::string Compilation::warnings() const { return state_->diagnostics.render(state_->sources); }

std::string Compilation::save_warnings() const {
  std::ostringstream saved;
  for (const dsl::Diagnostic& warning : state_->diagnostics.all()) {
    saved << warning.span.file << ' ' << warning.span.begin << ' ' << warning.span.end << ' '
          << std::quoted(warning.code) << std::quoted(warning.message) << std::quoted(warning.hint);
  }
  return saved.str();
}

void Compilation::restore_warnings(std::string_view saved) {
  std::istringstream stream{std::string(saved)};
  dsl::Diagnostic warning{.severity = dsl::Severity::warning};
  while (stream >> warning.span.file >> warning.span.begin >> warning.span.end >> std::quoted(warning.code) >>
         std::quoted(warning.message) >> std::quoted(warning.hint)) {
    state_->diagnostics.report(warning);
  }
}

}  // namespace kernelc
