#include "tests/compiler/program_generator.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <vector>

namespace kernelc::testing {
namespace {

using Int = std::int64_t;

struct Invalid {};

/// One of each size that the compiler treats differently.
constexpr std::array<Int, 3> array_sizes = {4, 12, 40};

struct Machine {
  std::array<double, 3> reals{};
  std::map<std::string, Int> ints;
  std::array<std::vector<double>, array_sizes.size()> arrays;
  double result = 0;
};

enum class Exit { next, skip_turn, leave_loop, returned };

template <class T>
struct Piece {
  std::string text;
  std::function<T(Machine&)> run;
};

Int floored_remainder(Int a, Int b) {
  if (b == 0) throw Invalid{};
  const Int remainder = b == -1 ? 0 : a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

double& element(Machine& machine, std::size_t array, Int index) {
  if (index < 0 || index >= array_sizes.at(array)) throw Invalid{};
  return machine.arrays.at(array)[index];
}

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  Piece<Exit> block(int depth, int statements) {
    std::vector<Piece<Exit>> parts;
    std::string text;
    for (int i = 0; i < statements; ++i) text += parts.emplace_back(statement(depth)).text + '\n';
    return {text, [parts](Machine& m) {
              for (const Piece<Exit>& part : parts) {
                if (const Exit exit = part.run(m); exit != Exit::next) return exit;
              }
              return Exit::next;
            }};
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  Int small(std::size_t count) { return static_cast<Int>(pick(count)); }

  template <class T, class A, class B, class Operation>
  static Piece<T> combine(fmt::format_string<const std::string&, const std::string&> form,
                          const std::pair<Piece<A>, Piece<B>>& both, Operation operation) {
    return {fmt::format(form, both.first.text, both.second.text), [both, operation](Machine& m) -> T {
              const A a = both.first.run(m);
              return operation(a, both.second.run(m));
            }};
  }

  // Small, so that sums and products of them cannot overflow.
  Piece<Int> integer(int depth) {
    if (depth == 0 || pick(3) == 0) {
      const std::string name = int_names_[pick(int_names_.size())];
      return {name, [name](Machine& m) { return m.ints[name]; }};
    }
    const Int number = 1 + small(5);
    const std::pair both{integer(depth - 1),
                         pick(2) == 0
                             ? integer(depth - 1)
                             : Piece<Int>{std::to_string(number), [number](Machine&) { return number; }}};
    switch (pick(4)) {
      case 0: return combine<Int>("({} + {})", both, std::plus<>());
      case 1: return combine<Int>("({} - {})", both, std::minus<>());
      case 2:
        return combine<Int>("({} * {} % 11)", both,
                            [](Int a, Int b) { return floored_remainder(a * b, 11); });
      default:
        return combine<Int>("({} // (2 * {} + 1))", both,
                            [](Int a, Int b) { return (a - floored_remainder(a, 2 * b + 1)) / (2 * b + 1); });
    }
  }

  // Now and then it may be one past the end. With `k` in it, that is never certain when compiling.
  Piece<Int> index(std::size_t array) {
    const Piece<Int> raw = integer(1);
    const bool is_risky = pick(12) == 0;
    const Int modulus = array_sizes.at(array) + (is_risky ? 1 : 0);
    const Int shift = is_risky ? 1 : 0;
    return {fmt::format("({} + {} * k) % {}", raw.text, shift, modulus),
            [=](Machine& m) { return floored_remainder(raw.run(m) + shift * m.ints["k"], modulus); }};
  }

  Piece<bool> condition(int depth) {
    switch (pick(depth == 0 ? 3 : 6)) {
      case 0: return combine<bool>("{} < {}", std::pair{real(depth), real(depth)}, std::less<>());
      case 1:
        return combine<bool>("not {} >= {}", std::pair{real(0), real(depth)},
                             [](double a, double b) { return !(a >= b); });
      case 2: return combine<bool>("{} <= {}", std::pair{integer(1), integer(1)}, std::less_equal<>());
      default: break;
    }
    const std::pair both{condition(depth - 1), condition(depth - 1)};
    const bool is_and = pick(2) == 0;
    return {fmt::format("({} {} {})", both.first.text, is_and ? "and" : "or", both.second.text),
            [=](Machine& m) { return both.first.run(m) == is_and ? both.second.run(m) : !is_and; }};
  }

  Piece<double> leaf() {
    const std::size_t which = pick(3);
    if (pick(3) != 0) return {fmt::format("r{}", which), [which](Machine& m) { return m.reals.at(which); }};
    const Piece<Int> at = index(which);
    return {fmt::format("x{}[{}]", which, at.text), [=](Machine& m) { return element(m, which, at.run(m)); }};
  }

  Piece<double> real(int depth) {
    if (depth == 0) return leaf();
    const std::pair both{real(depth - 1), real(static_cast<int>(pick(depth)))};
    switch (pick(10)) {
      case 0: return combine<double>("({} + {})", both, std::plus<>());
      case 1: return combine<double>("({} - {})", both, std::minus<>());
      case 2: return combine<double>("({} * 0.3 - {})", both, [](double a, double b) { return a * 0.3 - b; });
      case 3:
        return combine<double>("({} / (abs({}) + 0.5))", both,
                               [](double a, double b) { return a / (std::abs(b) + 0.5); });
      case 4:
        return combine<double>("max({}, {})", both,
                               [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
      case 5:
        return combine<double>("min({}, floor({}))", both, [](double a, double b) {
          return std::isnan(b) ? b : std::min(a, std::floor(b));
        });
      case 6:
        return combine<double>("({} + {})", std::pair{both.first, integer(2)},
                               [](double a, Int b) { return a + static_cast<double>(b); });
      case 7:
        return {fmt::format("(if r0 > 0 then sqrt(r0) else {})", both.first.text),
                [both](Machine& m) { return m.reals[0] > 0 ? std::sqrt(m.reals[0]) : both.first.run(m); }};
      default: break;
    }
    const Piece<bool> test = condition(depth - 1);
    return {fmt::format("(if {} then {} else {})", test.text, both.first.text, both.second.text),
            [=](Machine& m) { return test.run(m) ? both.first.run(m) : both.second.run(m); }};
  }

  Piece<Exit> assignment() {
    const std::size_t which = pick(3);
    const Piece<double> value = real(2);
    const auto doing = [](std::string text, const std::function<void(Machine&)>& action) {
      return Piece<Exit>{std::move(text), [action](Machine& m) { return action(m), Exit::next; }};
    };
    switch (pick(6)) {
      case 0: {
        const Piece<Int> number = integer(2);
        return doing(fmt::format("n = {} % 7", number.text),
                     [=](Machine& m) { m.ints["n"] = floored_remainder(number.run(m), 7); });
      }
      case 1: {
        const Piece<Int> at = index(which);
        return doing(fmt::format("x{}[{}] = {}", which, at.text, value.text),
                     [=](Machine& m) { element(m, which, at.run(m)) = value.run(m); });
      }
      case 2:
        return doing(fmt::format("x{0}[1..] = x{0}[..len(x{0}) - 1] / 2 + {1}", which, value.text),
                     [=](Machine& m) {
                       const double added = value.run(m);
                       std::vector<double>& array = m.arrays.at(which);
                       for (std::size_t i = array.size() - 1; i > 0; --i) array[i] = array[i - 1] / 2 + added;
                     });
      default:
        return doing(fmt::format("r{} = {}", which, value.text),
                     [=](Machine& m) { m.reals.at(which) = value.run(m); });
    }
  }

  Piece<Exit> loop(int depth) {
    const std::string name = fmt::format("i{}", next_loop_++);
    const Int count = pick(4) == 0 ? 70 : 3;
    const bool is_while = pick(3) == 0;
    const Piece<Int> first = pick(2) == 0 ? integer(1) : Piece<Int>{"0", [](Machine&) { return 0; }};
    const Piece<Int> end =
        pick(2) == 0 ? integer(1) : Piece<Int>{std::to_string(count), [count](Machine&) { return count; }};
    int_names_.push_back(name);
    const Piece<Exit> body = block(depth - 1, 3);
    int_names_.pop_back();
    const std::string opening =
        is_while ? fmt::format("var {0}: int = {1} - 1; let end{0} = {2}; while {0} + 1 < end{0} {{ {0} += 1",
                               name, first.text, end.text)
                 : fmt::format("for {} in {}..{} {{", name, first.text, end.text);
    return {fmt::format("{}\n{}}}", opening, body.text), [=](Machine& m) {
              for (Int i = first.run(m), stop = end.run(m); i < stop; ++i) {
                m.ints[name] = i;
                const Exit exit = body.run(m);
                if (exit == Exit::returned) return exit;
                if (exit == Exit::leave_loop) break;
              }
              return Exit::next;
            }};
  }

  Piece<Exit> jump() {
    if (int_names_.size() > 2 && pick(4) != 0) {
      const bool leaves = pick(2) == 0;
      return {leaves ? "break" : "continue",
              [leaves](Machine&) { return leaves ? Exit::leave_loop : Exit::skip_turn; }};
    }
    const Piece<double> value = real(1);
    return {fmt::format("if k % 5 == 0 {{ return {} }}", value.text), [value](Machine& m) {
              if (m.ints["k"] % 5 != 0) return Exit::next;
              m.result = value.run(m);
              return Exit::returned;
            }};
  }

  Piece<Exit> statement(int depth) {
    const std::size_t kind = pick(depth == 0 ? 4 : 8);
    if (kind < 3) return assignment();
    if (kind > 5) return loop(depth);
    const Piece<bool> test = condition(1);
    const Piece<Exit> chosen = kind == 3 ? jump() : block(depth - 1, 2);
    const Piece<Exit> otherwise = block(0, depth == 0 ? 0 : static_cast<int>(pick(2)));
    return {fmt::format("if {} {{\n{}\n}} else {{\n{}}}", test.text, chosen.text, otherwise.text),
            [=](Machine& m) { return test.run(m) ? chosen.run(m) : otherwise.run(m); }};
  }

  std::mt19937_64 random_;
  std::vector<std::string> int_names_ = {"k", "n"};
  int next_loop_ = 0;
};

}  // namespace

RandomProgram generate_program(std::uint64_t seed) {
  const Piece<Exit> body = Generator(seed).block(2, 6);
  std::string source = "fn f(a, b, k) {\nvar r0 = a; var r1 = b; var r2 = a * b; var n: int = 2\n";
  for (std::size_t i = 0; i < array_sizes.size(); ++i)
    source += fmt::format("var x{} = [a + i for i in 0..{}]\n", i, array_sizes.at(i));
  source += body.text + "return r0 + r1 + r2 + n + sum(x0) + sum(x1) + sum(x2)\n}\n";
  return {source, [body](double a, double b, Int k) -> std::optional<double> {
            Machine m{.reals = {a, b, a * b}, .ints = {{"k", k}, {"n", 2}}};
            for (std::size_t i = 0; i < array_sizes.size(); ++i) {
              for (Int j = 0; j < array_sizes.at(i); ++j)
                m.arrays.at(i).push_back(a + static_cast<double>(j));
            }
            try {
              if (body.run(m) == Exit::returned) return m.result;
            } catch (const Invalid&) {
              return std::nullopt;
            }
            double total = m.reals[0] + m.reals[1] + m.reals[2] + static_cast<double>(m.ints["n"]);
            for (const std::vector<double>& array : m.arrays)
              total += std::accumulate(array.begin(), array.end(), 0.0);
            return total;
          }};
}

}  // namespace kernelc::testing
