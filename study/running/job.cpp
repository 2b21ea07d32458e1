#include "study/running/job.hpp"

#include <fmt/format.h>

#include "runtime/strata.hpp"
#include "study/fit/fit_inputs.hpp"
#include "study/fit/shared_fit.hpp"
#include "study/inputs/input_names.hpp"
#include "study/running/variant.hpp"
#include "study/statistics/summary.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

Study settled(Study study, const std::optional<RunRecord>& like) {
  if (!study.load.isa) study.load.isa = isa_from_environment();
  if (like) pin_hardware(*like, study.device, study.load.isa);
  return study;
}

// Only a loaded model knows whether a kept name is a `let`. Most are not, and must not cost a compile.
Model load_first(const Study& study, Variant variant, const Listener& listener) {
  if (!variant.saves_at_times) variant.kept.reset();
  LoadOptions options = study.load;
  options.variant = std::move(variant);
  options.interruption = listener.interruption();
  Model model = Model::load(study.model_file, options);
  if (!model.warnings().empty()) listener.take_diagnostics(model.warnings());
  return model;
}

Model load(const Study& study, const Listener& listener, const Ranks* ranks) {
  const Variant variant = variant_for(study);
  Model model = study.model ? *study.model : load_first(study, variant, listener);
  if (study.model || (variant.kept && !variant.saves_at_times))
    model = model.with(variant, listener.interruption());
  // Only the variant knows whether there is anything to spread.
  if (study.model && model.warnings() != study.model->warnings() && study.sampling != Sampling::random)
    listener.take_diagnostics(model.warnings());
  if (ranks != nullptr) model.take_gpu_in_turn(ranks->on_machine().rank);
  return model;
}

bool is_own_result(const Description& model, std::string_view name) {
  return model.find_result(whole_of(name)) != nullptr || (name == "t" && !model.is_kernel);
}

/// A kept name means a column of a table if it is no result, and nothing overrules it. A param with levels
/// keeps its words.
bool may_be_label(const std::string& name, const InputOptions& options, const Description& model) {
  const auto overrules = [&](const auto& option) {
    const InputInfo* input = model.find_input(option.name);
    return input != nullptr && (input == model.find_input(name) || result_name(*input) == name);
  };
  if (std::ranges::any_of(options.settings, overrules) || std::ranges::any_of(options.sweeps, overrules))
    return false;
  const InputInfo* input = model.find_input(name);
  const bool has_words =
      options.rules.levels.contains(name) && input != nullptr && input->kind == InputInfo::Kind::param;
  return has_words || !is_own_result(model, name);
}

void require_free_to_lead(const std::string& by, const Description& model) {
  const ResultInfo* result = model.find_result(by);
  if (result == nullptr || result->kind != ResultInfo::Kind::always) return;
  throw Error(fmt::format("--by: `{}` has a result `{}` already; rename the column", model.name, by));
}

/// Padding cannot be told from NaN, so arrays come with their lengths.
std::optional<std::vector<std::string>> names_to_keep(const Study& study, const Description& model,
                                                      const Ensemble& ensemble) {
  if (!study.keep || study.writes(Destination::Format::csv)) return study.keep;
  std::vector<std::string> names = *study.keep;
  const auto add = [&](const std::string& size) {
    if (std::ranges::count(names, size) == 0) names.push_back(size);
  };
  for (const ResultInfo& result : model.results) {
    if (ensemble.lengths_for(result.shape, model) && std::ranges::count(*study.keep, result.name) > 0)
      add(model.sizes[size_named_by(result.shape[0])]);
  }
  for (const RaggedColumn& label : ensemble.ragged) {
    if (label.info == nullptr) add(label.column.size);
  }
  return names;
}

Ensemble assemble(const Study& study, const Description& model, const Warn& warn) {
  const std::vector<std::string> kept = study.keep.value_or(std::vector<std::string>());
  std::map<std::string, std::string> name_of_label;
  InputOptions options = study.inputs;
  options.rules.labels_stay_text = study.writes(Destination::Format::csv);
  if (const std::optional<std::string>& by = options.rules.by) {
    require_free_to_lead(*by, model);
    name_of_label[options.rules.labels.emplace_back(*by)] = *by;
  }
  for (const std::string& name : kept) {
    if (name == options.rules.by || !may_be_label(name, options, model)) continue;
    const auto heading = options.rules.headings.find(name);
    const bool is_renamed =
        heading != options.rules.headings.end() && std::ranges::count(kept, heading->second) == 0;
    options.rules.labels.push_back(is_renamed ? heading->second : name);
    name_of_label[options.rules.labels.back()] = name;
  }
  Ensemble ensemble = assemble_ensemble(std::move(options), model, warn);
  for (Label& label : ensemble.labels) label.column.name = name_of_label.at(label.column.name);
  for (RaggedColumn& label : ensemble.ragged) {
    if (label.info == nullptr) label.column.name = name_of_label.at(label.column.name);
  }
  for (const std::string& name : kept) {
    if (name != study.inputs.rules.by && is_own_result(model, name) &&
        std::ranges::count(ensemble.other_headings, name) > 0)
      warn(fmt::format("keeping the model's `{}`; to keep the table's column of that name, rename it", name));
  }
  return ensemble;
}

std::string label_text(const Ensemble& ensemble, std::int64_t row) {
  const auto& [column, stored] = ensemble.labels.front();
  Array label(column.type, with_sample_axis(1, column.shape));
  fill_from(stored, ensemble.repeat, row, label.bytes());
  return naming_text(column, label, 0);
}

}  // namespace

Job::Job(Study given, Listener hearer, const std::optional<RunRecord>& like, const Ranks* ranks)
    : listener(std::move(hearer)),
      study(settled(std::move(given), like)),
      model(load(study, listener, ranks)),
      ensemble(assemble(study, model.description(), listener.warn)),
      request{.seed = study.seed,
              .first = study.first,
              .keep = names_to_keep(study, model.description(), ensemble),
              .threads = study.threads,
              // Under MPI, batches run on another thread.
              .progress = ranks == nullptr ? listener.progress : Progress(),
              .device = study.device,
              .mode = study.mode,
              .counts_stiff_samples = true} {
  // The runtime would see only one batch.
  const InputInfo* strata = model.description().find_input(strata_input);
  if (strata != nullptr && std::ranges::count(ensemble.shared, strata, &SharedInput::info) == 0)
    ensemble.shared.push_back({strata, default_strata(ensemble.samples, study.first)});
  add_fit_inputs(*this);
  fit_shared_names(*this);
  study.inputs = {.repeat = study.inputs.repeat};
}

std::string Job::label_of(std::int64_t row) const {
  return ensemble.labels.empty() ? "" : ensemble.labels.front().column.name + ' ' + label_text(ensemble, row);
}

std::string Job::cite_row(std::int64_t row) const {
  if (ensemble.labels.empty()) return std::to_string(request.first + row);
  return fmt::format("{} ({} {})", request.first + row, ensemble.labels.front().column.name,
                     cite(label_text(ensemble, row)));
}

}  // namespace kernelc::study
