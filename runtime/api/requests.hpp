#pragma once

#include "runtime/api/boundary.hpp"

namespace kernelc::c_api {

/// Throws `Error` for whatever can be seen to be wrong without the model. Null is the default request.
[[nodiscard]] RunRequest read_request(const kernelc_request* request);

}  // namespace kernelc::c_api
