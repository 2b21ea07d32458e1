// Runs a module that was built and linked with this program, so it needs no .dsl file and no LLVM.

#include <cmath>
#include <iostream>

#include "kepler.h"

int main() {
  try {
    const kernelc::Results results = kepler_model().run({.inputs = {{"t1", 1.0}}});
    const double x = results.get<double>("r")[0];
    std::cout << "after 1 radian of a circle, x = " << x << '\n';
    return std::abs(x - std::cos(1.0)) < 1e-9 ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
