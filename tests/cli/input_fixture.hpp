#pragma once

#include <deque>

#include "cli/files/csv_writer.hpp"
#include "cli/inputs/assembly.hpp"
#include "tests/cli/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

/// Options for a model with an input of each kind, and the batch that they make.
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
  cli::InputOptions options;
  cli::Batch batch;
  Names warnings;
  std::deque<Array> all_rows;

  void in(const std::string& name, std::string_view content) {
    options.files.push_back(folder.write(name, content));
  }
  void set(std::string_view text) { options.settings.push_back(cli::parse_setting(text)); }
  void sweep(std::string_view text) { options.sweeps.push_back(cli::parse_sweep(text)); }

  void assemble() {
    batch =
        cli::assemble_batch(options, model, [this](std::string_view text) { warnings.emplace_back(text); });
  }
  std::string refused() {
    return refusal([this] { assemble(); });
  }

  /// As a file of results, which is then the only input.
  void in_from_results(const std::vector<NamedArray>& results) {
    std::vector<cli::Column> columns;
    cli::Piece piece{.rows = results[0].values.shape()[0]};
    for (const auto& [name, values] : results) {
      columns.push_back({name, values.type(), cli::without_sample_axis(values.shape())});
      piece.arrays.push_back(&values);
    }
    options.files = {folder.path() / "out.csv"};
    cli::AtomicFile file(options.files[0]);
    write_csv_header(file, columns);
    write_csv_rows(file, piece);
    file.commit();
  }

  [[nodiscard]] const Array& values(std::string_view name) {
    for (const cli::SharedInput& input : batch.shared) {
      if (input.info->name == name) return input.values;
    }
    for (const cli::VaryingInput& input : batch.varying) {
      if (input.info->name == name) return all_rows.emplace_back(input.rows(0, batch.samples));
    }
    throw std::runtime_error("the batch lacks " + std::string(name));
  }
};

}  // namespace kernelc::testing
