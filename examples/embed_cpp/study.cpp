// Sweeps the eccentricity of an orbit, as `kernelc run kepler.dsl --sweep ... --times ...` would.

#include <cmath>
#include <fstream>
#include <iostream>
#include <kernelc/commands.hpp>

int main(int argc, char** argv) try {
  const std::vector<double> times = {0, M_PI, 2 * M_PI};
  const kernelc::Outcome outcome = kernelc::run_study({
      .file = argc > 1 ? argv[1] : "kepler.dsl",
      .settings = {{"sweep", "e=0:0.9:10"}, {"times", kernelc::Input("times", times)}, {"keep", "r"}},
  });
  std::cout << outcome.text_report();
  std::ofstream("orbits.svg") << outcome.plot();

  // After one period, each orbit is back where it began.
  const kernelc::Results results = outcome.results();
  const std::span r = results.get<double>("r");
  for (std::size_t start = 0; start < r.size(); start += 3 * times.size()) {
    if (!(std::abs(r[start + 6] - r[start]) < 1e-6)) return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
