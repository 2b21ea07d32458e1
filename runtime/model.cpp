#include "runtime/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/device_loader.hpp"
#include "runtime/loaded_module.hpp"
#include "runtime/replay/replay_loader.hpp"
#include "runtime/stiff_loader.hpp"
#include "support/error.hpp"

namespace kernelc {

const Array& RunResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(results, name, &NamedArray::name);
  if (found == results.end()) throw Error(fmt::format("there is no result `{}`", name));
  return found->values;
}

Model::Model(std::string_view shared_object, Isa isa, DeviceCompiler device_compiler,
             StiffCompiler stiff_compiler, const std::vector<std::string>& unasked_results)
    : module_(std::make_shared<LoadedModule>(shared_object, unasked_results)),
      device_(std::make_shared<DeviceLoader>(std::move(device_compiler))),
      stiff_(std::make_shared<StiffLoader>(std::move(stiff_compiler))),
      replay_(std::make_shared<ReplayLoader>()),
      isa_(isa) {}

const Description& Model::description() const { return module_->description(); }

}  // namespace kernelc
