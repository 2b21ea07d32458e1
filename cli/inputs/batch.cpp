#include "cli/inputs/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/files/input_file.hpp"
#include "cli/files/npz_reader.hpp"
#include "cli/inputs/csv_inputs.hpp"
#include "cli/inputs/grid.hpp"
#include "cli/inputs/input_names.hpp"
#include "cli/usage_error.hpp"

namespace kernelc::cli {
namespace {

std::vector<GivenInput> read_npz_inputs(const std::filesystem::path& path, const Description& model,
                                        const Warn& warn) {
  const NpzReader archive(path);
  std::vector<GivenInput> inputs;
  std::vector<std::string> ignored;
  for (std::size_t member = 0; member < archive.names().size(); ++member) {
    const InputInfo* input = model.find_input(archive.names()[member]);
    if (input == nullptr) {
      ignored.push_back(archive.names()[member]);
    } else if (std::ranges::find(inputs, input, &GivenInput::info) != inputs.end()) {
      throw Error(fmt::format("{}: two arrays give `{}`", path.string(), input->name));
    } else {
      inputs.push_back({input, archive.read(member), path.string()});
    }
  }
  warn_of_ignored_names(model, ignored, path.string(), warn);
  return inputs;
}

std::vector<GivenInput> read_input_file(const std::filesystem::path& path, const Description& model,
                                        const Warn& warn) {
  if (has_extension(path, ".npy")) {
    throw Error(
        fmt::format("--in {0}: a .npy file does not name its input; use --set NAME=@{0}", path.string()));
  }
  return has_extension(path, ".npz") ? read_npz_inputs(path, model, warn)
                                     : read_csv_inputs(path, model, warn);
}

/// A misspelt or contradictory option should be heard of before a large file is read.
void check_names(const InputOptions& options, const Description& model) {
  std::map<const InputInfo*, std::string_view> option_for;
  for (const Setting& setting : options.settings) {
    option_for[&require_input(model, setting.name, "--set")] = "--set";
  }
  for (const Sweep& sweep : options.sweeps) {
    const InputInfo& input = require_input(model, sweep.name, "--sweep");
    if (input.kind == InputInfo::Kind::array) {
      throw Error(fmt::format(
          "--sweep {0}: `{0}` is an array that all samples share; only a param can differ between them",
          sweep.name));
    }
    const auto [earlier, is_new] = option_for.emplace(&input, "--sweep");
    if (!is_new) {
      throw UsageError(fmt::format("--sweep {}: {} gives `{}` too; drop one of them", sweep.name,
                                   earlier->second, earlier->first->name));
    }
  }
}

/// A list of tolerances looks the same whether it has one for each sample or one for each element.
void warn_of_ambiguous_atol(const GivenInput& given, const Description& model, const Warn& warn) {
  if (given.info->name != "solve.atol" || !given.info->shape.empty()) return;
  std::int64_t elements = 0;
  for (const InputInfo& input : model.inputs) {
    if (input.kind == InputInfo::Kind::initial_value) elements += element_count(input.shape);
  }
  if (elements < 2 || given.values.shape() != Shape{elements}) return;
  warn(
      fmt::format("{}: taking one `atol` for each of {} samples; for one for each element of the states, "
                  "write `atol = [...]` in the model's `solve` first",
                  given.origin, elements));
}

void withdraw(std::vector<GivenInput>& inputs, const InputInfo* input) {
  std::erase_if(inputs, [&](const GivenInput& given) { return given.info == input; });
}

}  // namespace

Batch assemble_batch(const InputOptions& options, const Description& model, const Warn& warn) {
  check_names(options, model);
  Batch batch{.samples = options.samples};

  for (const std::filesystem::path& file : options.files) {
    for (GivenInput& input : read_input_file(file, model, warn)) {
      const auto earlier = std::ranges::find(batch.given, input.info, &GivenInput::info);
      if (earlier != batch.given.end()) {
        warn(fmt::format("`{}` is in both {} and {}; using the latter", input.info->name, earlier->origin,
                         input.origin));
        batch.given.erase(earlier);
      }
      batch.given.push_back(std::move(input));
    }
  }
  for (const Setting& setting : options.settings) {
    const InputInfo* input = model.find_input(setting.name);
    withdraw(batch.given, input);
    batch.given.push_back({input, setting_values(setting, *input), "--set " + setting.name});
  }
  for (const Sweep& sweep : options.sweeps) withdraw(batch.given, model.find_input(sweep.name));
  for (const GivenInput& given : batch.given) warn_of_ambiguous_atol(given, model, warn);
  if (!options.sweeps.empty()) spread_over_grid(batch, options.sweeps, model);
  return batch;
}

}  // namespace kernelc::cli
