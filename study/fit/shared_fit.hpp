#pragma once

#include "study/running/job.hpp"

namespace kernelc::study {

/// Finds the values of the names that all the samples share, and adds them to the job's inputs.
/// Each trial of those fits every sample's own names anew, a batch at a time, and keeps only a sum.
void fit_shared_names(Job& job);

}  // namespace kernelc::study
