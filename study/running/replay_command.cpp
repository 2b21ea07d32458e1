#include "study/running/replay_command.hpp"
#include "study/fit/fit_inputs.hpp"

#include <utility>

#include "study/text/literal.hpp"

namespace kernelc::study {

bool has_replay_command(const Job& job) {
  constexpr std::size_t most_for_a_line = 10'000;
  const auto is_long = [](const VaryingInput& input) {
    return std::cmp_greater(element_count(input.shape()), most_for_a_line) && input.info->has_rows();
  };
  const auto has_long = [](const RaggedColumn& input) {
    return std::cmp_greater(element_count(input.column.shape), most_for_a_line);
  };
  if (std::ranges::any_of(job.ensemble.varying, is_long) ||
      std::ranges::any_of(job.ensemble.ragged, has_long))
    return false;
  return !job.study.model && std::ranges::all_of(job.ensemble.shared, [](const SharedInput& input) {
    return !input.option.empty() || input.values.size() <= most_for_a_line;
  });
}

std::string replay_command(const Job& job, Device device, std::int64_t row) {
  std::string command = "kernelc run " + for_shell(job.study.model_file.string());
  const auto add = [&](std::string_view option, std::string_view value) {
    command += ' ' + std::string(option) + ' ' + for_shell(value);
  };
  if (!job.study.load.name.empty()) add("--name", job.study.load.name);
  add("--first", std::to_string(job.request.first + row));
  if (job.request.seed != 0) add("--seed", std::to_string(job.request.seed));
  if (job.study.sampling != Sampling::random) add("--sampling", name_of(job.study.sampling));

  std::vector<std::string> previous;
  for (const SharedInput& input : job.ensemble.shared) {
    if (is_input_of_fit(input.info->name)) continue;
    // A few numbers outlast their file, which may have been a pipe.
    constexpr std::size_t most_spelled = 16;
    if (input.info->name == times_input) {
      add("--times", input.option.empty() ? literal_of(input.values) : input.option[1]);
    } else if (input.option.empty() || (input.values.size() > 0 && input.values.size() <= most_spelled)) {
      add("--set", input.info->name + '=' + literal_of(input.values));
    } else if (std::exchange(previous, input.option) != input.option) {
      add(input.option[0], input.option[1]);
    }
  }
  // These beat whatever a file above has for each sample.
  for (const VaryingInput& input : job.ensemble.varying) {
    Array value = input.swept() != nullptr
                      ? sweep_points(input.swept()->sweep, input.info->type, input.swept()->point_of(row), 1)
                      : input.rows(row, 1);
    value.reshape(input.swept() != nullptr ? Shape{} : input.shape());
    if (input.info->kind != InputInfo::Kind::length && !is_input_of_fit(input.info->name))
      add("--set", input.info->name + '=' + literal_of(value));
  }
  for (const RaggedColumn& input : job.ensemble.ragged) {
    if (input.info != nullptr) add("--set", input.info->name + '=' + literal_of(input.entries(row, 1)));
  }

  if (job.model.description().precision == Precision::f32) add("--precision", "f32");
  add("--device", name_of(device));
  add("--isa", info(job.model.isa()).name);
  return command;
}

}  // namespace kernelc::study
