#include "module/stored_model.hpp"

#include <fmt/format.h>

#include "module/archive.hpp"
#include "support/error.hpp"

namespace kernelc {

// NOLINTBEGIN(readability-identifier-naming): the names inside these macros are the library's.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FitPlan::Match, output, data, deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FitPlan, fitted, shared, matches, has_several_starts)
// NOLINTEND(readability-identifier-naming)

namespace {

using archive::binary;
using archive::bytes_of;
using nlohmann::json;

BuiltModule decode_program(const json& content) {
  BuiltModule module;
  for (const json& host : content.at("hosts")) {
    // A later release may add instruction sets within this format.
    if (const std::optional<Isa> isa = parse_isa(host.at("isa").get<std::string>())) {
      const auto if_any = [&](const char* key) { return host.contains(key) ? bytes_of(host[key]) : ""; };
      module.hosts.push_back(
          {*isa, bytes_of(host.at("shared_object")), if_any("within_sample"), if_any("for_amd")});
    }
  }
  for (const json& gpu : content.at("gpus")) {
    module.gpus.push_back({gpu.at("architecture"),
                           gpu.at("nvrtc_version"),
                           {.cubin = bytes_of(gpu.at("cubin")),
                            .ptx = bytes_of(gpu.at("ptx")),
                            .loop_cubin = [cubin = bytes_of(gpu.at("loop_cubin"))] { return cubin; },
                            .carried_bytes = gpu.at("carried_bytes"),
                            .scratch_bytes = gpu.at("scratch_bytes"),
                            .array_bytes = gpu.value("array_bytes", std::int64_t{0})}});
  }
  return module;
}

BuiltModule decode_programs(const json& content) {
  BuiltModule module = decode_program(content);
  if (content.contains("stiff"))
    module.stiff = std::make_shared<BuiltModule>(decode_programs(content["stiff"]));
  if (content.contains("longer_history"))
    module.longer_history = std::make_shared<BuiltModule>(decode_programs(content["longer_history"]));
  return module;
}

Variant decode_variant(const json& content) {
  Variant variant{.saves_at_times = content.at("saves_at_times"),
                  .element_inputs = content.at("element_inputs")};
  if (content.contains("kept")) variant.kept = content["kept"].get<std::vector<std::string>>();
  variant.sampling = parse_sampling(content.value("sampling", "random")).value_or(Sampling::random);
  variant.is_for_sensitivity = content.value("is_for_sensitivity", false);
  if (content.contains("fit")) variant.fit = content["fit"].get<FitPlan>();
  if (content.contains("wrt")) variant.gradient = {content["wrt"].get<std::vector<std::string>>()};
  return variant;
}

SavedSource decode_source(const json& content) {
  SavedSource source{.name = bytes_of(content.at("name")),
                     .precision = content.at("precision") == "f32" ? Precision::f32 : Precision::f64};
  for (const json& file : content.at("files"))
    source.files.push_back({bytes_of(file.at("path")), bytes_of(file.at("text")), file.at("imports")});
  return source;
}

json encode_program(const BuiltModule& module) {
  json content = {{"hosts", json::array()}, {"gpus", json::array()}};
  for (const BuiltModule::Host& host : module.hosts) {
    content["hosts"].push_back({{"isa", info(host.isa).name}, {"shared_object", binary(host.shared_object)}});
    if (!host.within_sample.empty()) content["hosts"].back()["within_sample"] = binary(host.within_sample);
    if (!host.for_amd.empty()) content["hosts"].back()["for_amd"] = binary(host.for_amd);
  }
  for (const BuiltModule::Gpu& gpu : module.gpus) {
    content["gpus"].push_back({{"architecture", gpu.architecture},
                               {"nvrtc_version", gpu.nvrtc_version},
                               {"cubin", binary(gpu.code.cubin)},
                               {"loop_cubin", binary(gpu.code.loop_cubin())},
                               {"carried_bytes", gpu.code.carried_bytes},
                               {"array_bytes", gpu.code.array_bytes},
                               {"scratch_bytes", gpu.code.scratch_bytes},
                               {"ptx", binary(gpu.code.ptx)}});
  }
  return content;
}

json encode_programs(const BuiltModule& module) {
  json content = encode_program(module);
  if (module.stiff) content["stiff"] = encode_programs(*module.stiff);
  if (module.longer_history) content["longer_history"] = encode_programs(*module.longer_history);
  return content;
}

}  // namespace

std::string encode(const BuiltModule& module) {
  json content = encode_programs(module);
  for (const auto& [variant, code] : module.variants) {
    // A release that knows nothing of sampling, fits or gradients must not take such code for the plain
    // model's.
    const bool is_sampled = variant.sampling != Sampling::random || variant.is_for_sensitivity;
    const char* list = is_sampled || variant.fit ? "further_variants" : "variants";
    json& entry = content[variant.gradient ? "gradients" : list].emplace_back(encode_programs(*code));
    if (variant.gradient) entry["wrt"] = variant.gradient->wrt;
    if (is_sampled) {
      entry["sampling"] = name_of(variant.sampling);
      entry["is_for_sensitivity"] = variant.is_for_sensitivity;
    }
    if (variant.fit) entry["fit"] = *variant.fit;
    if (variant.kept) entry["kept"] = *variant.kept;
    entry["saves_at_times"] = variant.saves_at_times;
    entry["element_inputs"] = variant.element_inputs;
  }
  return archive::seal(content);
}

std::string encode(const SavedSource& source) {
  json content = {{"name", binary(source.name)}, {"precision", name_of(source.precision)}};
  for (const SavedSource::File& file : source.files) {
    content["files"].push_back(
        {{"path", binary(file.path)}, {"text", binary(file.text)}, {"imports", file.imports}});
  }
  return archive::seal(content);
}

StoredModel decode_model(std::string_view bytes, std::string_view subject) {
  try {
    const json content = archive::open(bytes, subject);
    if (content.contains("files")) return decode_source(content);
    BuiltModule module = decode_programs(content);
    for (const char* key : {"variants", "further_variants", "gradients"}) {
      if (!content.contains(key)) continue;
      for (const json& entry : content[key]) {
        // A later release may add ways of sampling within this format.
        if (!parse_sampling(entry.value("sampling", "random"))) continue;
        module.variants[decode_variant(entry)] = std::make_shared<BuiltModule>(decode_programs(entry));
      }
    }
    return module;
  } catch (const json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", subject, error.what()));
  }
}

int stored_format() { return archive::format; }

}  // namespace kernelc
