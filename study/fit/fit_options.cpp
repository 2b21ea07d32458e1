#include "study/fit/fit_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/options/values.hpp"
#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

FitOptions::Fitted parse_fitted(std::string_view text) {
  if (text.find('=') == std::string_view::npos) return {tidy_name(text)};
  const auto [name, range] = parse_named("--fit", text, "NAME or NAME=LO:HI");
  const std::vector<std::string_view> ends = split(range, ':');
  const auto bound = [&](std::size_t side, double none) {
    const std::optional<long double> number = ends.size() != 2           ? std::nullopt
                                              : trim(ends[side]).empty() ? none
                                                                         : parse_number(trim(ends[side]));
    if (number && !std::isnan(*number)) return static_cast<double>(*number);
    throw UsageError(
        fmt::format("--fit: expected bounds, as in `{0}=0:10` or `{0}=0:`, but got {1}\n"
                    "  hint: a start is given as any input is, as in `--set {0}=1`",
                    name, cite(text)));
  };
  FitOptions::Fitted fitted{name, bound(0, -HUGE_VAL), bound(1, HUGE_VAL), true};
  if (fitted.lower < fitted.upper) return fitted;
  throw UsageError(fmt::format("--fit {}: the lower bound must be below the upper", text));
}

}  // namespace

void FitOptions::add_fitted(std::string_view list) {
  for (const std::string& text : parse_names("--fit", list)) {
    Fitted next = parse_fitted(text);
    if (std::ranges::count(fitted, next.name, &Fitted::name) > 0)
      throw UsageError(fmt::format("--fit: {} is named twice", cite(next.name)));
    fitted.push_back(std::move(next));
  }
}

void FitOptions::add_match(std::string_view text) {
  for (const std::string& pair : parse_names("--match", text)) {
    auto [output, data] = parse_named("--match", pair, "OUTPUT=DATA");
    FitPlan::Match match{std::move(output), std::move(data)};
    if (std::ranges::count(matches, match) > 0)
      throw UsageError(fmt::format("--match: {} is given twice", cite(pair)));
    matches.push_back(std::move(match));
  }
}

std::optional<FitPlan> FitOptions::plan() const {
  if (fitted.empty() && matches.empty() && shared.empty() && deviations.empty() && !starts)
    return std::nullopt;
  if (fitted.empty()) throw UsageError("a fit needs something to change, as in `--fit ka,cl`");
  if (matches.empty()) throw UsageError("a fit needs an output and its data, as in `--match conc=seen`");
  if (deviations.size() > 1 && deviations.size() != matches.size()) {
    throw UsageError(fmt::format("--sd: expected one name, or one for each of the {} matches, but got {}",
                                 matches.size(), deviations.size()));
  }
  FitPlan plan{.shared = shared, .matches = matches, .has_several_starts = starts > 1};
  for (const Fitted& each : fitted) plan.fitted.push_back(each.name);
  for (std::size_t i = 0; i < matches.size() && !deviations.empty(); ++i)
    plan.matches[i].deviation = deviations[i % deviations.size()];
  return plan;
}

}  // namespace kernelc::study
