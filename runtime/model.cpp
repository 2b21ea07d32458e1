#include "runtime/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/device_loader.hpp"
#include "runtime/replay/replay_loader.hpp"
#include "runtime/rerun_loader.hpp"
#include "support/error.hpp"

namespace kernelc {

const Array& RunResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(results, name, &NamedArray::name);
  if (found == results.end()) throw Error(fmt::format("there is no result `{}`", name));
  return found->values;
}

Model::Model(const HostCode& host, Isa isa, DeviceCompiler device_compiler, RerunCompiler rerun_compiler,
             const std::vector<std::string>& unasked_results)
    : host_(std::make_shared<HostLoader>(host, isa, unasked_results)),
      device_(std::make_shared<DeviceLoader>(std::move(device_compiler))),
      reruns_(std::make_shared<RerunLoader>(std::move(rerun_compiler), isa)),
      replay_(std::make_shared<ReplayLoader>()),
      isa_(isa) {}

const Description& Model::description() const { return host_->description(); }

}  // namespace kernelc
