#include "tests/support/examples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "support/error.hpp"

namespace kernelc::testing {
namespace {

namespace fs = std::filesystem;

/// Values from `low` to `high`, in an array of `shape`, or for each sample if there is no shape.
struct Recipe {
  double low;
  double high;
  Shape shape;
  /// The first column goes up by such values, as the knots of a table must.
  bool has_knots = false;
};

const std::map<std::string, Recipe, std::less<>>& recipes() {
  static const std::map<std::string, Recipe, std::less<>> by_input = {
      {"angle", {-3, 3}},
      {"axis", {-1, 1}},
      {"box", {-1, 1, {9, 2, 12}}},
      {"centres", {-6, 6, {19, 3}}},
      {"direction", {-20, 20}},
      {"energy", {0.1, 30}},
      {"first", {1, 1500, {47, 3}, true}},
      {"frequency", {2e9, 8e9}},
      {"moving", {-6, 6, {7, 3}}},
      {"moving_radii", {0.8, 1.2, {7}}},
      {"point", {-5, 5}},
      {"position", {-6, 6}},
      {"radii", {0.8, 1.2, {19}}},
      {"radius", {0.8, 1.2}},
      {"second", {1, 1500, {38, 3}, true}},
  };
  return by_input;
}

/// End times for models that draw nothing. Their own would take a stand-in GPU thousands of rounds, or let
/// chaos magnify the rounding.
const std::map<std::string, Recipe, std::less<>>& short_spans() {
  static const std::map<std::string, Recipe, std::less<>> by_example = {
      {"amplifier", {1e-3, 4e-3}}, {"duffing", {20, 60}}, {"lyapunov", {1, 3}}, {"mackey_glass", {20, 100}}};
  return by_example;
}

/// For inputs whose values must fit together. All samples share them.
struct Listed {
  std::string example;
  std::string input;
  std::vector<double> values;
  std::int64_t columns = 1;
};

std::vector<Listed> listed_inputs() {
  return {
      {"materials",
       "factors",
       {8,  30, 3, 4, 8,  500, 5,  0.3, 8,  4e3, 8,  0.1, 8,  3e4, 8,  0.01,
        14, 30, 4, 1, 14, 2e3, 13, 3,   14, 8e3, 14, 0.3, 14, 3e4, 14, 0.02},
       4},
      {"materials", "Z", {14, 8}},
      {"materials", "atoms", {1, 2}},
      {"materials", "weight", {28, 16}},
      {"materials", "density", {2.2}},
      {"population", "TIME", {0, 0, 2, 5, 20}},
      {"population", "EVID", {1, 0, 1, 0, 0}},
      {"population", "AMT", {100, 0, 50, 0, 0}},
      {"population", "CMT", {1, 2, 2, 2, 2}},
      {"population", "RATE", {0, 0, 25, 0, 0}},
      {"population", "II", {12, 0, 0, 0, 0}},
      {"population", "ADDL", {1, 0, 0, 0, 0}},
      {"population", "SS", {1, 0, 0, 0, 0}},
  };
}

Array make(const Listed& listed) {
  Shape shape;
  if (listed.values.size() > 1) shape.push_back(std::ssize(listed.values) / listed.columns);
  if (listed.columns > 1) shape.push_back(listed.columns);
  Array made(DType::f64, shape);
  std::ranges::copy(listed.values, made.elements<double>().begin());
  return made;
}

Array make(const Recipe& recipe, const InputInfo& info, std::int64_t samples, std::uint64_t seed) {
  Shape shape = recipe.shape;
  if (shape.empty()) {
    shape = info.shape;
    shape.insert(shape.begin(), samples);
  }
  Array made(DType::f64, shape);
  const std::span values = made.elements<double>();
  std::mt19937_64 bits(seed);
  for (double& value : values)
    value = std::lerp(recipe.low, recipe.high, static_cast<double>(bits()) * 0x1p-64);
  if (recipe.has_knots) {
    for (std::size_t i = shape[1]; i < values.size(); i += shape[1]) values[i] += values[i - shape[1]];
  }
  return made;
}

std::span<const double> reals_of(const Array& array) {
  return {reinterpret_cast<const double*>(array.bytes().data()), array.size() * parts_of(array.type())};
}

double mean_finite_size(std::span<const double> values) {
  double total = 0;
  for (const double value : values) total += std::isfinite(value) ? std::abs(value) : 0;
  return total / static_cast<double>(values.size());
}

double require_close(const std::string& name, std::span<const double> found,
                     std::span<const double> expected) {
  // The resonator is the most sensitive: near its dip, equivalent formulas differ by 4e-13.
  constexpr double tolerance = 1e-11;
  // A value that is small by cancellation has the error of a typical one.
  const double typical = mean_finite_size(expected);
  double largest_share = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
    const double share = std::abs(found[i] - expected[i]) / (tolerance * (std::abs(expected[i]) + typical));
    if (!(share <= 1))
      throw Error(fmt::format("real {} of `{}` is {}, not {}", i, name, found[i], expected[i]));
    largest_share = std::max(largest_share, share);
  }
  return largest_share;
}

}  // namespace

std::vector<Example> examples_in(const fs::path& folder) {
  std::vector<Example> examples;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.extension() != ".dsl") continue;
    std::ifstream text(file);
    for (std::string line; std::getline(text, line);) {
      std::string keyword;
      std::string name;
      std::istringstream(line) >> keyword >> name;
      if (keyword == "model" || keyword == "kernel") examples.push_back({file, name});
    }
  }
  return examples;
}

ExampleRequest::ExampleRequest(const Description& description, std::int64_t count) {
  samples = count;
  if (const auto ends = short_spans().find(description.name); ends != short_spans().end()) {
    inputs.push_back({"solve.t1",
                      arrays_.emplace_back(make(ends->second, *description.find_input("solve.t1"), count, 0)),
                      "the made-up inputs"});
  }
  for (const Listed& listed : listed_inputs()) {
    if (listed.example == description.name)
      inputs.push_back({description.find_input(listed.input)->name, arrays_.emplace_back(make(listed)),
                        "the made-up inputs"});
  }
  if (!description.is_kernel) return;
  for (const InputInfo& info : description.inputs) {
    const auto recipe = recipes().find(info.name);
    if (recipe == recipes().end()) continue;
    inputs.push_back({info.name, arrays_.emplace_back(make(recipe->second, info, count, inputs.size())),
                      "the made-up inputs"});
  }
}

double require_same_but_for_rounding(const RunResult& found, const RunResult& expected) {
  double largest_share = 0;
  for (const auto& [name, values] : expected.results) {
    if (found[name].shape() != values.shape() || found[name].type() != values.type())
      throw Error(fmt::format("`{}` has another shape or type", name));
    if (part_type(values.type()) == DType::f64) {
      largest_share = std::max(largest_share, require_close(name, reals_of(found[name]), reals_of(values)));
      continue;
    }
    const auto difference = std::ranges::mismatch(values.bytes(), found[name].bytes()).in1;
    if (difference != values.bytes().end()) {
      throw Error(fmt::format(
          "`{}` of sample {} differs", name,
          (difference - values.bytes().begin()) / (std::ssize(values.bytes()) / expected.samples)));
    }
  }
  return largest_share;
}

}  // namespace kernelc::testing
