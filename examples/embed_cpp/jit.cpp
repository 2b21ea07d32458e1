// Usage: jit kepler.dsl
// Compiles the model at start-up, and follows orbits of many shapes for one period.

#include <cmath>
#include <iostream>
#include <kernelc/kernelc.hpp>

namespace {

using Vectors = std::vector<std::array<double, 3>>;

double follow_orbits(const char* file) {
  Vectors r;
  Vectors v;
  for (int i = 0; i < 1000; ++i) {
    const double eccentricity = 0.0009 * i;
    r.push_back({1 - eccentricity, 0, 0});
    v.push_back({0, std::sqrt((1 + eccentricity) / (1 - eccentricity)), 0});
  }
  const Vectors start = r;

  const kernelc::Model model = kernelc::load(file);
  const kernelc::Results half = model.run({.inputs = {{"r", r}, {"v", v}, {"t1", M_PI}}});
  std::cout << "the last orbit reaches x = " << half.get<double>("r")[3 * 999] << '\n';

  // Each run takes the orbits a tenth of a period on, in place.
  kernelc::PreparedRun advance = model.prepare({
      .inputs = {{"r", r}, {"v", v}, {"t1", 0.2 * M_PI}},
      .outputs = {{"r", r}, {"v", v}},
  });
  for (int tenth = 0; tenth < 10; ++tenth) {
    if (advance.run().failed() > 0) throw std::runtime_error("an orbit failed");
  }

  double miss = 0;
  for (std::size_t i = 0; i < r.size(); ++i)
    miss = std::max(miss, std::hypot(r[i][0] - start[i][0], r[i][1]));
  return miss;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const double miss = follow_orbits(argc > 1 ? argv[1] : "kepler.dsl");
    std::cout << "every orbit closes to within " << miss << '\n';
    return miss < 1e-6 ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
