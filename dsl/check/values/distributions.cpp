#include "dsl/check/values/distributions.hpp"

#include <algorithm>
#include <array>

namespace kernelc::dsl {

std::span<const Distribution> distributions() {
  static constexpr auto all = std::to_array<Distribution>({
      {"uniform", 2, ""},
      {"normal", 2, ""},
      {"lognormal", 2, "`lognormal(mean, sigma)` needs finite arguments, and a `sigma` of 0 or more"},
      {"loguniform", 2, "`loguniform(lo, hi)` needs finite ends with 0 < lo <= hi"},
      {"truncated_normal", 4,
       "`truncated_normal(mean, sd, lo, hi)` needs a finite `mean`, a finite `sd` above 0, and lo <= hi"},
      {"exponential", 1, "`exponential(scale)` needs a finite `scale` of 0 or more"},
      {"gamma", 2, "`gamma(shape, scale)` needs finite arguments of 0 or more"},
      {"beta", 2, "`beta(a, b)` needs finite arguments above 0"},
      {"poisson", 1, "`poisson(lam)` needs a `lam` from 0 to 9e18"},
      {"binomial", 2, "`binomial(n, p)` needs a whole `n` from 0 to 9e18, and a `p` from 0 to 1"},
      {"multivariate_normal", 2,
       "`multivariate_normal(mean, cov)` needs finite arguments, and a `cov` that is symmetric and positive "
       "semidefinite"},
  });
  return all;
}

const Distribution* find_distribution(std::string_view name) {
  const auto found = std::ranges::find(distributions(), name, &Distribution::name);
  return found != distributions().end() ? &*found : nullptr;
}

}  // namespace kernelc::dsl
