#pragma once

#include <string>

#include "runtime/model.hpp"

namespace kernelc {

/// The same sample on the CPU, with results of its own. Throws `Error` if an array is on the GPU, or there is
/// not one sample.
[[nodiscard]] RunRequest request_for_replay(const Description& description, const RunRequest& request);

/// What a sample that ended as `given` does when it is run again, if that is not the same; else empty.
[[nodiscard]] std::string describe_mismatch(Status given, Status replayed);

/// What the inputs and the results tell of a sample's end, with no source.
[[nodiscard]] std::string explain_from_results(const Model& model, const RunRequest& request, Status status);

}  // namespace kernelc
