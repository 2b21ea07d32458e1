#include "tests/gradient/model_generator.hpp"

#include <fmt/format.h>

#include <random>
#include <vector>

namespace kernelc::testing {
namespace {

class ModelGenerator {
 public:
  explicit ModelGenerator(std::uint64_t seed) : seed_(seed), random_(seed) {}

  RandomModel run() {
    RandomModel model{"param a; param b; param c\nstate x = a; state y = b * c / 2; state z = 0\n",
                      "t1 = 3; rtol = 1e-10; atol = 1e-12"};
    std::string x = "-a * x + " + bounded(2);
    std::string y = "-y + " + bounded(2);
    std::string score = "x + y * z";
    switch (seed_ % 8) {
      case 0:
        model.body +=
            fmt::format("var level = b\nwhen z > level / 2 {{ x += {}; level += c }}\n", bounded(1));
        score += " + level";
        break;
      case 1: y += fmt::format(" + (if z < c then {} else {})", bounded(1), bounded(1)); break;
      case 2:
        y = fmt::format("1e4 * b * ({} - y)", bounded(1));
        model.keys += "; method = rodas4";
        break;
      case 3:
        model.body += "noise w\n";
        x += fmt::format(" + b / 4 * {} * w", pick({"x", "1", "cos(y)"}));
        model.keys = "t1 = 3; dt = 0.002";
        break;
      case 4:
        model.body += fmt::format("at [b / 2, 1 + c] {{ y += {} }}\nwhen z > 2 * a {{ stop }}\n", bounded(1));
        break;
      case 5: y += " + sin(delayed(x, c / 2))"; break;
      case 6:
        model.body += fmt::format("state u = 0\n0 = u + u^3 - {}\n", bounded(1));
        y += " + u";
        break;
      default:
        model.body +=
            "state row[40] = a\nrow' = [c * (if i > 0 then row[i - 1] else x) - row[i] for i in 0..40]\n";
        y += " + tanh(row[3])";
        model.keys += pick({"", "; method = rodas4", "; method = dop853"});
    }
    model.body += fmt::format("x' = {}\ny' = {}\nz' = 1 + {} / 2\n", x, y, bounded(1));
    model.body += fmt::format("output course = {} at [0, 0.3, b / 2 + 0.4]\n", bounded(1));
    model.body += fmt::format("output top = peak({} + t * (1.5 - t))\n", pick({"x", "y", "x * y"}));
    model.body += fmt::format("output score = {} + sum(course * [1, -2, 3]) + top\n", score);
    return model;
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  /// Between -1 and 1.
  std::string bounded(int depth) {
    const auto part = [&] { return depth > 1 ? bounded(depth - 1) : pick({"x", "y", "z", "t"}); };
    const std::string first = part();
    const std::string factor = pick({"a", "b", "c", "2"});
    const std::string sign = pick({"+", "-", "*"});
    const std::string inner = fmt::format("{} * {} {} {}", factor, first, sign, part());
    return fmt::format(
        fmt::runtime(pick({"sin({})", "tanh({})", "exp(-({})^2)", "(1 / (1 + ({})^2))", "erf({})"})), inner);
  }

  std::uint64_t seed_;
  std::mt19937_64 random_;
};

}  // namespace

RandomModel generate_model(std::uint64_t seed) { return ModelGenerator(seed).run(); }

}  // namespace kernelc::testing
