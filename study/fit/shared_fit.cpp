#include "study/fit/shared_fit.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/fit/host_search.hpp"
#include "study/fit/fit_inputs.hpp"

namespace kernelc::study {
namespace {

using Numbers = std::vector<double>;

Array as_array(const Numbers& numbers) {
  Array array(DType::f64, {std::ssize(numbers)});
  std::ranges::copy(numbers, array.elements<double>().begin());
  return array;
}

/// Rotates each row of the sample's triangle into the total's, as `fit::Triangle` does within a sample.
void add_share(Digest digest, std::span<const double> share, Numbers& total) {
  for (std::int64_t first = 0; first < digest.unknowns; ++first) {
    Numbers row(share.begin() + digest.entry(first, 0), share.begin() + digest.entry(first + 1, 0));
    double weight = std::exchange(row[first], 1);
    for (std::int64_t pivot = first; pivot < digest.unknowns; ++pivot) {
      double& diagonal = total[digest.entry(pivot, pivot)];
      const double after = diagonal + weight * row[pivot] * row[pivot];
      if (after < std::numeric_limits<double>::min()) continue;
      const double cosine = std::exchange(diagonal, after) / after;
      const double sine = weight * row[pivot] / after;
      weight *= cosine;
      for (std::int64_t column = pivot + 1; column <= digest.unknowns; ++column) {
        double& entry = total[digest.entry(pivot, column)];
        entry = cosine * entry + sine * std::exchange(row[column], row[column] - row[pivot] * entry);
      }
    }
  }
  for (std::int64_t i = digest.square(0); i < digest.size(); ++i) total[i] += share[i];
}

class SharedFit {
 public:
  explicit SharedFit(const Job& job)
      : job_(job),
        digest_{job.model.description().find_input(fit_names::common)->shape[0]},
        point_(DType::f64, {digest_.unknowns}),
        runner_(job.model, job.ensemble, request_for({{fit_names::common, point_}}, fit_names::share)) {}

  struct Found {
    Numbers point;
    Numbers total;
  };

  /// Nothing if that start has been tried, as where the shared names have nothing to draw from.
  std::optional<Found> from_start(std::int64_t number) {
    const fit::HostSearch search = search_from(number);
    if (!starts_.insert(search.start).second) return std::nullopt;
    std::map<Numbers, Numbers> totals;
    const fit::HostSearch::End end =
        search.run([&](const Numbers& point) { return totals[point] = total_at(point); });
    Found found{end.point, totals.contains(end.point) ? totals[end.point] : total_at(end.point)};
    found.total[digest_.unconverged()] += end.has_converged ? 0 : 1;
    found.total[digest_.iterations()] = static_cast<double>(end.iterations);
    return found;
  }

  /// As `fit::BestFit` judges within a sample.
  [[nodiscard]] bool beats(const Numbers& rival, const Numbers& best) const {
    if (rival[digest_.observations()] != best[digest_.observations()])
      return rival[digest_.observations()] > best[digest_.observations()];
    const double cost = best[digest_.cost()];
    const double margin = 1e-9 * cost + 4 * std::sqrt(cost * best[digest_.noise()]) + best[digest_.noise()];
    const bool is_promoted = rival[digest_.unconverged()] == 0 && best[digest_.unconverged()] > 0;
    return rival[digest_.cost()] < cost + (is_promoted ? margin : -margin);
  }

 private:
  [[nodiscard]] RunRequest request_for(std::vector<Input> inputs, const char* result) const {
    RunRequest request = job_.request;
    request.inputs = std::move(inputs);
    request.keep = {result};
    return request;
  }

  /// The start and the bounds are those of the first sample.
  [[nodiscard]] fit::HostSearch search_from(std::int64_t number) const {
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
          run[fit_names::range].elements<double>().subspan(i * digest_.unknowns, digest_.unknowns);
      return Numbers(values.begin(), values.end());
    };
    fit::HostSearch search{row(0), row(1), row(2)};
    search.precision = job_.model.description().precision;
    for (const SharedInput& input : job_.ensemble.shared) {
      const auto first_of = [](auto values) { return static_cast<double>(values[0]); };
      if (input.info->name == fit_names::tolerance) search.tolerance = input.values.visit_real(first_of);
      if (input.info->name == fit_names::max_iterations)
        search.max_iterations = input.values.elements<std::int64_t>()[0];
    }
    return search;
  }

  Numbers total_at(const Numbers& point) {
    std::ranges::copy(point, point_.elements<double>().begin());
    const std::span<const Column> columns = runner_.columns();
    const std::size_t column = std::ranges::find(columns, fit_names::share, &Column::name) - columns.begin();
    Numbers total(digest_.size());
    const std::int64_t samples = job_.ensemble.samples;
    for (std::int64_t first = 0; first < samples; first += runner_.most_rows()) {
      const Batch batch = runner_.run(first, std::min(runner_.most_rows(), samples - first));
      require_starts_within_bounds(job_, batch, columns);
      for (std::int64_t row = 0; row < batch.rows; ++row) {
        const auto share =
            batch.arrays[column]->elements<double>().subspan(row * digest_.size(), digest_.size());
        if (share[digest_.observations()] > 0) add_share(digest_, share, total);
      }
      if (const Interruption interruption = job_.listener.interruption()) interruption();
    }
    return total;
  }

  const Job& job_;
  Digest digest_;
  Array point_;  ///< the runner reads it for each batch
  BatchRunner runner_;
  std::set<Numbers> starts_;
};

}  // namespace

void fit_shared_names(Job& job) {
  if (job.study.fit.shared.empty() || job.ensemble.samples == 0) return;
  SharedFit fit(job);
  SharedFit::Found best = fit.from_start(0).value();
  for (std::int64_t start = 1; start < job.study.fit.starts; ++start) {
    if (std::optional<SharedFit::Found> rival = fit.from_start(start);
        rival && fit.beats(rival->total, best.total))
      best = std::move(*rival);
  }
  const Description& model = job.model.description();
  job.ensemble.shared.push_back({model.find_input(fit_names::common), as_array(best.point), "--shared"});
  job.ensemble.shared.push_back({model.find_input(fit_names::total), as_array(best.total), "--shared"});
}

}  // namespace kernelc::study
