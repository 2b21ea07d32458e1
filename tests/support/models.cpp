#include "tests/support/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "compiler/compilation.hpp"
#include "compiler/ir/interpreter.hpp"
#include "runtime/binding.hpp"
#include "runtime/fitting.hpp"

namespace kernelc::testing {
namespace {

std::string text_at(const RunResult& run, std::string_view name, std::size_t element) {
  const std::complex<double> value = complex_at(run, name, element);
  return is_complex(run[name].type()) ? fmt::format("{}{:+}i", value.real(), value.imag())
                                      : fmt::format("{}", value.real());
}

}  // namespace

Request& Request::array(const std::string& name, const Shape& shape, const std::vector<double>& values) {
  Array stored(DType::f64, shape);
  std::ranges::copy(values, stored.elements<double>().begin());
  return give(name, std::move(stored));
}

Request& Request::complex_array(const std::string& name, const Shape& shape,
                                const std::vector<std::complex<double>>& values) {
  Array stored(DType::c128, shape);
  std::ranges::copy(values, stored.elements<std::complex<double>>().begin());
  return give(name, std::move(stored));
}

Request& Request::give(const std::string& name, Array values) {
  inputs.push_back({name, arrays_.emplace_back(std::move(values)), "the test"});
  return *this;
}

Model compile(const std::string& source, const CompileOptions& options) {
  return Model::compile(
      source,
      {.name = options.name, .precision = options.precision, .isa = options.isa, .variant = options.variant});
}

SampleProgram lower(const std::string& source, const CompileOptions& options) {
  return Compilation("model.dsl", source, options).lower();
}

RunResult interpret(const SampleProgram& program, const RunRequest& request, Isa isa) {
  Binding binding(program.description, request);
  const ir::MathsFamily family = info(isa).has_fma ? ir::MathsFamily::with_fma : ir::MathsFamily::without_fma;
  const Fitting fitting(program.description, binding, request, [&](int task) {
    ir::interpret_task(program.function, program.description, binding.launch(), family, task);
  });
  ir::interpret(program.function, program.description, binding.launch(), family);
  return {.results = binding.results.take_kept(), .samples = binding.launch().samples};
}

std::vector<Isa> isas_here() {
  std::vector<Isa> isas;
  std::ranges::copy_if(all_isas, std::back_inserter(isas), runs_here);
  return isas;
}

double at(const RunResult& run, std::string_view name, std::size_t element) {
  if (element >= run[name].size()) throw std::out_of_range(std::string(name));
  return run[name].visit_real([&](auto values) { return static_cast<double>(values[element]); });
}

std::complex<double> complex_at(const RunResult& run, std::string_view name, std::size_t element) {
  if (!is_complex(run[name].type())) return at(run, name, element);
  if (element >= run[name].size()) throw std::out_of_range(std::string(name));
  if (run[name].type() == DType::c64) return run[name].elements<std::complex<float>>()[element];
  return run[name].elements<std::complex<double>>()[element];
}

std::string status_of(const RunResult& run, std::size_t sample) {
  return std::string(status_names.at(static_cast<std::size_t>(at(run, "status", sample))));
}

std::string difference(const RunResult& a, std::int64_t row_a, const RunResult& b, std::int64_t row_b,
                       std::int64_t count) {
  if (count == 0) return "";
  for (const auto& [name, values] : a.results) {
    const std::size_t width = values.size() / a.samples;
    const std::size_t bytes = size_of(values.type());
    for (std::size_t i = 0; i < width * count; ++i) {
      const std::size_t in_a = row_a * width + i;
      const std::size_t in_b = row_b * width + i;
      if (std::memcmp(&values.bytes()[in_a * bytes], &b[name].bytes()[in_b * bytes], bytes) == 0) continue;
      return fmt::format("{} of sample {}: {} against {}", name, in_a / width, text_at(a, name, in_a),
                         text_at(b, name, in_b));
    }
  }
  return "";
}

}  // namespace kernelc::testing
