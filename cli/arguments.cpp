#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/flags.hpp"
#include "cli/help.hpp"
#include "cli/usage_advice.hpp"

namespace kernelc::cli {
namespace {

using Words = std::vector<std::string>;

std::string version_line() {
  return fmt::format("kernelc {} (build {})", kernelc_version(), kernelc_build_id());
}

void add_flag(CLI::App& app, const Flag& flag, std::vector<Setting>& settings) {
  const auto note = [&settings, key = flag.key()](const std::string& value) {
    settings.push_back({key, value});
  };
  if (flag.form == Flag::Form::bare) {
    app.add_flag_callback(flag.names, [note] { note("true"); }, flag.help);
  } else if (flag.form == Flag::Form::repeated) {
    // Each use takes one word, so that the model's file may follow it.
    const auto note_all = [note](const Words& values) { std::ranges::for_each(values, note); };
    app.add_option_function<Words>(flag.names, note_all, flag.help)
        ->type_name(flag.placeholder)
        ->allow_extra_args(false);
  } else {
    CLI::Option* option = app.add_option_function<std::string>(flag.names, note, flag.help);
    option->type_name(flag.placeholder)->required(flag.form == Flag::Form::required);
    if (flag.form == Flag::Form::optional_value) option->expected(0, 1);
  }
}

void add_file_and_flags(CLI::App& app, const std::vector<Flag>& flags, Command& command,
                        const std::string& file_help = "A .dsl or SBML file") {
  const auto note_file = [&command](const std::string& file) { command.file = file; };
  app.add_option_function<std::string>("FILE", note_file, file_help)->type_name("")->required();
  for (const Flag& flag : flags) add_flag(app, flag, command.settings);
}

/// A fit is a run with more options, which a study file may hold.
void require_fit(const Command& command) {
  if (command.file.extension() == ".toml" || std::ranges::count(command.settings, "fit", &Setting::key) > 0)
    return;
  throw CLI::RequiredError("--fit");
}

/// From the last to the first, as CLI11 takes them.
Words words_to_parse(int argc, const char* const* argv) {
  Words words(argv + std::min(argc, 1), argv + argc);
  // The `--times` of `build` needs no value, and must not take the model for one.
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[0] == "build" && words[i] == "--times" && names_model(words[i + 1])) words[i] += "=any";
  }
  std::ranges::reverse(words);
  return words;
}

Invocation printing(const std::string& text) {
  return {[text](const Command&) { return text; }};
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
  const std::string escaped = fmt::format("{:?}", unknown.front());
  return UsageError{fmt::format("`{}` does not take `{}`; {}", spelling,
                                escaped.substr(1, escaped.size() - 2),
                                advice_on(unknown.front(), spelling, known))};
}

}  // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  CLI::App program("Compiles a model or kernel for one sample, and runs it on many.", "kernelc");
  program.require_subcommand(1);
  program.set_help_flag("-h,--help", "Print this help");
  program.set_version_flag("--version", version_line, "Print the version");
  program.get_formatter()->label("REQUIRED", "");
  Invocation wanted;
  const auto add_command = [&](CLI::App& parent, const char* name, const char* help,
                               std::string (*tool)(const Command&)) -> CLI::App& {
    return *parent.add_subcommand(name, help)->callback([&wanted, tool] { wanted.tool = tool; });
  };

  add_file_and_flags(add_command(program, "check", "Report a file's errors and warnings", commands::check),
                     check_flags(), wanted.command);
  add_file_and_flags(
      add_command(program, "run", "Run a model or kernel, and summarise or save its results", nullptr),
      run_flags(), wanted.command,
      "A .dsl or SBML file, a module that `kernelc build` made, or a study .toml");
  add_file_and_flags(
      *program.add_subcommand("fit", "Fit each sample to its data, by least squares")->callback([&] {
        require_fit(wanted.command);
      }),
      fit_flags(), wanted.command,
      "A .dsl or SBML file, a module that `kernelc build` made, or a study .toml");
  add_file_and_flags(
      add_command(program, "sensitivity", "Find which drawn inputs a result's variance comes from",
                  commands::sensitivity),
      sensitivity_flags(), wanted.command,
      "A .dsl or SBML file, a module that `kernelc build` made, or a study .toml");
  add_file_and_flags(
      add_command(program, "vjp", "Find gradients by many inputs at once, in reverse mode", commands::vjp),
      vjp_flags(), wanted.command,
      "A .dsl or SBML file, a module that `kernelc build` made, or a study .toml");
  add_file_and_flags(
      add_command(program, "build", "Compile a module that runs without a compiler", commands::build),
      build_flags(), wanted.command);
  add_file_and_flags(
      add_command(program, "emit", "Print the code that a model or kernel compiles to", commands::emit),
      emit_flags(), wanted.command);
  add_file_and_flags(add_command(program, "import", "Write an SBML model as source, to read or go on with",
                                 commands::import_sbml),
                     import_flags(), wanted.command, "An SBML file");
  CLI::App& cache_app =
      *program.add_subcommand("cache", "Show (`info`) or empty (`clear`) the compiled models");
  cache_app.require_subcommand(1);
  add_command(cache_app, "info", "Show the cache's folder and size", commands::cache_info);
  add_command(cache_app, "clear", "Remove every compiled model", commands::cache_clear);
  add_command(program, "info", "Describe this machine and this kernelc", commands::info);

  // Set last, or every command would inherit it.
  program.footer(help_footer("kernelc"));
  for (CLI::App* command : program.get_subcommands({})) command->footer(help_footer(command->get_name()));
  for (CLI::App* action : cache_app.get_subcommands({})) action->footer(help_footer("cache"));

  try {
    program.parse(words_to_parse(argc, argv));
  } catch (const CLI::CallForHelp&) {
    const auto [command, spelling] = innermost_command(program);
    return printing(command->help(command == &program ? "" : spelling.substr(0, spelling.rfind(' '))));
  } catch (const CLI::CallForVersion&) {
    return printing(version_line() + '\n');
  } catch (const CLI::ParseError& error) {
    throw explain(program, error);
  }
  return wanted;
}

}  // namespace kernelc::cli
