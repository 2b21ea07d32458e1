#include <doctest/doctest.h>

#include <cmath>

#include "runtime/binding.hpp"
#include "support/error.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

const Model& spheres() {
  static const Model compiled = compile(R"(
    kernel spheres {
      array centres[n, 3]
      array radii[n]
      array scales[2]
      param i: int = 0
      output count = n
      output reach = scales[1] * (centres[i, 2] + radii[i])
    })");
  return compiled;
}

Request& two_spheres(Request& request) { return request.array("centres", {2, 3}, {1, 2, 3, 4, 5, 6}); }

void check_refused(const Model& model, const RunRequest& request, const char* message) {
  CHECK_THROWS_WITH_AS((void)model.run(request), doctest::Contains(message), Error);
}

}  // namespace

TEST_CASE("an array is shared, and its shape binds its sizes") {
  Request request;
  const RunResult run =
      spheres().run(two_spheres(request).each("radii", {10, 20}).each("scales", {0, 2}).each("i", {1, 0, 2}));
  CHECK(at(run, "count", 0) == 2);
  CHECK(at(run, "reach", 0) == 52);
  CHECK(at(run, "reach", 1) == 26);
  CHECK(status_of(run, 2) == "invalid");
  CHECK(run.status_counts[static_cast<int>(Status::ok)] == 2);
  CHECK(run.status_counts[static_cast<int>(Status::invalid)] == 1);
}

TEST_CASE("a column serves as a 1-D array, and a scalar fills one of fixed size") {
  Request request;
  CHECK(at(spheres().run(two_spheres(request).array("radii", {2, 1}, {10, 20}).shared("scales", 3)),
           "reach") == 39);
}

TEST_CASE("every index into an empty array is invalid") {
  CHECK(status_of(spheres().run(
            Request().array("centres", {0, 3}, {}).each("radii", {}).shared("scales", 1))) == "invalid");
}

TEST_CASE("an array too small for generated code to read in place is padded with zeros") {
  Request request;
  two_spheres(request).array("radii", {2, 1}, {10, 20}).each("scales", {1, 2});
  const Description& description = spheres().description();
  const Binding binding(description, request);
  for (const Input& input : request.inputs) {
    const abi::Input& bound =
        binding.launch().inputs[description.find_input(input.name) - description.inputs.data()];
    CHECK(bound.stride == 0);
    REQUIRE(bound.size == input.values.size());
    for (std::size_t i = bound.size; i < abi::least_array_bytes / sizeof(double); ++i)
      CHECK(static_cast<const double*>(bound.data)[i] == 0);
  }
}

TEST_CASE("values of the declared type are read in place if each sample's lie together") {
  const Model model = compile("kernel k { array a[n]; param r[2]; output y = a[0] + sum(r) }");
  const std::vector<double> numbers(64);
  const auto is_in_place = [&](const char* name, const Shape& shape, const Shape& strides) {
    RunRequest request{.inputs = {{name, View(&numbers[32], Element::f64, shape, strides)}}};
    request.inputs.push_back({*name == 'a' ? "r" : "a", View(numbers.data(), Element::f64, {2})});
    const Description& description = model.description();
    const Binding binding(description, request);
    return binding.launch().inputs[description.find_input(name) - description.inputs.data()].data ==
           &numbers[32];
  };
  CHECK(is_in_place("a", {8}, {8}));
  CHECK(!is_in_place("a", {8}, {16}));
  for (const std::int64_t stride : {16, 40, -16, 0}) CHECK(is_in_place("r", {5, 2}, {stride, 8}));
  CHECK(!is_in_place("r", {5, 2}, {8, 40}));
  CHECK(!is_in_place("r", {5, 2}, {20, 8}));
}

TEST_CASE("an array that does not fit is refused, with its cause") {
  check_refused(spheres(), Request().shared("scales", 1), "needs the arrays `centres`, `radii`");
  check_refused(spheres(), Request().each("centres", {1, 2, 3}),
                "`centres` has shape (3,), but is declared as `array centres[n, 3]`");
  check_refused(spheres(), Request().array("centres", {1, 2}, {1, 2}), "`centres` has shape (1, 2)");
  check_refused(spheres(), Request().array("scales", {2, 2}, {1, 2, 3, 4}), "`scales` has shape (2, 2)");
  check_refused(spheres(), Request().shared("radii", 1), "`radii` is given one number");
  Request request;
  check_refused(spheres(), two_spheres(request).each("radii", {1, 2, 3}),
                "`radii` has shape (3,), which makes `n` 3, but `centres` of the test has shape (2, 3)");
  check_refused(compile("kernel k { array m[n, n]; output y = m[0, 0] }"),
                Request().array("m", {1, 2}, {1, 2}),
                "`m` has shape (1, 2), but is declared as `array m[n, n]`");
}

TEST_CASE("complex inputs are shared or not, and convert where nothing is lost") {
  using namespace std::complex_literals;
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Model model = compile(
        "kernel k { array a[n]: complex; param z[2]: complex; param x = 1; output w = x * z[1] + a[n - 1] }",
        {.precision = precision});
    const RunResult each = model.run(Request()
                                         .complex_array("a", {2}, {1i, 2.0 + 3i})
                                         .complex_array("z", {2, 2}, {9i, 1.0 + 1i, 9i, -1i})
                                         .complex_array("x", {}, {2}));
    CHECK(each["w"].type() == (precision == Precision::f64 ? DType::c128 : DType::c64));
    CHECK(complex_at(each, "w", 0) == 4.0 + 5i);
    CHECK(complex_at(each, "w", 1) == 2.0 + 1i);
    CHECK(complex_at(model.run(Request().each("a", {5}).shared("z", 2).count(3)), "w", 2) == 7.0);
    check_refused(model, Request().complex_array("x", {2}, {1, 2.0 - 1i}), "but element 1 is 2-1i");
  }
}

TEST_CASE("knots that do not increase refuse the run") {
  for (const std::string table : {"interp", "pchip"}) {
    const Model model =
        compile("kernel k { array xs[n]; array ys[n]; param x = 1.5; output y = " + table + "(x, xs, ys) }");
    CHECK(at(model.run(Request().each("xs", {0, 1, 2}).each("ys", {0, 2, 4})), "y") == 3);
    for (const double middle : {0.0, 3.0, std::nan("")})
      check_refused(model, Request().each("xs", {0, middle, 2}).each("ys", {0, 2, 4}), "increase");
    check_refused(model, Request().shared("nothing_like_it", 1), "it has xs, ys, solve.max_steps, x");
  }
}

TEST_CASE("a spline passes through its box, and an empty box is refused") {
  const Model model = compile("kernel k { array box[n, m]; param p[2]; output y = spline(box, p, 5) }");
  const RunResult run =
      model.run(Request().array("box", {2, 3}, {1, 5, -2, 7, 0, 3}).array("p", {3, 2}, {0, 1, 1, 2, -3, 30}));
  for (const auto& [sample, expected] : {std::pair(0, 5), {1, 3}, {2, 7}})
    CHECK(std::abs(at(run, "y", sample) - expected) < 1e-13);
  check_refused(model, Request().array("box", {2, 0}, {}).shared("p", 0),
                "at least one cell along each axis, but `box` has shape (2, 0)");
}

}  // namespace kernelc::testing
