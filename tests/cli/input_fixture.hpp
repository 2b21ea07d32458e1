#pragma once

#include "cli/inputs/batch.hpp"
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

  [[nodiscard]] const Array& values(std::string_view name) const {
    for (const auto* inputs : {&batch.given, &batch.swept}) {
      for (const cli::GivenInput& input : *inputs) {
        if (input.info->name == name) return input.values;
      }
    }
    throw std::runtime_error("the batch lacks " + std::string(name));
  }
};

}  // namespace kernelc::testing
