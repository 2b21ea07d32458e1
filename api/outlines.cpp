// What can be known of a run before there are values for it.

#include <set>

#include "api/report.hpp"
#include "api/requests.hpp"
#include "compiler/compilation.hpp"
#include "compiler/sample_program.hpp"
#include "runtime/binding.hpp"

namespace kernelc::c_api {
namespace {

/// Leaves out the defaults of the inputs that are `given`.
bool reads_sample_index(const ir::Function& function, const ir::Region& region,
                        const std::set<std::int64_t>& given) {
  return std::ranges::any_of(region.nodes, [&](ir::Value value) {
    const ir::Node& node = function[value];
    if (!is_control(node.op)) return node.op == ir::Op::sample_index;
    const bool is_replaced = node.op == ir::Op::branch && function[node[0]].op == ir::Op::given &&
                             given.contains(function[node[0]].immediate);
    const ir::Control& control = function.control(value);
    return reads_sample_index(function, control.body, given) ||
           (!is_replaced && reads_sample_index(function, control.otherwise, given));
  });
}

bool may_draw(const Model& model, const RunRequest& request) {
  if (model.is_built()) return true;
  const auto source = std::get<SavedSource>(decode_model(model.save(), "the model"));
  LoadOptions options = model.options();
  options.name = source.name;
  options.precision = source.precision;
  const SampleProgram program = Compilation(source.files, options.for_compiler()).lower();
  std::set<std::int64_t> given;
  for (const Input& input : request.inputs) {
    if (const InputInfo* info = program.description.find_input(input.name))
      given.insert(info - program.description.inputs.data());
  }
  return reads_sample_index(program.function, program.function.body, given);
}

Model for_request(const kernelc_model* model, const kernelc_request* request) {
  return model_for_sampling(non_null(model, "the model")->model, request).value_or(model->model);
}

std::vector<std::string> read_names(const char* const* names, std::size_t count, const char* what) {
  std::vector<std::string> read;
  for (const char* name : listed(names, count, what)) read.emplace_back(non_null(name, "a name"));
  return read;
}

}  // namespace
}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

kernelc_error* kernelc_outline(const kernelc_model* model, const kernelc_request* request,
                               kernelc_report** report) {
  return guarded([&] {
    *non_null(report, "the place for the report") = nullptr;
    const RunRequest read = read_request(request);
    if (has_arrays_on_device(read)) throw Error("an outline takes arrays on the host");
    const Model variant = for_request(model, request);
    Binding binding(variant.description(), read);
    std::vector<Output> results = read.outputs;
    for (const NamedArray& kept : binding.results.take_kept()) results.push_back({kept.name, kept.values});
    for (Output& result : results) result.values.data = nullptr;
    *report = new OwningReport(std::move(results), {.samples = binding.rows.samples()});
  });
}

kernelc_error* kernelc_compile_vjp(const kernelc_model* model, const kernelc_request* request,
                                   const char* const* results, std::size_t result_count) {
  return guarded([&] {
    std::ignore = for_request(model, request)
                      .for_gradient(read_request(request), read_names(results, result_count, "`results`"));
  });
}

kernelc_error* kernelc_may_draw(const kernelc_model* model, const kernelc_request* request, bool* draws) {
  return guarded([&] {
    *non_null(draws, "the place for the answer") =
        may_draw(for_request(model, request), read_request(request));
  });
}
