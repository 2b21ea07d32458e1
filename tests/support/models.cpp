#include "tests/support/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "compiler/compilation.hpp"
#include "compiler/ir/interpreter.hpp"
#include "runtime/binding.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

Request& Request::array(const std::string& name, const Shape& shape, const std::vector<double>& values) {
  Array& stored = arrays_.emplace_back(DType::f64, shape);
  std::ranges::copy(values, stored.elements<double>().begin());
  inputs.push_back({name, &stored, "the test"});
  return *this;
}

Model compile(const std::string& source, const CompileOptions& options) {
  const ScratchFolder folder;
  return Model::compile(folder.write("model.dsl", source), options, std::nullopt);
}

SampleProgram lower(const std::string& source, const CompileOptions& options) {
  const ScratchFolder folder;
  return Compilation(folder.write("model.dsl", source), options).lower();
}

RunResult interpret(const SampleProgram& program, const RunRequest& request, Isa isa) {
  Binding binding(program.description, request);
  ir::interpret(program.function, program.description, binding.launch(),
                info(isa).has_fma ? ir::MathsFamily::with_fma : ir::MathsFamily::without_fma);
  return {.results = binding.take_results(), .samples = binding.launch().samples};
}

std::vector<Isa> isas_here() {
  std::vector<Isa> isas;
  std::ranges::copy_if(all_isas, std::back_inserter(isas), runs_here);
  return isas;
}

double at(const RunResult& run, std::string_view name, std::size_t element) {
  if (element >= run[name].size()) throw std::out_of_range(std::string(name));
  return run[name].visit([&](auto values) { return static_cast<double>(values[element]); });
}

std::string status_of(const RunResult& run, std::size_t sample) {
  return std::string(status_names.at(static_cast<std::size_t>(at(run, "status", sample))));
}

std::string difference(const RunResult& a, std::int64_t row_a, const RunResult& b, std::int64_t row_b,
                       std::int64_t count) {
  for (const auto& [name, values] : a.results) {
    const std::size_t width = values.size() / a.samples;
    const std::size_t bytes = size_of(values.type());
    for (std::size_t i = 0; i < width * count; ++i) {
      const std::size_t in_a = row_a * width + i;
      const std::size_t in_b = row_b * width + i;
      if (std::memcmp(&values.bytes()[in_a * bytes], &b[name].bytes()[in_b * bytes], bytes) == 0) continue;
      return fmt::format("{} of sample {}: {} against {}", name, in_a / width, at(a, name, in_a),
                         at(b, name, in_b));
    }
  }
  return "";
}

}  // namespace kernelc::testing
