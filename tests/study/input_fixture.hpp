#pragma once

#include <deque>

#include "study/files/csv_writer.hpp"
#include "study/inputs/assembly.hpp"
#include "tests/study/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

/// Options for a model with an input of each kind, and the ensemble that they make.
struct InputFixture {
  Description model = {.name = "demo",
                       .inputs = {{.name = "k"},
                                  {.name = "mass"},
                                  {.name = "count", .type = DType::i64},
                                  {.name = "on", .type = DType::boolean},
                                  {.name = "m", .shape = {2, 2}},
                                  {.name = "r", .kind = InputInfo::Kind::initial_value, .shape = {3}},
                                  {.name = "solve.t1", .alias = "t1", .kind = InputInfo::Kind::solve_key}},
                       .results = {{.name = "t"}, {.name = "status", .type = DType::u8}}};
  ScratchFolder folder;
  study::InputOptions options;
  study::Ensemble ensemble;
  Names warnings;
  std::deque<Array> all_rows;

  void in(const std::string& name, std::string_view content) {
    options.files.push_back(folder.write(name, content));
  }
  void set(std::string_view text) { options.settings.push_back(study::parse_setting(text)); }
  void sweep(std::string_view text) { options.sweeps.push_back(study::parse_sweep(text)); }

  void assemble() {
    ensemble = study::assemble_ensemble(options, model,
                                        [this](std::string_view text) { warnings.emplace_back(text); });
  }
  std::string refused() {
    return refusal([this] { assemble(); });
  }

  /// As a file of results, which is then the only input.
  void in_from_results(const std::vector<NamedArray>& results) {
    std::vector<study::Column> columns;
    study::Batch batch{.rows = results[0].values.shape()[0]};
    for (const auto& [name, values] : results) {
      columns.push_back({name, values.type(), study::without_sample_axis(values.shape())});
      batch.arrays.push_back(&values);
    }
    options.files = {folder.path() / "out.csv"};
    study::AtomicFile file(options.files[0]);
    study::CsvWriter(file, columns).take(batch);
    file.commit();
  }

  [[nodiscard]] const Array& values(std::string_view name) {
    for (const study::SharedInput& input : ensemble.shared) {
      if (input.info->name == name) return input.values;
    }
    for (const study::VaryingInput& input : ensemble.varying) {
      if (input.info->name == name) return all_rows.emplace_back(input.rows(0, ensemble.samples));
    }
    throw std::runtime_error("the ensemble lacks " + std::string(name));
  }
};

}  // namespace kernelc::testing
