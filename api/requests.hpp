#pragma once

#include "api/boundary.hpp"

namespace kernelc::c_api {

/// Throws `Error` for whatever can be seen to be wrong without the model. Null is the default request.
[[nodiscard]] RunRequest read_request(const kernelc_request* request);
[[nodiscard]] NamedView read_input(const kernelc_input& input);
[[nodiscard]] NamedView read_result(const kernelc_result& result);
/// Nothing if the model serves as it is.
[[nodiscard]] std::optional<Model> model_for_sampling(const Model& model, const kernelc_request* request);

}  // namespace kernelc::c_api
