// Values are converted here, since CLI11 reads `010` as octal and wraps negative numbers.

#include "cli/commands/run_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <limits>

#include "study/files/input_file.hpp"
#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::cli {
namespace {

using Words = std::vector<std::string>;
using Text = const std::string&;
using Form = RunOption::Form;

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
  if (std::error_code absent; path.string().ends_with('/') || std::filesystem::is_directory(path, absent))
    return {path, Destination::Format::folder};
  if (has_extension(path, ".npz")) return {path, Destination::Format::npz};
  if (has_extension(path, ".csv")) return {path, Destination::Format::csv};
  throw UsageError(
      fmt::format("--out {}: the name must end in .npz or .csv, or in / for a folder", path.string()));
}

void add_kept_names(std::optional<Words>& keep, std::string_view list) {
  if (!keep) keep.emplace();
  for (const std::string_view name : split(list, ',')) {
    if (name.empty()) throw UsageError(fmt::format("--keep: a name is missing in {}", cite(list)));
    if (std::ranges::find(*keep, name) == keep->end()) keep->emplace_back(name);
  }
}

Words isa_names() {
  Words names;
  for (const Isa isa : all_isas) names.emplace_back(info(isa).name);
  return names;
}

/// Nothing for `auto`.
template <class Choice, std::size_t count>
std::optional<Choice> named(const std::array<Choice, count>& choices, std::string_view name) {
  for (const Choice choice : choices) {
    if (name_of(choice) == name) return choice;
  }
  return std::nullopt;
}

std::filesystem::path parse_picture(const std::filesystem::path& path) {
  if (has_extension(path, ".svg")) return path;
  throw UsageError(fmt::format("--plot {}: the name must end in .svg", path.string()));
}

RunOption choice(const std::string& flag, const Words& choices, const std::string& help,
                 const decltype(RunOption::apply)& apply) {
  return {flag, fmt::to_string(fmt::join(choices, "|")), help, [=](RunCommand& run, Text value) {
            if (std::ranges::find(choices, value) == choices.end()) {
              throw UsageError(fmt::format("{}: expected one of {}, but got {}", flag,
                                           fmt::join(choices, ", "), cite(value)));
            }
            apply(run, value);
          }};
}

std::vector<RunOption> list_options() {
  return {
      {"--name", "NAME", "The model or kernel to use, where the file has several",
       [](RunCommand& run, Text name) { run.model.options.name = name; }},
      choice("--precision", {"f64", "f32"}, "The width of a real (default: f64)",
             [](RunCommand& run, Text name) {
               run.model.options.precision = name == "f32" ? Precision::f32 : Precision::f64;
             }),
      {"--in", "FILE",
       "Inputs by name, from a .npz, a CSV file with a header or a folder of .npy; may repeat",
       [](RunCommand& run, Text file) { run.inputs.files.emplace_back(file); }, Form::repeated},
      {"--set", "NAME=VALUE", "One input: k=2, z=1+2i, r=[1,0,0], x=@x.npy or x=@x.csv; may repeat",
       [](RunCommand& run, Text text) { run.inputs.settings.push_back(parse_setting(text)); },
       Form::repeated},
      {"--sweep", "NAME=LO:HI:COUNT[:log]", "Evenly spaced values; several sweeps make a grid",
       [](RunCommand& run, Text text) { run.inputs.sweeps.push_back(parse_sweep(text)); }, Form::repeated},
      {"-n", "N", "Samples, for each point of a sweep (default: as the inputs have, or 1)",
       [](RunCommand& run, Text text) { run.inputs.samples = parse_count("-n", text, 0); }},
      {"--seed", "S", "The seed of the random draws (default: 0)",
       [](RunCommand& run, Text text) { run.seed = parse_seed(text); }},
      {"--first", "I", "The index of the first sample, to replay part of a run (default: 0)",
       [](RunCommand& run, Text text) { run.first = parse_count("--first", text, 0); }},
      {"--out", "FILE|DIR/",
       "Write every sample's results to a .npz or .csv file, or to a .npy each in a folder",
       [](RunCommand& run, Text path) { run.out = parse_destination(path); }},
      {"--resume", "", "Go on with the run in the folder of --out, or start it",
       [](RunCommand& run, Text value) { run.resumes = value == "true"; }, Form::flag},
      {"--keep", "A,B", "Only these results or params, and status",
       [](RunCommand& run, Text list) { add_kept_names(run.keep, list); }, Form::repeated},
      {"--plot", "FILE.svg", "Draw the results",
       [](RunCommand& run, Text path) { run.plot = parse_picture(path); }},
      {"--json", "", "Print the report as JSON",
       [](RunCommand& run, Text value) { run.json = value == "true"; }, Form::flag},
      {"--threads", "T", "CPU threads (default: all that this process may use)",
       [](RunCommand& run, Text text) {
         run.threads = static_cast<int>(parse_count("--threads", text, 1, most_threads));
       }},
      choice("--device", {"auto", "cpu", "cuda"}, "Where to run (default: auto, by a cost model)",
             [](RunCommand& run, Text name) {
               run.device = named(std::array{Device::cpu, Device::cuda}, name);
             }),
      choice("--mode", {"auto", "graph", "compacted", "reordered", "persistent"},
             "How samples are scheduled (default: auto); the results are the same",
             [](RunCommand& run, Text name) { run.mode = named(all_modes, name); }),
      choice("--isa", isa_names(), "The instruction set (default: $KERNELC_ISA, else the widest here)",
             [](RunCommand& run, Text name) { run.model.options.isa = parse_isa(name); }),
  };
}

}  // namespace

const std::vector<RunOption>& run_options() {
  static const std::vector<RunOption> options = list_options();
  return options;
}

const RunOption& run_option(std::string_view flag) {
  return *std::ranges::find(run_options(), flag, &RunOption::flag);
}

}  // namespace kernelc::cli
