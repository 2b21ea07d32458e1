#pragma once

#include "study/inputs/input_files.hpp"
#include "study/text/decoder.hpp"
#include "tests/study/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

/// Reads one table, from a file or from memory, for a model with short names and long ones.
struct TableFixture {
  Description model = {
      .name = "demo",
      .inputs = {{.name = "k"},
                 {.name = "g"},
                 {.name = "T0"},
                 {.name = "mass"},
                 {.name = "rho"},
                 {.name = "vmax"},
                 {.name = "k12"},
                 {.name = "decay_rate"},
                 {.name = "sex", .type = DType::i64},
                 {.name = "on", .type = DType::boolean},
                 {.name = "z", .type = DType::c128},
                 {.name = "m", .type = DType::f32, .shape = {1, 2}},
                 {.name = "x", .kind = InputInfo::Kind::initial_value},
                 {.name = "r", .kind = InputInfo::Kind::initial_value, .shape = {3}},
                 {.name = "solve.rtol", .alias = "rtol", .kind = InputInfo::Kind::solve_key},
                 {.name = "data",
                  .kind = InputInfo::Kind::array,
                  .shape = {named_extent(0), named_extent(1)}}},
      .results = {{.name = "t"}, {.name = "x"}, {.name = "mass_lost"}, {.name = "status", .type = DType::u8}},
      .sizes = {"rows", "columns"}};
  ScratchFolder folder;
  study::ColumnRules rules;
  study::Table table;
  Names warnings;
  study::Warn warn = [this](std::string_view text) { warnings.emplace_back(text); };

  /// As if it were the only source of inputs.
  void take(study::Table read) {
    table = std::move(read);
    std::set<const InputInfo*> given;
    for (const study::GivenInput& input : table.inputs) given.insert(input.info);
    table.findings.check(rules, given);
  }
  void read_path(const std::filesystem::path& path) {
    take(study::read_input_file(path, model, rules, warn));
  }
  void read(std::string_view file) { read_path(folder.write("in.csv", file)); }
  void read(const std::vector<study::GivenColumn>& columns) {
    take(study::read_columns(columns, model, rules, warn));
  }
  std::string refused(std::string_view file) {
    return refusal([&] { read(file); });
  }
  std::string refused(const std::vector<study::GivenColumn>& columns) {
    return refusal([&] { read(columns); });
  }

  [[nodiscard]] Array values(std::string_view name) const {
    for (const study::GivenInput& input : table.inputs) {
      if (input.info->name != name) continue;
      const auto* shared = std::get_if<Array>(&input.values);
      return shared != nullptr ? study::StoredArray::copy_of(*shared).load()
                               : std::get<study::StoredArray>(input.values).load();
    }
    throw std::runtime_error("the table lacks " + std::string(name));
  }

  [[nodiscard]] Names texts(std::size_t label) const {
    REQUIRE(table.labels.at(label).column.is_text);
    const Array rows = table.labels[label].rows.load();
    const std::string_view bytes(rows.elements<char>().data(), rows.size());
    study::Decoder decoder("UTF-32LE", "UTF-8");
    Names cells(rows.shape()[0]);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      REQUIRE(decoder.decode(bytes.substr(row * rows.shape()[1], rows.shape()[1]), cells[row]));
      std::erase(cells[row], '\0');
    }
    return cells;
  }
};

}  // namespace kernelc::testing
