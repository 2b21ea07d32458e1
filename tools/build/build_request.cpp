#include "tools/build/build_request.hpp"

#include <fmt/format.h>

#include <set>

#include "study/options/values.hpp"
#include "study/running/variant.hpp"
#include "study/text/characters.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {
namespace {

/// In order and each once, so that the module's bytes do not depend on how they were listed.
void add_architectures(std::vector<int>& architectures, std::string_view list) {
  for (const std::string_view name : study::split(list, ','))
    architectures.push_back(parse_architecture("--cuda", name));
  std::ranges::sort(architectures);
  architectures.erase(std::ranges::unique(architectures).begin(), architectures.end());
}

std::string parse_module_name(const std::string& name) {
  const auto is_allowed = [](unsigned char c) { return c >= 0x80 || c == '_' || std::isalnum(c) != 0; };
  if (!name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_allowed)) return name;
  throw study::UsageError(fmt::format(
      "--module-name: expected a letter, then letters, digits or `_`, but got {}", study::cite(name)));
}

}  // namespace

BuildRequest read_build_request(const Call& call) {
  using Text = const std::string&;
  BuildRequest request;
  // A run's options may be pasted in. Their values need no code, so they are passed over.
  study::InputOptions inputs;
  std::set<Sampling> samplings;
  bool finds_sensitivity = false;
  std::vector<std::string> wrt;
  const auto add_samplings = [&](Text list) {
    for (const std::string_view name : study::split(list, ',')) {
      study::Study sampled;
      apply_option({"sampling", std::string(name)}, sampled);
      samplings.insert(sampled.sampling);
    }
  };
  const OwnOptions own = {
      {"sampling", add_samplings},
      {"sensitivity", [&](Text text) { finds_sensitivity = study::parse_flag("--sensitivity", text); }},
      {"wrt", [&](Text list) { std::ranges::copy(study::parse_names("--wrt", list), back_inserter(wrt)); }},
      {"out", [&](Text folder) { request.folder = folder; }},
      {"cuda", [&](Text list) { add_architectures(request.architectures, list); }},
      {"module-name", [&](Text name) { request.module_name = parse_module_name(name); }},
      {"depfile", [&](Text file) { request.depfile = file; }},
      {"as-source", [&](Text file) { request.source = file; }},
      {"times", [&](Text) { inputs.times.emplace(); }},
      {"sweep",
       [&](Text text) {
         inputs.sweeps.push_back({.name = study::tidy_name(text.substr(0, text.find('=')))});
       }},
  };
  study::Study run =
      read_options(call, {"name", "precision", "keep", "fit", "match", "shared", "sd", "starts"}, own);
  if (request.folder.empty()) throw study::UsageError("-o needs a folder");
  run.inputs = std::move(inputs);
  request.options = run.load.for_compiler();
  request.variants = {variant_for(run)};
  // The same elements and `let`s serve runs without times too.
  run.inputs.times.reset();
  request.variants.push_back(variant_for(run));
  // And runs with no fit.
  for (Variant variant : std::vector(request.variants)) {
    variant.fit.reset();
    request.variants.push_back(variant);
  }
  request.variants.emplace_back();
  for (Variant variant : std::vector(request.variants)) {
    for (const Sampling sampling : all_samplings) {
      const bool is_named = samplings.contains(sampling);
      variant.sampling = sampling;
      variant.is_for_sensitivity = false;
      if (is_named) request.variants.push_back(variant);
      variant.is_for_sensitivity = true;
      if (finds_sensitivity && !variant.fit && (is_named || sampling == Sampling::sobol))
        request.variants.push_back(variant);
    }
  }
  for (Variant variant : wrt.empty() ? std::vector<Variant>() : request.variants) {
    variant.gradient = {wrt};
    if (!variant.fit && !variant.is_for_sensitivity) request.variants.push_back(variant);
  }
  return request;
}

}  // namespace kernelc::tools
