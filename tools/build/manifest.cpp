#include "tools/build/manifest.hpp"

#include <toml++/toml.h>

#include <sstream>

#include "compiler/compilation.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "runtime/view.hpp"

namespace kernelc::tools {
namespace {

toml::table variable(const auto& info, const Description& description) {
  toml::array shape;
  for (const std::int64_t extent : info.shape) {
    if (extent < 0) {
      shape.push_back(description.sizes.at(size_named_by(extent)));
    } else {
      shape.push_back(extent);
    }
  }
  return toml::table{
      {"name", info.name}, {"type", name_of(as_element(info.type))}, {"shape", std::move(shape)}};
}

toml::array inputs_of(const Description& description) {
  toml::array inputs;
  for (const InputInfo& info : description.inputs) {
    if (!info.is_for_users()) continue;
    const bool is_array = info.kind == InputInfo::Kind::array;
    toml::table input = variable(info, description);
    input.insert("array", is_array);
    input.insert("required", info.required || is_array);
    if (!info.alias.empty()) input.insert("alias", info.alias);
    inputs.push_back(std::move(input));
  }
  return inputs;
}

toml::array results_of(const Description& description) {
  toml::array results;
  for (const ResultInfo& info : description.results) {
    if (info.is_for_users()) results.push_back(variable(info, description));
  }
  return results;
}

}  // namespace

std::string render_manifest(const BuiltModule& module, const Description& description) {
  toml::table versions{{"format", stored_format()},
                       {"kernelc", release()},
                       {"build", build_id()},
                       {"llvm", host_toolchain_version()}};
  toml::array isas;
  for (const BuiltModule::Host& host : module.hosts) isas.push_back(info(host.isa).name);
  toml::array gpus;
  for (const BuiltModule::Gpu& gpu : module.gpus) {
    gpus.push_back("sm_" + std::to_string(gpu.architecture));
    versions.insert("nvrtc_sm_" + std::to_string(gpu.architecture), cuda_version_name(gpu.nvrtc_version));
  }
  std::ostringstream text;
  text << toml::table{{"name", description.name},
                      {"kind", description.is_kernel ? "kernel" : "model"},
                      {"precision", name_of(description.precision)},
                      {"inputs", inputs_of(description)},
                      {"results", results_of(description)},
                      {"targets", toml::table{{"cpu", std::move(isas)}, {"cuda", std::move(gpus)}}},
                      {"versions", std::move(versions)}}
       << '\n';
  return std::move(text).str();
}

}  // namespace kernelc::tools
