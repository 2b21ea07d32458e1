#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernelc {

/// What a least-squares fit changes and what it compares. Bounds and limits are inputs, and need no code.
struct FitPlan {
  struct Match {
    std::string output;
    std::string data;
    std::string deviation;  ///< empty if nothing divides the differences
    auto operator<=>(const Match&) const = default;
  };

  /// Params and initial values, or elements of them such as `k[2]`.
  std::vector<std::string> fitted;
  /// Those of them that have one value for all the samples.
  std::vector<std::string> shared;
  std::vector<Match> matches;
  bool has_several_starts = false;

  auto operator<=>(const FitPlan&) const = default;
};

/// The inputs and results that a fit adds to its model's.
namespace fit_names {

inline std::string lower(const std::string& input) { return input + ".lower"; }
inline std::string upper(const std::string& input) { return input + ".upper"; }
inline constexpr const char* starts = "fit.starts";
inline constexpr const char* tolerance = "fit.tolerance";
inline constexpr const char* max_iterations = "fit.max_iterations";

inline std::string standard_error(const std::string& result) { return result + ".se"; }
inline constexpr const char* cost = "fit.cost";
inline constexpr const char* iterations = "fit.iterations";
inline constexpr const char* converged = "fit.converged";

// Only where names are shared.
inline constexpr const char* common = "fit.common";            ///< an input: the values that they take
inline constexpr const char* first_start = "fit.first_start";  ///< an input: or else the start that they take
inline constexpr const char* range = "fit.range";              ///< a result: that, and their two bounds
inline constexpr const char* share = "fit.share";  ///< a result: its digests with and without bounds
inline constexpr const char* total = "fit.total";  ///< an input: the second, over all the samples

}  // namespace fit_names

inline constexpr double default_fit_tolerance = 1e-9;
inline constexpr std::int64_t default_fit_iterations = 1000;

/// A digest is an array that sums up residuals r and their Jacobian J, however many rows these have.
/// It begins with a triangle: J = Q sqrt(D) U, where U has ones on its diagonal. Row j holds D[j] in place of
/// that one, and ends with element j of the z for which Q^T r = sqrt(D) z.
struct DigestLayout {
  std::int64_t unknowns = 0;

  [[nodiscard]] std::int64_t entry(std::int64_t row, std::int64_t column) const {
    return row * (unknowns + 1) + column;
  }
  /// The squared length of a column of J, before any other unknowns were projected out of it.
  [[nodiscard]] std::int64_t square(std::int64_t column) const { return entry(unknowns, column); }
  [[nodiscard]] std::int64_t cost() const { return square(unknowns); }
  [[nodiscard]] std::int64_t observations() const { return cost() + 1; }
  /// How many unknowns were projected out.
  [[nodiscard]] std::int64_t projected() const { return cost() + 2; }
  /// The squared length of the data, weighted as r is.
  [[nodiscard]] std::int64_t data() const { return cost() + 3; }
  /// Over the unknowns that were projected out, the sum of the squares of each times its column.
  [[nodiscard]] std::int64_t terms() const { return cost() + 4; }
  /// The solver's relative tolerance, summed over the observations.
  [[nodiscard]] std::int64_t tolerances() const { return cost() + 5; }
  /// Above 0 if a function such as `exp` was so far out that its derivative may have underflowed.
  [[nodiscard]] std::int64_t saturated() const { return cost() + 6; }
  /// How many of the fits behind it have not converged.
  [[nodiscard]] std::int64_t unconverged() const { return cost() + 7; }
  /// Of the search for the shared names.
  [[nodiscard]] std::int64_t iterations() const { return cost() + 8; }
  [[nodiscard]] std::int64_t size() const { return cost() + 9; }
};

}  // namespace kernelc
