#include "study/inputs/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "study/inputs/entries.hpp"
#include "study/inputs/grouping.hpp"
#include "study/inputs/input_files.hpp"
#include "study/inputs/input_names.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

/// Whether an option of this name gives the input, or one of its elements.
bool gives_part_of(const InputInfo* input, std::string_view name, const Description& model) {
  return model.find_input(name) == input || model.find_input(whole_of(name)) == input;
}

void drop_from_study(InputOptions& options, const InputInfo* input, const Description& model) {
  const auto is_overruled = [&](const auto& option) {
    return !option.place.empty() && gives_part_of(input, option.name, model);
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

/// The results would show the swept whole, which the samples did not get.
void refuse_elements_of_sweeps(const InputOptions& options) {
  const auto check = [&](const auto& option) {
    const auto whole = std::ranges::find(options.sweeps, whole_of(option.name), &Sweep::name);
    if (whole == options.sweeps.end() || whole->name == option.name) return;
    throw Error(fmt::format("{}: {} gives all of `{}`, so `{}` cannot be given too", option.source(),
                            whole->origin(), whole->name, option.name));
  };
  std::ranges::for_each(options.settings, check);
  std::ranges::for_each(options.sweeps, check);
}

/// A misspelt or contradictory option should be heard of before a large file is read.
void check_options(InputOptions& options, const Description& model) {
  for (const Setting& setting : options.settings)
    static_cast<void>(require_input(model, setting.name, setting.source()));
  for (const Sweep& sweep : options.sweeps) {
    const InputInfo& input = require_input(model, sweep.name, sweep.source());
    if (input.has_rows() || input.kind == InputInfo::Kind::length) {
      throw Error(
          fmt::format("{}: `{}` belongs to each sample's data, so it cannot be swept; scale it by a param",
                      sweep.source(), sweep.name));
    }
    if (input.kind != InputInfo::Kind::array) continue;
    throw Error(
        fmt::format("{0}: `{1}` is an array that all samples share; only a param can differ between them",
                    sweep.source(), sweep.name));
  }
  let_command_line_win(options, model);
  refuse_elements_of_sweeps(options);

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
  std::erase_if(inputs, [&](const GivenInput& given) {
    return given.info == input || whole_of(given.info->name) == input->name;
  });
}

void require_same_lengths(const GivenInput& earlier, const GivenInput& later) {
  const auto* first = std::get_if<StoredArray>(&earlier.values);
  const auto* second = std::get_if<StoredArray>(&later.values);
  if (first != nullptr && second != nullptr &&
      std::ranges::equal(first->load().bytes(), second->load().bytes()))
    return;
  throw Error(fmt::format(
      "{} and {} both give params of the size `{}`, but have other rows; name another size in one",
      earlier.origin, later.origin, later.info->name));
}

void add_table(Table& all, Table table, const Warn& warn) {
  for (GivenInput& input : table.inputs) {
    if (const auto earlier = std::ranges::find(all.inputs, input.info, &GivenInput::info);
        earlier != all.inputs.end()) {
      if (input.info->kind == InputInfo::Kind::length) {
        require_same_lengths(*earlier, input);
      } else {
        warn(fmt::format("`{}` is in both {} and {}; using the latter", input.info->name, earlier->origin,
                         input.origin));
      }
      all.inputs.erase(earlier);
    }
    all.inputs.push_back(std::move(input));
  }
  for (Label& label : table.labels) {
    std::erase_if(all.labels, [&](const Label& earlier) { return earlier.column.name == label.column.name; });
    all.labels.push_back(std::move(label));
  }
  all.findings.add(table.findings);
}

Table read_tables(InputOptions& options, const Description& model, const Warn& warn) {
  std::vector<Table> tables;
  const auto add = [&](Table table, bool beats_study) {
    for (const GivenInput& input : table.inputs) {
      if (beats_study) drop_from_study(options, input.info, model);
    }
    tables.push_back(std::move(table));
  };
  for (const std::filesystem::path& file : options.files) {
    Table table = read_input_file(file, model, options.rules, warn);
    for (GivenInput& input : table.inputs) input.option = {"--in", file.string()};
    add(std::move(table), options.files_beat_study);
  }
  // In memory, a column of strings is known to be one.
  options.rules.labels_stay_text = true;
  if (options.table) add(read_columns(*options.table, model, options.rules, warn), true);
  group_rows(tables, options.rules.by, model);
  Table all;
  for (Table& table : tables) add_table(all, std::move(table), warn);
  return all;
}

/// Settings and sweeps beat the tables. The inputs of sweeps are left out.
Table read_inputs(InputOptions& options, const Description& model, const Warn& warn) {
  Table all = read_tables(options, model, warn);
  for (const Setting& setting : options.settings) {
    const InputInfo* input = model.find_input(setting.name);
    withdraw(all.inputs, input);
    all.inputs.push_back(read_setting(setting, *input));
  }
  std::set<const InputInfo*> given;
  for (const GivenInput& input : all.inputs) given.insert(input.info);
  for (const Sweep& sweep : options.sweeps) {
    given.insert(model.find_input(sweep.name));
    withdraw(all.inputs, model.find_input(sweep.name));
  }
  all.findings.check(options.rules, given);
  return all;
}

std::int64_t rows_of(const Table& table, std::optional<std::int64_t> samples) {
  const bool is_asked = samples.has_value();
  std::string decided_by = "-n asks for";
  const auto agree = [&](const std::string& source, std::int64_t rows) {
    if (!samples) decided_by = source;
    if (samples.value_or(rows) != rows) {
      throw Error(fmt::format("{} {}, but {} {}{}", source, count_of(rows, "sample"), decided_by,
                              with_separators(*samples),
                              is_asked ? "\n  hint: --repeat makes several samples of each row" : ""));
    }
    samples = rows;
  };
  for (const GivenInput& input : table.inputs) {
    if (const auto* rows = std::get_if<StoredArray>(&input.values))
      agree(fmt::format("`{}` from {} has", input.info->name, input.origin), rows->shape[0]);
  }
  for (const Label& label : table.labels)
    agree(fmt::format("the column {} has", cite(label.column.name)), label.rows.shape[0]);
  return samples.value_or(1);
}

void multiply(std::int64_t& samples, std::int64_t factor, std::string_view option) {
  if (__builtin_mul_overflow(samples, factor, &samples))
    throw Error(fmt::format("{}: the grid has too many samples to count", option));
}

void settle(Sweep& sweep, DType type, const Warn& warn) {
  settle_sweep(sweep, type);
  // MATLAB's 0:0.1:1 reads as such a range.
  if (!sweep.list && sweep.count == 1 && parse_number(sweep.low) != parse_number(sweep.high))
    warn(fmt::format("{}: a COUNT of 1 gives only {}; a range is LO:HI:COUNT", sweep.origin(), sweep.low));
}

void lay_out_grid(Ensemble& ensemble, std::span<Sweep> sweeps, const Description& model, const Warn& warn) {
  for (Sweep& sweep : sweeps) {
    settle(sweep, model.find_input(sweep.name)->type, warn);
    multiply(ensemble.samples, sweep.count, "--sweep");
  }
  std::int64_t repeats = ensemble.samples;
  for (const Sweep& sweep : sweeps) {
    repeats /= sweep.count;
    ensemble.varying.push_back(
        {model.find_input(sweep.name), VaryingInput::Swept{sweep, repeats}, sweep.origin()});
  }
}

SharedInput read_times(Sweep times, const Description& model, const Warn& warn) {
  const InputInfo* input = model.find_input(times_input);
  settle(times, input->type, warn);
  SharedInput read{input, sweep_points(times, input->type, 0, times.count), times.origin()};
  const auto is_finite = [](double time) { return std::isfinite(time); };
  if (!read.values.visit_real([&](auto values) { return std::ranges::all_of(values, is_finite); }))
    throw Error(times.origin() + ": every time must be a finite number");
  if (!times.list) {
    read.option = {"--times", times.range()};
  } else if (const auto* file = std::get_if<std::filesystem::path>(&*times.list)) {
    read.option = {"--times", '@' + file->string()};
  }
  return read;
}

}  // namespace

Ensemble assemble_ensemble(InputOptions options, const Description& model, const Warn& warn) {
  check_options(options, model);
  Table given = read_inputs(options, model, warn);
  Ensemble ensemble{.repeat = options.repeat.value_or(1)};
  take_entries(given, model, ensemble);
  ensemble.samples = rows_of(given, options.samples);
  ensemble.labels = std::move(given.labels);
  ensemble.other_headings = std::move(given.findings.other_headings);
  multiply(ensemble.samples, ensemble.repeat, "--repeat");
  lay_out_grid(ensemble, options.sweeps, model, warn);
  for (const auto& [size, lengths] : ensemble.lengths) {
    std::int64_t entries = ensemble.samples;
    multiply(entries, 4 * lengths->longest(), "the rows of `" + size + '`');
  }
  if (options.times) ensemble.shared.push_back(read_times(*options.times, model, warn));
  for (GivenInput& input : given.inputs) {
    warn_of_ambiguous_atol(input, model, warn);
    if (auto* rows = std::get_if<StoredArray>(&input.values)) {
      ensemble.varying.push_back({input.info, std::move(*rows), input.origin, ensemble.repeat});
    } else {
      ensemble.shared.push_back(
          {input.info, std::get<Array>(std::move(input.values)), input.origin, input.option});
    }
  }
  return ensemble;
}

}  // namespace kernelc::study
