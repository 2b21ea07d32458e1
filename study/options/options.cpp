#include "study/options/options.hpp"

#include <fmt/format.h>

#include <charconv>

#include "study/files/input_file.hpp"
#include "study/options/study_file.hpp"
#include "study/options/values.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

using Text = const std::string&;
using Form = Option::Form;

constexpr std::int64_t most_starts = 1'000'000;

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

std::filesystem::path parse_file_name(std::string_view option, Text name, std::string_view extension) {
  if (has_extension(name, extension)) return name;
  throw UsageError(fmt::format("{} {}: the name must end in {}", option, name, extension));
}

/// Nothing for `auto`.
template <class Choice, std::size_t count>
std::optional<Choice> parse_or_auto(std::string_view option, Text name,
                                    const std::array<Choice, count>& all) {
  std::vector<std::string_view> names = {"auto"};
  for (const Choice choice : all) names.push_back(name_of(choice));
  const std::size_t position = parse_choice(option, name, names);
  return position > 0 ? std::optional(all[position - 1]) : std::nullopt;
}

void choose_isa(Study& study, Text name) {
  std::vector<std::string_view> names;
  for (const Isa isa : all_isas) names.push_back(info(isa).name);
  study.load.isa = all_isas.at(parse_choice("--isa", name, names));
}

void choose_sampling(Study& study, Text name) {
  std::vector<std::string_view> names;
  for (const Sampling sampling : all_samplings) names.push_back(name_of(sampling));
  study.sampling = all_samplings.at(parse_choice("--sampling", name, names));
}

// An empty list keeps only `status`.
void add_kept_names(Study& study, Text list) {
  if (!study.keep) study.keep.emplace();
  if (list == "[]") return;
  std::set<std::string> seen(study.keep->begin(), study.keep->end());
  for (const std::string& name : parse_names("--keep", list)) {
    if (seen.insert(tidy_name(name)).second) study.keep->push_back(tidy_name(name));
  }
}

void add_names(std::vector<std::string>& names, std::string_view option, Text list) {
  for (const std::string& name : parse_names(option, list)) names.push_back(tidy_name(name));
}

void add_heading(Study& study, Text text) {
  auto [input, heading] = parse_named("--column", text, "NAME=HEADING");
  // The quotes of `k="Rate (1/s)"` arrive where no shell takes them off.
  if (heading.starts_with('"') && heading.ends_with('"')) heading = parse_names("--column", heading).front();
  study.inputs.rules.headings[input] = heading;
}

void add_levels(Study& study, Text text) {
  const auto [input, list] = parse_named("--levels", text, "NAME=FIRST,SECOND,...");
  const std::vector<std::string> levels = parse_names("--levels", list);
  std::set<std::string_view> seen;
  for (const std::string& level : levels) {
    if (!seen.insert(level).second)
      throw UsageError(fmt::format("--levels {}: {} is listed twice", input, cite(level)));
  }
  study.inputs.rules.levels[input] = levels;
}

template <class Input>
void add_input(std::vector<Input>& inputs, Input input) {
  input.name = tidy_name(input.name);
  inputs.push_back(std::move(input));
}

std::vector<Option> list_options() {
  return {
      {"name", [](Study& study, Text name) { study.load.name = name; }},
      {"precision",
       [](Study& study, Text name) {
         study.load.precision =
             parse_choice("--precision", name, {"f64", "f32"}) == 0 ? Precision::f64 : Precision::f32;
       }},
      {"isa", choose_isa},
      {"in", [](Study& study, Text file) { study.inputs.files.emplace_back(file); }, Form::repeated},
      {"by", [](Study& study, Text heading) { study.inputs.rules.by = heading; }},
      {"column", add_heading, Form::repeated},
      {"levels", add_levels, Form::repeated},
      {"set", [](Study& study, Text text) { add_input(study.inputs.settings, parse_setting(text)); },
       Form::repeated},
      {"sweep", [](Study& study, Text text) { add_input(study.inputs.sweeps, parse_sweep(text)); },
       Form::repeated},
      {"times", [](Study& study, Text text) { study.inputs.times = parse_points(times_input, text); }},
      {"n", [](Study& study, Text text) { study.inputs.samples = parse_count("-n", text, 0); }},
      {"repeat", [](Study& study, Text text) { study.inputs.repeat = parse_count("--repeat", text, 1); }},
      {"seed", [](Study& study, Text text) { study.seed = parse_seed(text); }},
      {"sampling", choose_sampling},
      {"first", [](Study& study, Text text) { study.first = parse_count("--first", text, 0); }},
      {"fit", [](Study& study, Text list) { study.fit.add_fitted(list); }, Form::repeated},
      {"match", [](Study& study, Text pair) { study.fit.add_match(pair); }, Form::repeated},
      {"shared", [](Study& study, Text list) { add_names(study.fit.shared, "--shared", list); },
       Form::repeated},
      {"sd", [](Study& study, Text list) { add_names(study.fit.deviations, "--sd", list); }, Form::repeated},
      {"starts",
       [](Study& study, Text text) { study.fit.starts = parse_count("--starts", text, 1, most_starts); }},
      {"out", [](Study& study, Text path) { study.out = parse_destination(path); }},
      {"resume", [](Study& study, Text text) { study.resumes = parse_flag("--resume", text); }, Form::flag},
      {"keep", add_kept_names, Form::repeated},
      {"plot", [](Study& study, Text path) { study.plot = parse_file_name("--plot", path, ".svg"); }},
      {"graph", [](Study& study, Text text) { study.graphs.push_back(parse_graph(text)); }, Form::repeated},
      {"trace", [](Study& study, Text path) { study.trace = parse_file_name("--trace", path, ".csv"); }},
      {"json", [](Study& study, Text text) { study.json = parse_flag("--json", text); }, Form::flag},
      {"threads",
       [](Study& study, Text text) {
         study.threads = static_cast<int>(parse_count("--threads", text, 1, most_threads));
       }},
      {"device",
       [](Study& study, Text name) {
         study.device = parse_or_auto("--device", name, std::array{Device::cpu, Device::cuda});
       }},
      {"mode", [](Study& study, Text name) { study.mode = parse_or_auto("--mode", name, all_modes); }},
  };
}

void apply_array(const std::string& key, const NamedView& array, InputOptions& inputs) {
  if (key == "set") return add_input(inputs.settings, {array.name, array.values});
  if (key == "sweep") return add_input(inputs.sweeps, {.name = array.name, .list = array.values});
  if (key != "times") throw UsageError(fmt::format("{} takes text, and not an array", cite(key)));
  inputs.times = {.name = times_input, .list = array.values};
}

}  // namespace

const std::vector<Option>& run_options() {
  static const std::vector<Option> options = list_options();
  return options;
}

void apply_option(const GivenOption& given, Study& study) {
  if (given.array) return apply_array(given.key, *given.array, study.inputs);
  std::vector<std::string> keys;
  for (const Option& option : run_options()) {
    if (option.key == given.key) return option.apply(study, given.text);
    keys.push_back(option.key);
  }
  throw UsageError(fmt::format("a run has no option {}; {}", cite(given.key), suggestion(given.key, keys)));
}

Study make_study(const std::filesystem::path& file, std::span<const GivenOption> options) {
  std::set<std::string> keys;
  for (const GivenOption& option : options) keys.insert(option.key);
  Study study = has_extension(file, ".toml") ? read_study(file, keys) : Study{.model_file = file};
  for (const GivenOption& option : options) apply_option(option, study);
  if (study.resumes && !study.writes(Destination::Format::folder))
    throw UsageError("--resume needs a folder to go on with, as in `--out DIR/`");
  return study;
}

}  // namespace kernelc::study
