#include "tests/compiler/program_generator.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "tests/compiler/expression_generator.hpp"

namespace kernelc::testing {
namespace {

enum class Exit { next, skip_turn, leave_loop, returned };

class StatementGenerator : ExpressionGenerator {
 public:
  using ExpressionGenerator::ExpressionGenerator;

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

  /// A `while` that ends by its test, by `break` or by the budget, after 0 to 64 turns: up to several rounds.
  Piece<Exit> main_loop() {
    int_names.emplace_back("turn");
    const Piece<bool> test = condition(1);
    const Piece<Exit> body = loop_body(2, 4);
    const bool tests_in_body = pick(3) == 0;
    const std::string goes_on = fmt::format("turn < 6 * k + 10 and (turn % 8 != 7 or {})", test.text);
    const std::string opening = tests_in_body ? fmt::format("while true {{ if not ({}) {{ break }}", goes_on)
                                              : fmt::format("while {} {{", goes_on);
    return {fmt::format("var turn: int = 0\n{}\nturn += 1\n{}}}\n", opening, body.text), [=](Machine& m) {
              for (Int& turn = m.ints["turn"];;) {
                if (tests_in_body) m.spend_turn();
                if (turn >= 6 * m.ints["k"] + 10 || (turn % 8 == 7 && !test.run(m))) break;
                if (!tests_in_body) m.spend_turn();
                ++turn;
                if (body.run(m) == Exit::leave_loop) break;
              }
              return Exit::next;
            }};
  }

 private:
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
                     [=](Machine& m) { m.element(which, at.run(m)) = value.run(m); });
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

  Piece<Exit> loop_body(int depth, int statements) {
    ++loop_depth_;
    Piece<Exit> body = block(depth, statements);
    --loop_depth_;
    return body;
  }

  Piece<Exit> loop(int depth) {
    const std::string name = fmt::format("i{}", next_loop_++);
    const Int count = pick(4) == 0 ? 70 : 3;
    const bool is_while = pick(3) == 0;
    const bool walks_line = in_kernel && pick(3) == 0;
    const Piece<Int> first = !walks_line && pick(2) == 0 ? integer(1) : literal(0);
    const Piece<Int> end = walks_line ? variable("length") : pick(2) == 0 ? integer(1) : literal(count);
    int_names.push_back(name);
    if (walks_line) line_positions.push_back(name);
    const Piece<Exit> body = loop_body(depth - 1, 3);
    if (walks_line) line_positions.pop_back();
    int_names.pop_back();
    const std::string opening =
        is_while ? fmt::format("var {0}: int = {1} - 1; let end{0} = {2}; while {0} + 1 < end{0} {{ {0} += 1",
                               name, first.text, end.text)
                 : fmt::format("for {} in {}..{} {{", name, first.text, end.text);
    return {fmt::format("{}\n{}}}", opening, body.text), [=](Machine& m) {
              for (Int i = first.run(m), stop = end.run(m); i < stop; ++i) {
                if (is_while) m.spend_turn();
                m.ints[name] = i;
                const Exit exit = body.run(m);
                if (exit == Exit::returned) return exit;
                if (exit == Exit::leave_loop) break;
              }
              return Exit::next;
            }};
  }

  Piece<Exit> jump() {
    if (loop_depth_ > 0 && (in_kernel || pick(4) != 0)) {
      const bool leaves = pick(2) == 0;
      return {leaves ? "break" : "continue",
              [leaves](Machine&) { return leaves ? Exit::leave_loop : Exit::skip_turn; }};
    }
    if (in_kernel) return assignment();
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

  int next_loop_ = 0;
  int loop_depth_ = 0;
};

// Each program starts with these variables, and ends by adding them up.
std::string declarations() {
  std::string text = "var r0 = a; var r1 = b; var r2 = a * b; var n: int = 2\n";
  for (std::size_t i = 0; i < array_sizes.size(); ++i)
    text += fmt::format("var x{} = [a + i for i in 0..{}]\n", i, array_sizes.at(i));
  return text;
}

Machine start(double a, double b, Int k, Int turns) {
  Machine m{.reals = {a, b, a * b}, .ints = {{"k", k}, {"n", 2}}, .turns_left = turns};
  for (std::size_t i = 0; i < array_sizes.size(); ++i) {
    for (Int j = 0; j < array_sizes.at(i); ++j) m.arrays.at(i).push_back(a + static_cast<double>(j));
  }
  return m;
}

constexpr std::string_view total_text = "r0 + r1 + r2 + n + sum(x0) + sum(x1) + sum(x2)";

double total_of(const Machine& m) {
  double total = m.reals[0] + m.reals[1] + m.reals[2] + static_cast<double>(m.ints.at("n"));
  for (const std::vector<double>& array : m.arrays) total += std::accumulate(array.begin(), array.end(), 0.0);
  return total;
}

std::string function_source(const Piece<Exit>& body) {
  return fmt::format("fn f(a, b, k) {{\n{}{}return {}\n}}\n", declarations(), body.text, total_text);
}

double function_result(const Piece<Exit>& body, Machine& m) {
  return body.run(m) == Exit::returned ? m.result : total_of(m);
}

// The loops of a function draw on its caller's budget.
Piece<Exit> call_of(const Piece<Exit>& body) {
  return {"r2 = f(r0, r1, k)\n", [body](Machine& m) {
            Machine callee = start(m.reals[0], m.reals[1], m.ints["k"], m.turns_left);
            m.reals[2] = function_result(body, callee);
            m.turns_left = callee.turns_left;
            return Exit::next;
          }};
}

}  // namespace

RandomProgram generate_program(std::uint64_t seed) {
  const Piece<Exit> body = StatementGenerator(seed, false).block(2, 6);
  return {function_source(body), [body](double a, double b, Int k) -> std::optional<double> {
            Machine m = start(a, b, k, std::numeric_limits<Int>::max());
            try {
              return function_result(body, m);
            } catch (const Failure&) {
              return std::nullopt;
            }
          }};
}

RandomKernel generate_kernel(std::uint64_t seed) {
  StatementGenerator generator(seed, true);
  const Piece<Exit> before = generator.block(2, 2);
  std::vector<Piece<Exit>> rest;
  if (seed % 5 != 4) rest.push_back(generator.main_loop());
  rest.push_back(generator.block(2, 2));
  std::string source;
  if (seed % 3 == 2) {
    const Piece<Exit> function = StatementGenerator(seed, false).block(2, 2);
    source = function_source(function);
    rest.push_back(call_of(function));
  }
  source +=
      "kernel random {\nparam a; param b; param k: int\n"
      "array line[length]; array picks[length]: int; array grid[rows, columns]\n";
  source += declarations() + before.text + "output early = r0 - r1\n";
  for (const Piece<Exit>& part : rest) source += part.text;
  source += fmt::format("output total = {}\noutput count = n + 1\n}}\n", total_text);

  return {source,
          [=](const RandomKernel::Sample& sample, const SharedArrays& shared) -> RandomKernel::Outputs {
            Machine m = start(sample.a, sample.b, sample.k, sample.max_steps);
            m.shared = &shared;
            m.ints.insert(
                {{"length", std::ssize(shared.line)}, {"rows", shared.rows}, {"columns", shared.columns}});
            try {
              before.run(m);
              const double early = m.reals[0] - m.reals[1];
              for (const Piece<Exit>& part : rest) part.run(m);
              return {Status::ok, early, total_of(m), m.ints["n"] + 1};
            } catch (const Failure& failure) {
              constexpr double nan = std::numeric_limits<double>::quiet_NaN();
              return {failure.status, nan, nan, 0};
            }
          }};
}

}  // namespace kernelc::testing
