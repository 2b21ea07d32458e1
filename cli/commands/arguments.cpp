#include "cli/commands/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <limits>

#include "cli/files/input_file.hpp"
#include "cli/text/characters.hpp"
#include "cli/text/numbers.hpp"
#include "cli/text/wording.hpp"
#include "cli/usage_error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::cli {
namespace {

using Words = std::vector<std::string>;
using TakeValue = std::function<void(const std::string&)>;

// Values arrive as text and are converted here: CLI11 reads `010` as octal and wraps negative numbers.

std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least,
                         std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
  const std::optional<std::int64_t> count = parse_integer(text);
  if (count && *count >= least && *count <= most) return *count;
  const bool bounded = most < std::numeric_limits<std::int64_t>::max();
  throw UsageError(fmt::format("{}: expected a whole number from {} to {}, but got {}", option, least,
                               bounded ? std::to_string(most) : "2^63 - 1", cite(text)));
}

std::uint64_t parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  throw UsageError(fmt::format("--seed: expected a whole number from 0 to 2^64 - 1, but got {}", cite(text)));
}

Destination parse_destination(const std::filesystem::path& path) {
  if (has_extension(path, ".npz")) return {path, Destination::Format::npz};
  if (has_extension(path, ".csv")) return {path, Destination::Format::csv};
  throw UsageError(fmt::format("--out {}: the name must end in .npz or .csv", path.string()));
}

void add_kept_names(std::optional<Words>& keep, std::string_view list) {
  if (!keep) keep.emplace();
  for (const std::string_view name : split(list, ',')) {
    if (name.empty()) throw UsageError(fmt::format("--keep: a name is missing in {}", cite(list)));
    if (std::ranges::find(*keep, name) == keep->end()) keep->emplace_back(name);
  }
}

Listing parse_listing(std::string_view name) {
  if (name == "ir") return Listing::ir;
  if (name == "cpp") return Listing::cpp;
  if (name == "asm") return Listing::assembly;
  if (name == "cuda") return Listing::cuda;
  if (name == "ptx") return Listing::ptx;
  throw UsageError(fmt::format("--as: expected one of ir, cpp, asm, cuda, ptx, but got {}", cite(name)));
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

Words isa_names() {
  Words names;
  for (const Isa isa : all_isas) names.emplace_back(info(isa).name);
  return names;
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

void add_choice(CLI::App& app, const std::string& option, const Words& choices, const std::string& help,
                const TakeValue& take) {
  add_value(app, option, fmt::to_string(fmt::join(choices, "|")), help, [=](const std::string& value) {
    if (std::ranges::find(choices, value) == choices.end()) {
      throw UsageError(
          fmt::format("{}: expected one of {}, but got {}", option, fmt::join(choices, ", "), cite(value)));
    }
    take(value);
  });
}

void add_model_options(CLI::App& app, ModelChoice& model, const std::string& file_help = "A .dsl file") {
  add_value(app, "FILE", "", file_help, [&](const auto& file) { model.file = file; })->required();
  add_value(app, "--name", "NAME", "The model or kernel to use, where the file has several",
            [&](const auto& name) { model.options.name = name; });
  add_choice(app, "--precision", {"f64", "f32"}, "The width of a real (default: f64)", [&](const auto& name) {
    model.options.precision = name == "f32" ? Precision::f32 : Precision::f64;
  });
}

void add_isa_option(CLI::App& app, std::optional<Isa>& isa) {
  add_choice(app, "--isa", isa_names(), "The instruction set (default: $KERNELC_ISA, else the widest here)",
             [&](const auto& name) { isa = parse_isa(name); });
}

void add_input_options(CLI::App& app, RunCommand& run) {
  add_repeatable(app, "--in", "FILE", "Inputs by name, from a .npz or a CSV file with a header; may repeat",
                 [&](const auto& file) { run.inputs.files.emplace_back(file); });
  add_repeatable(app, "--set", "NAME=VALUE",
                 "One input: k=2, z=1+2i, r=[1,0,0], x=@x.npy or x=@x.csv; may repeat",
                 [&](const auto& text) { run.inputs.settings.push_back(parse_setting(text)); });
  add_repeatable(app, "--sweep", "NAME=LO:HI:COUNT[:log]", "Evenly spaced values; several sweeps make a grid",
                 [&](const auto& text) { run.inputs.sweeps.push_back(parse_sweep(text)); });
  add_value(app, "-n", "N", "Samples, for each point of a sweep (default: as the inputs have, or 1)",
            [&](const auto& text) { run.inputs.samples = parse_count("-n", text, 0); });
  add_value(app, "--seed", "S", "The seed of the random draws (default: 0)",
            [&](const auto& text) { run.seed = parse_seed(text); });
  add_value(app, "--first", "I", "The index of the first sample, to replay part of a run (default: 0)",
            [&](const auto& text) { run.first = parse_count("--first", text, 0); });
}

void add_result_options(CLI::App& app, RunCommand& run) {
  add_value(app, "--out", "FILE", "Write every sample's results to a .npz or .csv file",
            [&](const auto& path) { run.out = parse_destination(path); });
  add_repeatable(app, "--keep", "A,B", "Only these results or params, and status",
                 [&](const auto& list) { add_kept_names(run.keep, list); });
  app.add_flag("--json", run.json, "Print the report as JSON");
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

/// Nothing for `auto`.
template <class Choice, std::size_t count>
std::optional<Choice> named(const std::array<Choice, count>& choices, std::string_view name) {
  for (const Choice choice : choices) {
    if (name_of(choice) == name) return choice;
  }
  return std::nullopt;
}

void add_schedule_options(CLI::App& app, RunCommand& run) {
  add_value(app, "--threads", "T", "CPU threads (default: all that this process may use)",
            [&](const auto& text) {
              run.threads = static_cast<int>(parse_count("--threads", text, 1, most_threads));
            });
  add_choice(app, "--device", {"auto", "cpu", "cuda"}, "Where to run (default: auto, by a cost model)",
             [&](const auto& device) { run.device = named(std::array{Device::cpu, Device::cuda}, device); });
  add_choice(app, "--mode", {"auto", "graph", "compacted", "reordered", "persistent"},
             "How samples are scheduled (default: auto); the results are the same",
             [&](const auto& mode) { run.mode = named(all_modes, mode); });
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
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  const std::optional<std::string> nearest = nearest_name(word, known);
  return UsageError{fmt::format(
      "`{}` does not take {}; {}", spelling, cite(unknown.front()),
      nearest ? fmt::format("did you mean `{}`?", *nearest) : fmt::format("see `{} --help`", spelling))};
}

constexpr const char* help_footer = R"(Examples:
  kernelc run examples/kepler.dsl -n 1000000 --out orbits.npz
  kernelc run examples/lorenz.dsl --sweep rho=0:21:100 --set t1=5
  kernelc run examples/resonator.dsl --sweep frequency=2e9:8e9:1001 --out s21.csv

Exit status: 0 success; 1 bad model, input or environment; 2 wrong usage; 3 some samples failed.
Environment: KERNELC_CACHE_DIR, KERNELC_COMPILE_HELPER, KERNELC_COMPILE_TIMEOUT, KERNELC_ISA, OMP_NUM_THREADS.)";

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App program("Compiles a model or kernel for one sample, and runs it on many.", "kernelc");
  program.require_subcommand(1);
  program.set_help_flag("-h,--help", "Print this help");
  program.set_version_flag("--version", version_line, "Print the version");
  program.get_formatter()->label("REQUIRED", "");
  std::optional<Isa> isa;

  CheckCommand check;
  CLI::App& check_app = *program.add_subcommand("check", "Report a file's errors and warnings");
  add_model_options(check_app, check.model);

  RunCommand run;
  CLI::App& run_app =
      *program.add_subcommand("run", "Run a model or kernel, and summarise or save its results");
  add_model_options(run_app, run.model, "A .dsl file, or a module that `kernelc build` made");
  add_input_options(run_app, run);
  add_result_options(run_app, run);
  add_schedule_options(run_app, run);
  add_isa_option(run_app, isa);

  BuildCommand build;
  CLI::App& build_app = *program.add_subcommand("build", "Compile a module that runs without a compiler");
  add_model_options(build_app, build.model);
  add_build_options(build_app, build);

  EmitCommand emit;
  CLI::App& emit_app = *program.add_subcommand("emit", "Print the code that a model or kernel compiles to");
  add_model_options(emit_app, emit.model);
  add_value(emit_app, "--as", "ir|cpp|asm|cuda|ptx", "The stage to print (required)", [&](const auto& name) {
    emit.listing = parse_listing(name);
  })->required();
  add_isa_option(emit_app, isa);
  add_value(emit_app, "--arch", "sm_XY", "The GPU that PTX is for (default: sm_90)",
            [&](const auto& name) { emit.architecture = parse_architecture("--arch", name); });

  CLI::App& cache_app =
      *program.add_subcommand("cache", "Show (`info`) or empty (`clear`) the compiled models");
  cache_app.require_subcommand(1);
  const CLI::App& cache_info_app = *cache_app.add_subcommand("info", "Show the cache's folder and size");
  cache_app.add_subcommand("clear", "Remove every compiled model");

  const CLI::App& info_app = *program.add_subcommand("info", "Describe this machine and this kernelc");
  // Set last, or every command would inherit it.
  program.footer(std::string("`kernelc COMMAND --help` lists a command's options.\n\n") + help_footer);
  run_app.footer(help_footer);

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

  if (check_app.parsed()) return check;
  if (cache_app.parsed()) return cache_info_app.parsed() ? Command(CacheInfoCommand{}) : CacheClearCommand{};
  if (build_app.parsed()) return build;
  if (!isa) isa = isa_from_environment();
  if (info_app.parsed()) return InfoCommand{isa.value_or(best_isa())};
  run.model.options.isa = emit.model.options.isa = isa;
  return run_app.parsed() ? Command(std::move(run)) : std::move(emit);
}

}  // namespace kernelc::cli
