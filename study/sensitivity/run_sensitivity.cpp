#include "study/sensitivity/run_sensitivity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "runtime/replay/replay.hpp"
#include "study/running/job.hpp"
#include "study/sensitivity/estimator.hpp"
#include "study/statistics/summary.hpp"

namespace kernelc::study {
namespace {

void require_one_setting(const Job& job) {
  if (!job.ensemble.varying.empty()) {
    const VaryingInput& input = job.ensemble.varying.front();
    throw Error(
        fmt::format("{}: `{}` has a value for each sample, but Sobol's indices need an input to be "
                    "either drawn or the same for all",
                    input.origin, input.info->name));
  }
}

/// The drawn inputs that the run does not replace.
std::vector<std::string> factors_of(const Job& job) {
  const Description& model = job.model.description();
  std::vector<std::string> factors;
  bool has_drawn_input = false;
  for (const InputInfo& input : model.inputs) {
    if (!input.name.starts_with(pick_freeze::factor_prefix)) continue;
    const std::string name = input.name.substr(pick_freeze::factor_prefix.size());
    has_drawn_input |= name != pick_freeze::other_draws;
    if (std::ranges::count(job.ensemble.shared, model.find_input(name), &SharedInput::info) == 0)
      factors.push_back(name);
  }
  if (!factors.empty() && factors.front() != pick_freeze::other_draws) return factors;
  if (has_drawn_input)
    throw Error(
        fmt::format("every drawn input of `{}` is given a value, so none is left to vary", model.name));
  throw Error(
      fmt::format("`{}` has no drawn input, so there is nothing to vary\n"
                  "  hint: give each uncertain input a distribution, as in `param k = uniform(1, 2)`",
                  model.name));
}

void lay_out(Job& job, std::span<const std::string> factors, std::int64_t n) {
  const Description& model = job.model.description();
  std::vector<SharedInput>& shared = job.ensemble.shared;
  const auto give = [&](const std::string& name, std::int64_t number) {
    const InputInfo* input = model.find_input(name);
    if (input == nullptr) return;
    std::erase_if(shared, [&](const SharedInput& given) { return given.info == input; });
    shared.push_back({input, Array(DType::i64, {})});
    shared.back().values.elements<std::int64_t>()[0] = number;
  };
  const std::int64_t group = 2 * std::ssize(factors) + 2;
  give(pick_freeze::group_input, group);
  give(strata_input, (n + pick_freeze::replicates - 1) / pick_freeze::replicates);
  for (std::int64_t i = 0; i < std::ssize(factors); ++i)
    give(std::string(pick_freeze::factor_prefix) + factors[i], i + 1);
  job.ensemble.samples = n * group;
}

bool is_usual_subject(const Column& column, const Description& model) {
  constexpr auto of_solver = std::to_array<std::string_view>({"t", "t.end", "accepted", "rejected"});
  const ResultInfo* result = model.find_result(column.name);
  return result != nullptr && result->kind == ResultInfo::Kind::always && column.type != DType::u8 &&
         !is_complex(column.type) && std::ranges::count(model.sizes, column.name) == 0 &&
         (model.is_kernel || std::ranges::count(of_solver, column.name) == 0);
}

/// One result, with an estimator for each of its elements.
struct Watched {
  std::size_t position;
  std::vector<SobolEstimator> elements;

  void take(const Batch& batch) {
    batch.arrays[position]->visit_real([&](auto values) {
      for (std::size_t element = 0; element < elements.size(); ++element) {
        for (std::int64_t row = 0; row < batch.rows; ++row)
          elements[element].take(batch.first + row,
                                 static_cast<double>(values[row * elements.size() + element]));
      }
    });
  }
};

std::vector<Watched> watch(const Job& job, std::span<const Column> columns, std::size_t factors) {
  const std::optional<std::vector<std::string>>& named = job.study.keep;
  for (const std::string& name : named.value_or(std::vector<std::string>())) {
    const auto column = std::ranges::find(columns, name, &Column::name);
    if (column == columns.end() || column->type == DType::u8)
      throw Error(fmt::format("--of: `{}` is no number that a sample works out", name));
    if (is_complex(column->type)) {
      throw Error(
          fmt::format("--of: `{0}` is complex; make an output of `abs({0})`, `re({0})` or `im({0})`", name));
    }
  }
  std::vector<Watched> watched;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (named ? std::ranges::count(*named, columns[i].name) > 0
              : is_usual_subject(columns[i], job.model.description()))
      watched.push_back(
          {i, {static_cast<std::size_t>(element_count(columns[i].shape)), SobolEstimator(factors)}});
  }
  if (watched.empty())
    throw Error("there is no real result to find Sobol's indices of; name one with `--of`");
  return watched;
}

// Leaving such samples out would change the inputs' distributions, and tie them to each other.
void require_no_failure(const Job& job, const BatchRunner& runner, const Batch& batch) {
  const std::span<const std::byte> statuses = batch.bytes(status_column(runner.columns()));
  const auto failed =
      std::ranges::find_if(statuses, [](std::byte code) { return is_failure(static_cast<Status>(code)); });
  if (failed == statuses.end()) return;
  RunRequest request = job.request;
  request.device = runner.last_run().device;
  const OneSample alone(job.ensemble, request, batch.first + (failed - statuses.begin()));
  throw Error(
      fmt::format("Sobol's indices need every sample, but one failed as `{}`: {}\n"
                  "  hint: narrow the distributions to where the model works",
                  status_names.at(static_cast<std::size_t>(*failed)),
                  explain(job.model, alone.request, static_cast<Status>(*failed))));
}

/// Adds to `gaps` why some elements have no indices.
OutputIndices conclude(const Watched& watched, const Column& column, std::size_t factors,
                       std::vector<std::string>& gaps) {
  const double epsilon = column.type == DType::f32   ? std::numeric_limits<float>::epsilon()
                         : column.type == DType::f64 ? std::numeric_limits<double>::epsilon()
                                                     : 0;
  const std::size_t size = watched.elements.size();
  OutputIndices output{column, {factors, std::vector<SobolIndices>(size)}};
  std::size_t not_finite = 0;
  std::size_t constant = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const SobolEstimator& element = watched.elements[i];
    if (!element.is_finite() || !element.varies(epsilon)) {
      ++(element.is_finite() ? constant : not_finite);
      continue;
    }
    for (std::size_t factor = 0; factor < factors; ++factor)
      output.by_input[factor][i] = element.indices(factor);
  }
  for (const auto& [count, cause] : {std::pair(not_finite, "is NaN or infinite in some samples"),
                                     std::pair(constant, "is the same in every sample")}) {
    if (count == 0) continue;
    gaps.push_back(fmt::format("`{}` {}{}, so it has no indices{}", column.name, cause,
                               count < size ? fmt::format(" at {} of its {} elements", count, size) : "",
                               count < size ? " there" : ""));
  }
  return output;
}

bool has_any_index(const OutputIndices& output) {
  return std::ranges::any_of(output.by_input.front(),
                             [](const SobolIndices& element) { return !std::isnan(element.total.value); });
}

}  // namespace

Sensitivity run_sensitivity(Study study, std::int64_t n, const Listener& listener) {
  study.is_for_sensitivity = true;
  Job job(std::move(study), listener);
  require_one_setting(job);
  Sensitivity found{.model = job.model.description().name,
                    .n = n,
                    .seed = job.study.seed,
                    .sampling = job.study.sampling,
                    .inputs = factors_of(job)};
  lay_out(job, found.inputs, n);
  found.samples = job.ensemble.samples;

  BatchRunner runner(job.model, job.ensemble, job.request);
  std::vector<Watched> watched = watch(job, runner.columns(), found.inputs.size());
  for (std::int64_t first = 0; first < found.samples; first += runner.most_rows()) {
    const Batch batch = runner.run(first, std::min(runner.most_rows(), found.samples - first));
    require_no_failure(job, runner, batch);
    for (Watched& result : watched) result.take(batch);
    if (listener.progress) listener.progress(first + batch.rows, found.samples);
  }

  std::vector<std::string> gaps;
  for (const Watched& result : watched)
    found.outputs.push_back(conclude(result, runner.columns()[result.position], found.inputs.size(), gaps));
  if (std::ranges::none_of(found.outputs, has_any_index))
    throw Error(gaps.empty() ? "these results have no elements" : fmt::to_string(fmt::join(gaps, "; ")));
  for (const std::string& gap : gaps) listener.warn(gap);
  return found;
}

}  // namespace kernelc::study
