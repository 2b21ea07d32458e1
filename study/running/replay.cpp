#include "study/running/replay.hpp"

#include <utility>

#include "study/text/literal.hpp"

namespace kernelc::study {

std::string replay_command(const RunOrigin& run, std::int64_t row) {
  std::string command = "kernelc run " + for_shell(run.file.string());
  const auto add = [&](std::string_view option, std::string_view value) {
    command += ' ' + std::string(option) + ' ' + for_shell(value);
  };
  if (!run.name.empty()) add("--name", run.name);
  add("--first", std::to_string(run.request.first + row));
  if (run.request.seed != 0) add("--seed", std::to_string(run.request.seed));

  std::vector<std::string> previous;
  for (const SharedInput& input : run.ensemble.shared) {
    // A few numbers outlast their file, which may have been a pipe.
    constexpr std::size_t most_spelled = 16;
    if (input.option.empty() || (input.values.size() > 0 && input.values.size() <= most_spelled)) {
      add("--set", input.info->name + '=' + literal_of(input.values));
    } else if (std::exchange(previous, input.option) != input.option) {
      add(input.option[0], input.option[1]);
    }
  }
  // These beat whatever a file above has for each sample.
  for (const VaryingInput& input : run.ensemble.varying) {
    Array value = input.swept() != nullptr
                      ? sweep_points(input.swept()->sweep, input.info->type, input.swept()->point_of(row), 1)
                      : input.rows(row, 1);
    value.reshape(input.swept() != nullptr ? Shape{} : input.info->shape);
    add("--set", input.info->name + '=' + literal_of(value));
  }

  if (run.model.description().precision == Precision::f32) add("--precision", "f32");
  add("--device", name_of(run.device));
  add("--isa", info(run.model.isa()).name);
  return command;
}

}  // namespace kernelc::study
