#include "runtime/replay/replay.hpp"

#include "runtime/replay/from_results.hpp"

namespace kernelc {

std::string explain(const Model& model, const RunRequest& request, Status status) {
  return explain_from_results(model, request, status);
}

void trace(const Model& /*model*/, const RunRequest& /*request*/,
           const std::function<void(std::string_view)>& /*write*/) {
  throw Error("a sample cannot be traced yet");
}

}  // namespace kernelc
