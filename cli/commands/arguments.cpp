#include "cli/commands/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <set>

#include "cli/commands/help.hpp"
#include "cli/commands/run_options.hpp"
#include "cli/commands/study_file.hpp"
#include "cli/commands/usage_advice.hpp"
#include "study/files/input_file.hpp"
#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::cli {
namespace {

using Words = std::vector<std::string>;
using TakeValue = std::function<void(const std::string&)>;

Listing parse_listing(std::string_view name) {
  if (name == "ir") return Listing::ir;
  if (name == "cpp") return Listing::cpp;
  if (name == "asm") return Listing::assembly;
  if (name == "cuda") return Listing::cuda;
  if (name == "ptx") return Listing::ptx;
  throw UsageError(fmt::format("--as: expected one of ir, cpp, asm, cuda, ptx, but got {}", cite(name)));
}

Device parse_device(std::string_view name) {
  if (name == name_of(Device::cpu)) return Device::cpu;
  if (name == name_of(Device::cuda)) return Device::cuda;
  throw UsageError(fmt::format("--device: expected cpu or cuda, but got {}", cite(name)));
}

int parse_architecture(std::string_view option, std::string_view name) {
  constexpr std::string_view prefix = "sm_";
  const std::optional<std::int64_t> number =
      name.starts_with(prefix) ? parse_integer(name.substr(prefix.size())) : std::nullopt;
  if (number && *number >= 10 && *number < 1000) return static_cast<int>(*number);
  throw UsageError(fmt::format("{}: expected a name such as sm_90, but got {}", option, cite(name)));
}

/// In order and each once, so that the module's bytes do not depend on how they were listed.
void add_architectures(std::vector<int>& architectures, std::string_view list) {
  for (const std::string_view name : split(list, ','))
    architectures.push_back(parse_architecture("--cuda", name));
  std::ranges::sort(architectures);
  architectures.erase(std::ranges::unique(architectures).begin(), architectures.end());
}

std::string parse_module_name(const std::string& name) {
  const auto is_allowed = [](unsigned char c) { return c >= 0x80 || c == '_' || std::isalnum(c) != 0; };
  if (!name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_allowed)) return name;
  throw UsageError(
      fmt::format("--module-name: expected a letter, then letters, digits or `_`, but got {}", cite(name)));
}

CLI::Option* add_value(CLI::App& app, const std::string& option, const std::string& placeholder,
                       const std::string& help, const TakeValue& take) {
  return app.add_option_function<std::string>(option, take, help)->type_name(placeholder);
}

/// Each use takes one word, so that the model's file may follow it.
void add_repeatable(CLI::App& app, const std::string& option, const std::string& placeholder,
                    const std::string& help, const TakeValue& take) {
  const auto take_all = [take](const Words& values) { std::ranges::for_each(values, take); };
  app.add_option_function<Words>(option, take_all, help)->type_name(placeholder)->allow_extra_args(false);
}

/// What the command line says of a run, in its order.
using GivenOptions = std::vector<std::pair<const RunOption*, std::string>>;

void add_run_option(CLI::App& app, const RunOption& option, GivenOptions& given) {
  const auto note = [&](const std::string& value) { given.emplace_back(&option, value); };
  switch (option.form) {
    case RunOption::Form::value: add_value(app, option.flag, option.placeholder, option.help, note); break;
    case RunOption::Form::repeated:
      add_repeatable(app, option.flag, option.placeholder, option.help, note);
      break;
    case RunOption::Form::flag:
      app.add_flag_callback(option.flag, [note] { note("true"); }, option.help);
      break;
  }
}

/// Every command that takes a model shares these options with `run`.
void add_model_options(CLI::App& app, std::filesystem::path& file, GivenOptions& given,
                       const std::string& file_help = "A .dsl file") {
  add_value(app, "FILE", "", file_help, [&](const auto& text) { file = text; })->required();
  for (const char* flag : {"--name", "--precision"}) add_run_option(app, run_option(flag), given);
}

RunCommand make_run(const std::filesystem::path& file, bool may_be_study, const GivenOptions& given) {
  RunCommand run{.model = {.file = file}};
  std::set<std::string> keys;
  for (const auto& [option, value] : given) keys.insert(option->key());
  if (may_be_study && has_extension(file, ".toml")) run = read_study(file, keys);
  for (const auto& [option, value] : given) option->apply(run, value);
  if (run.resumes && (!run.out || run.out->format != Destination::Format::folder))
    throw UsageError("--resume needs a folder to go on with, as in `--out DIR/`");
  return run;
}

void add_build_options(CLI::App& app, BuildCommand& build) {
  add_value(app, "-o,--out", "DIR", "The folder for NAME.so, NAME.h and NAME.toml (required)",
            [&](const auto& folder) {
              if (folder.empty()) throw UsageError("-o needs a folder");
              build.folder = folder;
            })
      ->required();
  add_repeatable(app, "--cuda", "sm_80,sm_90", "Add code for these GPUs; needs NVRTC, but no GPU",
                 [&](const auto& list) { add_architectures(build.architectures, list); });
  add_value(app, "--module-name", "NAME", "Names the files and their functions (default: the model's name)",
            [&](const auto& name) { build.module_name = parse_module_name(name); });
  add_value(app, "--depfile", "FILE", "Write a Make rule that lists the source and its imports",
            [&](const auto& file) { build.depfile = file; });
  add_value(app, "--as-source", "FILE", "Also write the module as C or C++, to compile into a program",
            [&](const auto& file) { build.source = file; });
}

/// The command whose arguments were being read, and how the user would type it.
std::pair<const CLI::App*, std::string> innermost_command(const CLI::App& program) {
  const CLI::App* command = &program;
  std::string spelling = program.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    spelling += ' ' + command->get_name();
  }
  return {command, spelling};
}

/// CLI11 has `-n: 1 required N missing` and `-n: At Most 1 required but received 2`.
std::string reword(const std::string& message) {
  const std::string option = message.substr(0, message.find(':'));
  if (message.ends_with(" missing")) return option + " needs a value";
  if (message.find("but received") != std::string::npos) return option + " may be given only once";
  return message;
}

/// An unknown word comes first, since it is often why something else seems to be missing.
UsageError explain(const CLI::App& program, const CLI::ParseError& error) {
  const auto [command, spelling] = innermost_command(program);
  const Words unknown = program.remaining(true);
  if (unknown.empty()) return UsageError{fmt::format("{}; see `{} --help`", reword(error.what()), spelling)};

  Words known;
  for (const CLI::App* subcommand : command->get_subcommands({})) known.push_back(subcommand->get_name());
  for (const CLI::Option* option : command->get_options()) known.push_back(option->get_name());
  return UsageError{fmt::format("`{}` does not take {}; {}", spelling, cite(unknown.front()),
                                advice_on(unknown.front(), spelling, known))};
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App program("Compiles a model or kernel for one sample, and runs it on many.", "kernelc");
  program.require_subcommand(1);
  program.set_help_flag("-h,--help", "Print this help");
  program.set_version_flag("--version", version_line, "Print the version");
  program.get_formatter()->label("REQUIRED", "");
  std::filesystem::path file;
  GivenOptions given;

  CLI::App& check_app = *program.add_subcommand("check", "Report a file's errors and warnings");
  add_model_options(check_app, file, given);

  CLI::App& run_app =
      *program.add_subcommand("run", "Run a model or kernel, and summarise or save its results");
  add_model_options(run_app, file, given,
                    "A .dsl file, a module that `kernelc build` made, or a study .toml");
  for (const RunOption& option : run_options()) {
    if (run_app.get_option_no_throw(option.flag) == nullptr) add_run_option(run_app, option, given);
  }

  BuildCommand build;
  CLI::App& build_app = *program.add_subcommand("build", "Compile a module that runs without a compiler");
  add_model_options(build_app, file, given);
  add_build_options(build_app, build);

  EmitCommand emit;
  CLI::App& emit_app = *program.add_subcommand("emit", "Print the code that a model or kernel compiles to");
  add_model_options(emit_app, file, given);
  add_value(emit_app, "--as", "ir|cpp|asm|cuda|ptx", "The stage to print (required)", [&](const auto& name) {
    emit.listing = parse_listing(name);
  })->required();
  add_value(emit_app, "--after", "PASS", "Print the IR as this pass leaves it (default: the last)",
            [&](const auto& name) { emit.pass = name; });
  add_value(emit_app, "--device", "cpu|cuda", "Whose passes the IR goes through (default: cpu)",
            [&](const auto& name) { emit.device = parse_device(name); });
  emit_app.add_flag("--stiff", emit.is_for_stiff, "Print the program for the samples that turn stiff");
  add_run_option(emit_app, run_option("--isa"), given);
  add_value(emit_app, "--arch", "sm_XY", "The GPU that PTX is for (default: sm_90)",
            [&](const auto& name) { emit.architecture = parse_architecture("--arch", name); });

  CLI::App& cache_app =
      *program.add_subcommand("cache", "Show (`info`) or empty (`clear`) the compiled models");
  cache_app.require_subcommand(1);
  const CLI::App& cache_info_app = *cache_app.add_subcommand("info", "Show the cache's folder and size");
  cache_app.add_subcommand("clear", "Remove every compiled model");

  const CLI::App& info_app = *program.add_subcommand("info", "Describe this machine and this kernelc");
  // Set last, or every command would inherit it.
  program.footer(help_footer("kernelc"));
  for (CLI::App* command : program.get_subcommands({})) command->footer(help_footer(command->get_name()));
  for (CLI::App* action : cache_app.get_subcommands({})) action->footer(help_footer("cache"));

  try {
    program.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    const auto [command, spelling] = innermost_command(program);
    return PrintCommand{command->help(command == &program ? "" : spelling.substr(0, spelling.rfind(' ')))};
  } catch (const CLI::CallForVersion&) {
    return PrintCommand{version_line() + '\n'};
  } catch (const CLI::ParseError& error) {
    throw explain(program, error);
  }

  if (cache_app.parsed()) return cache_info_app.parsed() ? Command(CacheInfoCommand{}) : CacheClearCommand{};
  RunCommand run = make_run(file, run_app.parsed(), given);
  if (check_app.parsed()) return CheckCommand{run.model};
  build.model = run.model;
  if (build_app.parsed()) return build;
  std::optional<Isa>& isa = run.model.options.isa;
  if (!isa) isa = isa_from_environment();
  if (info_app.parsed()) return InfoCommand{isa.value_or(best_isa())};
  emit.model = run.model;
  if (emit.listing != Listing::ir && (emit.pass || emit.device))
    throw UsageError(fmt::format("{} goes only with --as ir", emit.pass ? "--after" : "--device"));
  return run_app.parsed() ? Command(std::move(run)) : std::move(emit);
}

}  // namespace kernelc::cli
