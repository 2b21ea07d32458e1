#pragma once

#include "study/inputs/ensemble.hpp"

namespace kernelc::study {

/// Settles what the shapes of the params with rows mean. Those whose lengths are given, and the labels of
/// their entries, move from the table to the ensemble, whose `repeat` must be set. Any other is left with a
/// row for each sample, or is shared.
void take_entries(Table& given, const Description& model, Ensemble& ensemble);

}  // namespace kernelc::study
