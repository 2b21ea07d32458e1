#include <fmt/format.h>

#include "api/boundary.hpp"
#include "cache/cache.hpp"
#include "compiler/compilation.hpp"

namespace kernelc::c_api {
namespace {

std::optional<Precision> precision_of(std::int32_t type) {
  if (type == 0) return std::nullopt;
  if (type != KERNELC_F64 && type != KERNELC_F32)
    throw Error("the precision must be KERNELC_F64 or KERNELC_F32");
  return type == KERNELC_F32 ? Precision::f32 : Precision::f64;
}

std::optional<Isa> isa_named(const char* name) {
  if (name == nullptr || *name == '\0') return isa_from_environment();
  if (const std::optional<Isa> isa = parse_isa(name)) return isa;
  throw Error(fmt::format("there is no instruction set `{}`; choose avx512, avx2, sse2 or neon", name));
}

LoadOptions load_options(const kernelc_options& given) {
  require_unused(given.reserved);
  LoadOptions options{.name = given.name != nullptr ? given.name : "",
                      .precision = precision_of(given.precision),
                      .isa = isa_named(given.isa)};
  options.cache_folder = cache_folder_named(given.cache_folder);
  if (Progress progress = as_progress(given.progress, given.context))
    options.interruption = [progress = std::move(progress)] { progress(0, 0); };
  return options;
}

kernelc_error* make_model(const kernelc_options* options, kernelc_model** model, const auto& make) {
  return guarded([&] {
    *non_null(model, "the place for the model") = nullptr;
    *model = new kernelc_model(make(load_options(options != nullptr ? *options : kernelc_options{})));
  });
}

kernelc_variable variable_for(const auto& info, const Description& model) {
  kernelc_variable variable{.name = info.name.c_str(), .alias = ""};
  set_layout(variable, as_element(info.type), info.shape);
  if (const InputInfo* length = model.input_of_size(InputInfo::Kind::length, info.shape))
    variable.length = length->name.c_str();
  return variable;
}

}  // namespace

std::optional<std::filesystem::path> cache_folder_named(const char* folder) {
  if (folder == nullptr) return cache::default_folder();
  // Device code may be stored after the process has moved to another folder.
  return *folder != '\0' ? std::optional(std::filesystem::absolute(folder)) : std::nullopt;
}

}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

kernelc_model::kernelc_model(Model made) : model(std::move(made)) {
  const Description& own = model.description();
  for (const InputInfo& info : own.inputs) {
    if (!info.is_for_users()) continue;
    kernelc_variable& input = inputs.emplace_back(variable_for(info, own));
    input.alias = info.alias.c_str();
    input.is_array = info.kind == InputInfo::Kind::array;
    input.is_required = info.required || input.is_array;
  }
  for (const ResultInfo& info : own.results) {
    if (info.is_for_users()) results.push_back(variable_for(info, own));
  }
  description = {.name = own.name.c_str(),
                 .precision = own.precision == Precision::f32 ? KERNELC_F32 : KERNELC_F64,
                 .isa = as_c_string(info(model.isa()).name),
                 .warnings = model.warnings().c_str(),
                 .cache = as_c_string(name_of(model.cache_use())),
                 .compile_seconds = model.compile_seconds(),
                 .inputs = inputs.data(),
                 .input_count = inputs.size(),
                 .results = results.data(),
                 .result_count = results.size()};
}

const char* kernelc_version() { return release().data(); }
const char* kernelc_build_id() { return build_id().data(); }

kernelc_error* kernelc_load(const char* path, const kernelc_options* options, kernelc_model** model) {
  return make_model(options, model, [&](const LoadOptions& chosen) {
    return Model::load(non_null(path, "the path"), chosen);
  });
}

kernelc_error* kernelc_compile(const char* source, const kernelc_options* options, kernelc_model** model) {
  return make_model(options, model, [&](const LoadOptions& chosen) {
    return Model::compile(non_null(source, "the source"), chosen);
  });
}

kernelc_error* kernelc_restore(const void* bytes, std::size_t size, const kernelc_options* options,
                               kernelc_model** model) {
  return make_model(options, model, [&](const LoadOptions& chosen) {
    return Model::restore({static_cast<const char*>(non_null(bytes, "the address of the bytes")), size},
                          chosen);
  });
}

kernelc_error* kernelc_save(const kernelc_model* model, const void** bytes, std::size_t* size) {
  return guarded([&] {
    std::call_once(non_null(model, "the model")->saving, [&] { model->saved = model->model.save(); });
    *non_null(bytes, "the place for the bytes") = model->saved.data();
    *non_null(size, "the place for the size") = model->saved.size();
  });
}

void kernelc_model_free(kernelc_model* model) { delete model; }

const kernelc_description* kernelc_describe(const kernelc_model* model) {
  return model != nullptr ? &model->description : nullptr;
}
