#include "study/fit/shared_fit.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "compiler/fit/host_search.hpp"
#include "study/fit/bad_start.hpp"

namespace kernelc::study {
namespace {

using Numbers = std::vector<double>;

Array as_array(const Numbers& numbers) {
  Array array(DType::f64, {std::ssize(numbers)});
  std::ranges::copy(numbers, array.elements<double>().begin());
  return array;
}

/// Rotates each row of the sample's triangle into the total's, as `fit::Triangle` does within a sample.
void add_share(DigestLayout layout, std::span<const double> share, Numbers& total) {
  for (std::int64_t first = 0; first < layout.unknowns; ++first) {
    Numbers row(share.begin() + layout.entry(first, 0), share.begin() + layout.entry(first + 1, 0));
    double weight = std::exchange(row[first], 1);
    for (std::int64_t pivot = first; pivot < layout.unknowns; ++pivot) {
      double& diagonal = total[layout.entry(pivot, pivot)];
      const double after = diagonal + weight * row[pivot] * row[pivot];
      if (after < std::numeric_limits<double>::min()) continue;
      const double cosine = std::exchange(diagonal, after) / after;
      const double sine = weight * row[pivot] / after;
      weight *= cosine;
      for (std::int64_t column = pivot + 1; column <= layout.unknowns; ++column) {
        double& entry = total[layout.entry(pivot, column)];
        entry = cosine * entry + sine * std::exchange(row[column], row[column] - row[pivot] * entry);
      }
    }
  }
  for (std::int64_t i = layout.square(0); i < layout.size(); ++i) total[i] += share[i];
}

class SharedFit {
 public:
  explicit SharedFit(const Job& job)
      : job_(job),
        layout_{job.model.description().find_input(fit_names::common)->shape[0]},
        point_(DType::f64, {layout_.unknowns}),
        runner_(job.model, job.ensemble, request_for({{fit_names::common, point_}}, fit_names::share)) {}

  struct Found {
    Numbers point;
    Numbers total;  ///< the digest without bounds
  };

  Found find() {
    std::map<Numbers, Totals> tried;
    const auto at = [&](const Numbers& point) -> const Totals& {
      if (!tried.contains(point)) tried[point] = totals_at(point);
      return tried[point];
    };
    const fit::HostSearch::End end =
        plan_search().run(job_.model.description(), [&](const Numbers& point) { return at(point)[0]; });
    Found found{end.point, at(end.point)[1]};
    found.total[layout_.unconverged()] += end.has_converged ? 0 : 1;
    found.total[layout_.iterations()] = static_cast<double>(end.iterations);
    return found;
  }

 private:
  /// With the samples' own bounds, as the search needs them, and without, as the standard errors do.
  using Totals = std::array<Numbers, 2>;

  [[nodiscard]] RunRequest request_for(std::vector<Input> inputs, const char* result) const {
    RunRequest request = job_.request;
    request.inputs = std::move(inputs);
    request.keep = {result};
    return request;
  }

  /// A start and its two bounds, which are those of the first sample.
  [[nodiscard]] std::array<Numbers, 3> range_of(std::int64_t number) const {
    const std::int64_t none = 0;
    const OneSample first(job_.ensemble,
                          request_for({{fit_names::first_start, View(&number, Element::i64, {})},
                                       {fit_names::max_iterations, View(&none, Element::i64, {})}},
                                      fit_names::range),
                          0);
    RunRequest request = first.request;
    request.keep = {fit_names::range};
    request.progress = {};
    const RunResult run = job_.model.run(request);
    const auto row = [&](std::int64_t i) {
      const auto values =
          run[fit_names::range].elements<double>().subspan(i * layout_.unknowns, layout_.unknowns);
      return Numbers(values.begin(), values.end());
    };
    return {row(0), row(1), row(2)};
  }

  [[nodiscard]] fit::HostSearch plan_search() const {
    const auto [start, lower, upper] = range_of(0);
    fit::HostSearch search{{start}, lower, upper};
    for (std::int64_t number = 1; number < job_.study.fit.starts; ++number) {
      // Names that have nothing to draw from keep their start.
      if (Numbers other = range_of(number)[0]; other != start) search.starts.push_back(std::move(other));
    }
    for (const SharedInput& input : job_.ensemble.shared) {
      const auto first_of = [](auto values) { return static_cast<double>(values[0]); };
      if (input.info->name == fit_names::tolerance) search.tolerance = input.values.visit_real(first_of);
      if (input.info->name == fit_names::max_iterations)
        search.max_iterations = input.values.elements<std::int64_t>()[0];
    }
    return search;
  }

  Totals totals_at(const Numbers& point) {
    std::ranges::copy(point, point_.elements<double>().begin());
    const std::span<const Column> columns = runner_.columns();
    const std::size_t column = std::ranges::find(columns, fit_names::share, &Column::name) - columns.begin();
    Totals totals{Numbers(layout_.size()), Numbers(layout_.size())};
    const std::int64_t samples = job_.ensemble.samples;
    for (std::int64_t first = 0; first < samples; first += runner_.most_rows()) {
      const Batch batch = runner_.run(first, std::min(runner_.most_rows(), samples - first));
      require_starts_within_bounds(job_, batch, columns);
      for (std::int64_t row = 0; row < batch.rows; ++row) {
        for (std::int64_t kind = 0; kind < 2; ++kind) {
          const auto share = batch.arrays[column]->elements<double>().subspan(
              (2 * row + kind) * layout_.size(), layout_.size());
          if (share[layout_.observations()] > 0) add_share(layout_, share, totals.at(kind));
        }
      }
      if (const Interruption interruption = job_.listener.interruption()) interruption();
    }
    return totals;
  }

  const Job& job_;
  DigestLayout layout_;
  Array point_;  ///< the runner reads it for each batch
  BatchRunner runner_;
};

}  // namespace

void fit_shared_names(Job& job) {
  if (job.study.fit.shared.empty() || job.ensemble.samples == 0) return;
  const SharedFit::Found best = SharedFit(job).find();
  const Description& model = job.model.description();
  job.ensemble.shared.push_back({model.find_input(fit_names::common), as_array(best.point), "--shared"});
  job.ensemble.shared.push_back({model.find_input(fit_names::total), as_array(best.total), "--shared"});
}

}  // namespace kernelc::study
