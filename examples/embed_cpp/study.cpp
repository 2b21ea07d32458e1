// Sweeps the speed at the start of an orbit, as `kernelc run kepler.dsl --sweep ... --times ...` would.

#include <cmath>
#include <fstream>
#include <iostream>
#include <kernelc/commands.hpp>

int main(int argc, char** argv) try {
  const std::vector<double> times = {0, M_PI, 2 * M_PI};
  const kernelc::Outcome outcome = kernelc::run_study({
      .file = argc > 1 ? argv[1] : "kepler.dsl",
      .settings = {{"sweep", "v[1]=0.6:1.2:7"}, {"times", kernelc::Input("times", times)}},
  });
  std::cout << outcome.text_report();
  std::ofstream("orbits.svg") << outcome.plot();

  // At every time, an orbit has the angular momentum that it began with.
  const kernelc::Results results = outcome.results();
  const std::span speed = results.get<double>("initial.v[1]");
  const std::span r = results.get<double>("r");
  const std::span v = results.get<double>("v");
  for (std::size_t i = 0; i < r.size(); i += 3) {
    if (!(std::abs(r[i] * v[i + 1] - r[i + 1] * v[i] - speed[i / 3 / times.size()]) < 1e-8)) return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
