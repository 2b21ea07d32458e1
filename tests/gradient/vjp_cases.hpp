#pragma once

#include "tests/support/models.hpp"

/// Gradients with closed forms, for any device.
namespace kernelc::testing {

using Reals = std::vector<double>;

/// `cotangents` holds them as its inputs.
[[nodiscard]] RunResult vjp(const Model& model, RunRequest request, const RunRequest& cotangents,
                            const std::vector<std::string>& wrt);
/// With a cotangent of 1 for each element of one result.
[[nodiscard]] RunResult gradient_of(const std::string& result, const Model& model, const RunRequest& request,
                                    const std::vector<std::string>& wrt);
/// A model's gradient by a few numbers is in forward mode. One by this param too is in reverse mode.
inline constexpr const char* ballast = "param ballast[4] = [0, 0, 0, 0]\n";
/// Each element is allowed that share of the largest.
void check_close(const RunResult& run, const std::string& name, const Reals& expected, double within = 1e-13);
[[nodiscard]] Reals evenly(double first, double last, std::size_t count);

// `where` has the device, the mode and the like.

/// A loop that takes many segments, over a table that is read in scattered places.
void check_long_recurrence(const RunRequest& where);
/// Doses, a peak and saved values, at each sample's own times, with some samples stiff.
void check_dosed_decay(const RunRequest& where);

}  // namespace kernelc::testing
