#include "study/inputs/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "study/inputs/input_files.hpp"
#include "study/inputs/input_names.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

void drop_from_study(InputOptions& options, const InputInfo* input, const Description& model) {
  const auto is_overruled = [&](const auto& option) {
    return !option.place.empty() && model.find_input(option.name) == input;
  };
  std::erase_if(options.settings, is_overruled);
  std::erase_if(options.sweeps, is_overruled);
}

void let_command_line_win(InputOptions& options, const Description& model) {
  // A sweep takes the place of the one that it replaces, so the grid keeps its order.
  std::vector<Sweep> sweeps;
  for (const Sweep& sweep : options.sweeps) {
    const auto replaced = std::ranges::find_if(sweeps, [&](const Sweep& earlier) {
      return sweep.place.empty() && !earlier.place.empty() &&
             model.find_input(earlier.name) == model.find_input(sweep.name);
    });
    (replaced != sweeps.end() ? *replaced : sweeps.emplace_back()) = sweep;
  }
  options.sweeps = sweeps;
  for (const Sweep& sweep : sweeps) {
    if (sweep.place.empty()) drop_from_study(options, model.find_input(sweep.name), model);
  }
  for (const Setting& setting : std::vector(options.settings)) {
    if (setting.place.empty()) drop_from_study(options, model.find_input(setting.name), model);
  }
}

/// A misspelt or contradictory option should be heard of before a large file is read.
void check_options(InputOptions& options, const Description& model) {
  for (const Setting& setting : options.settings)
    static_cast<void>(require_input(model, setting.name, setting.source()));
  for (const Sweep& sweep : options.sweeps) {
    if (require_input(model, sweep.name, sweep.source()).kind != InputInfo::Kind::array) continue;
    throw Error(
        fmt::format("{0}: `{1}` is an array that all samples share; only a param can differ between them",
                    sweep.source(), sweep.name));
  }
  let_command_line_win(options, model);

  std::map<const InputInfo*, std::string> source_of;
  for (const Setting& setting : options.settings)
    source_of[model.find_input(setting.name)] = setting.source();
  for (const Sweep& sweep : options.sweeps) {
    const auto [earlier, is_new] = source_of.emplace(model.find_input(sweep.name), sweep.source());
    if (is_new) continue;
    const std::string message = fmt::format("{}: {} gives `{}` too; drop one of them", sweep.origin(),
                                            earlier->second, earlier->first->name);
    if (sweep.place.empty()) throw UsageError(message);
    throw Error(message);
  }
}

/// A list of tolerances looks the same whether it has one for each sample or one for each element.
void warn_of_ambiguous_atol(const GivenInput& given, const Description& model, const Warn& warn) {
  const auto* rows = std::get_if<StoredArray>(&given.values);
  if (given.info->name != "solve.atol" || rows == nullptr) return;
  std::int64_t elements = 0;
  for (const InputInfo& input : model.inputs) {
    if (input.kind == InputInfo::Kind::initial_value) elements += element_count(input.shape);
  }
  if (elements < 2 || rows->shape != Shape{elements}) return;
  warn(
      fmt::format("{}: taking one `atol` for each of {} samples; for one for each element of the states, "
                  "write `atol = [...]` in the model's `solve` first",
                  given.origin, elements));
}

void withdraw(std::vector<GivenInput>& inputs, const InputInfo* input) {
  std::erase_if(inputs, [&](const GivenInput& given) { return given.info == input; });
}

std::vector<GivenInput> read_inputs(InputOptions& options, const Description& model, const Warn& warn) {
  std::vector<GivenInput> given;
  for (const std::filesystem::path& file : options.files) {
    for (GivenInput& input : read_input_file(file, model, {}, warn).inputs) {
      if (const auto earlier = std::ranges::find(given, input.info, &GivenInput::info);
          earlier != given.end()) {
        warn(fmt::format("`{}` is in both {} and {}; using the latter", input.info->name, earlier->origin,
                         input.origin));
        given.erase(earlier);
      }
      if (options.files_beat_study) drop_from_study(options, input.info, model);
      input.option = {"--in", file.string()};
      given.push_back(std::move(input));
    }
  }
  for (const Setting& setting : options.settings) {
    const InputInfo* input = model.find_input(setting.name);
    withdraw(given, input);
    given.push_back(read_setting(setting, *input));
  }
  for (const Sweep& sweep : options.sweeps) withdraw(given, model.find_input(sweep.name));
  return given;
}

std::int64_t samples_per_point(std::span<const GivenInput> given, std::optional<std::int64_t> samples) {
  std::string decided_by = "-n asks for";
  for (const GivenInput& input : given) {
    const auto* rows = std::get_if<StoredArray>(&input.values);
    if (rows == nullptr) continue;
    const std::string source = fmt::format("`{}` from {} has", input.info->name, input.origin);
    if (!samples) {
      samples = rows->shape[0];
      decided_by = source;
    } else if (rows->shape[0] != *samples) {
      throw Error(fmt::format("{} {}, but {} {}", source, count_of(rows->shape[0], "sample"), decided_by,
                              with_separators(*samples)));
    }
  }
  return samples.value_or(1);
}

void lay_out_grid(Ensemble& ensemble, std::span<const Sweep> sweeps, const Description& model) {
  for (const Sweep& sweep : sweeps) {
    if (__builtin_mul_overflow(ensemble.samples, sweep.count, &ensemble.samples))
      throw Error("--sweep: the grid has too many samples to count");
  }
  std::int64_t repeats = ensemble.samples;
  for (const Sweep& sweep : sweeps) {
    const InputInfo* input = model.find_input(sweep.name);
    check_sweep(sweep, input->type);
    repeats /= sweep.count;
    ensemble.varying.push_back({input, VaryingInput::Swept{sweep, repeats}, sweep.origin()});
  }
}

}  // namespace

Ensemble assemble_ensemble(InputOptions options, const Description& model, const Warn& warn) {
  check_options(options, model);
  std::vector<GivenInput> given = read_inputs(options, model, warn);
  Ensemble ensemble{.samples = samples_per_point(given, options.samples)};
  lay_out_grid(ensemble, options.sweeps, model);
  for (const Sweep& sweep : options.sweeps) {
    // MATLAB's 0:0.1:1 reads as such a sweep.
    if (sweep.count == 1 && parse_number(sweep.low) != parse_number(sweep.high))
      warn(fmt::format("{}: a COUNT of 1 gives only {}; a range is LO:HI:COUNT", sweep.origin(), sweep.low));
  }
  for (GivenInput& input : given) {
    warn_of_ambiguous_atol(input, model, warn);
    if (auto* rows = std::get_if<StoredArray>(&input.values)) {
      ensemble.varying.push_back({input.info, std::move(*rows), input.origin});
    } else {
      ensemble.shared.push_back(
          {input.info, std::get<Array>(std::move(input.values)), input.origin, input.option});
    }
  }
  return ensemble;
}

}  // namespace kernelc::study
