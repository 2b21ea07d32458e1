// Arrays that the caller has on the GPU already.

#include <cmath>
#include <cstring>
#include <numeric>

#include "runtime/cuda/chunk_runner.hpp"
#include "runtime/prepared_run.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {
namespace {

using doctest::Contains;

/// Another library's array. What it writes is only queued on its stream, so a run that does not wait is
/// caught.
class OnGpu {
 public:
  OnGpu(const cuda::Gpu& gpu, const cuda::Stream& stream, const Reals& values)
      : gpu_(gpu), stream_(stream), bytes_(8 * values.size()), pinned_(gpu, bytes_), memory_(gpu, bytes_) {
    write(values);
  }

  void write(const Reals& values) {
    std::memcpy(pinned_.get(), values.data(), bytes_);
    gpu_.driver().copy_to_device(memory_.get(), pinned_.get(), bytes_, stream_.get());
  }
  Reals read() {
    gpu_.driver().copy_to_host(pinned_.get(), memory_.get(), bytes_, stream_.get());
    gpu_.driver().wait_for_stream(stream_.get());
    const auto* values = static_cast<const double*>(pinned_.get());
    return {values, values + bytes_ / 8};
  }
  [[nodiscard]] View view(const Shape& shape, const Shape& strides = {}, Element type = Element::f64) const {
    return {cuda::as_pointer<void>(memory_.get()), type, shape, strides, true};
  }

 private:
  const cuda::Gpu& gpu_;
  const cuda::Stream& stream_;
  std::size_t bytes_;
  cuda::PinnedMemory pinned_;
  cuda::DeviceMemory memory_;
};

struct Caller : AnyGpu {
  OnGpu put(const Reals& values) const { return {gpu, stream, values}; }

  cuda::Gpu gpu;
  cuda::Gpu::Current current{gpu};
  cuda::Stream stream{gpu};
};

Reals counting(std::size_t count) {
  Reals values(count);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

/// y = x + a[i] + 1 + 2 + 3
constexpr const char* stepping_kernel =
    "kernel k { array a[n]; param x; param i: int = 1; var s = x; var j: int = 0\n"
    "while j < 3 { j += 1; s += j }\noutput y = s + a[i] }";

}  // namespace

TEST_CASE_FIXTURE(
    Caller, "arrays on the GPU are used in place, after the caller's stream, in every mode and in chunks") {
  constexpr std::int64_t samples = 3000;
  const Model model = compile(stepping_kernel);
  for (const Mode mode : all_modes) {
    INFO(name_of(mode));
    const OnGpu table = put(counting(100'000));
    const OnGpu x = put(counting(2 * samples));
    OnGpu y = put(Reals(samples));
    const OnGpu status = put(Reals(samples / 8));
    std::vector<std::int64_t> i(2 * samples, 2);
    i[std::size_t{2} * 77] = -1;
    const RunResult run =
        model.run({.inputs = {{"a", table.view({100'000})},
                              {"x", x.view({samples}, {16})},
                              {"i", View(i.data(), Element::i64, {samples}, {16})}},
                   .outputs = {{"y", y.view({samples})}, {"status", status.view({samples}, {}, Element::u8)}},
                   .mode = mode,
                   .device_memory = mode == Mode::persistent ? 30'000 : 60'000,
                   .stream = stream.get()});
    CHECK(run.gpu->chunks > 1);
    CHECK(run.status_counts[static_cast<int>(Status::invalid)] == 1);
    const Reals found = y.read();
    for (int row = 0; row < samples; ++row) REQUIRE((row == 77 || found[row] == 2 * row + 8));
  }
}

TEST_CASE_FIXTURE(Caller, "samples that turn stiff read and write their own rows there") {
  constexpr std::int64_t samples = 400;
  Reals rates(samples, 1);
  for (const int row : {5, 6, 200, 399}) rates[row] = 1e6;
  const OnGpu k = put(rates);
  const OnGpu a = put(counting(samples));
  OnGpu y = put(Reals(samples));
  const OnGpu status = put(Reals(samples / 8));
  const Model model = compile(
      "model m { param k; param a; state y = a; y' = -k * (y - a - t) + 1 + exp(-k * t); solve { t1 = 2 } }");
  const RunResult run =
      model.run({.inputs = {{"k", k.view({samples})}, {"a", a.view({samples})}},
                 .outputs = {{"y", y.view({samples})}, {"status", status.view({samples}, {}, Element::u8)}},
                 .device_memory = 60'000,
                 .stream = stream.get()});
  CHECK(run.gpu->chunks > 2);
  CHECK(run.turned_stiff == 4);
  CHECK(run.status_counts[static_cast<int>(Status::ok)] == samples);
  const Reals found = y.read();
  for (int row = 0; row < samples; ++row)
    REQUIRE(found[row] == doctest::Approx(row + 2 + 2 * std::exp(-2 * rates[row])));
}

TEST_CASE_FIXTURE(Caller, "those that cannot be used in place go through the host, at every run") {
  const Model model =
      compile("kernel k { array a[n]; param r[2]; output y = interp(r[0], a, 2 * a) + r[1] }");
  const OnGpu table = put(counting(16));
  OnGpu columns = put({1, 2, 10, 20});
  PreparedRun prepared =
      model.prepare({.inputs = {{"a", table.view({16})}, {"r", columns.view({2, 2}, {8, 16})}},
                     .outputs = {{"y", columns.view({2})}},
                     .stream = stream.get()});
  CHECK(prepared.run().device == Device::cuda);
  CHECK(columns.read() == Reals{12, 24, 10, 20});
  columns.write({3, 4, 30, 40});
  prepared.run();
  CHECK(columns.read() == Reals{36, 48, 30, 40});
}

TEST_CASE_FIXTURE(Caller, "with no stream named, each run follows the work of every stream") {
  const Model model = compile("kernel k { param x; output y = 2 * x }");
  OnGpu x = put({1, 2});
  OnGpu y = put({0, 0});
  PreparedRun prepared = model.prepare({.inputs = {{"x", x.view({2})}}, .outputs = {{"y", y.view({2})}}});
  prepared.run();
  CHECK(y.read() == Reals{2, 4});
  x.write({3, 4});
  y.write({0, 0});
  prepared.run();
  CHECK(y.read() == Reals{6, 8});
}

TEST_CASE_FIXTURE(Caller, "an array that the GPU cannot reach is refused, and the GPU stays usable") {
  const Model model = compile("kernel k { param x; output y = 2 * x }");
  const Reals on_host(4);
  const OnGpu x = put({1, 2, 3, 4});
  const auto run = [&](const View& view, std::optional<Device> device = std::nullopt) {
    return model.run({.inputs = {{"x", view}}, .device = device, .stream = stream.get()});
  };
  CHECK_THROWS_WITH_AS(run({on_host.data(), Element::f64, {4}, {}, true}),
                       Contains("does not lie in its memory"), Error);
  CHECK_THROWS_WITH_AS(run(x.view({5})), Contains("does not lie in its memory"), Error);
  CHECK_THROWS_WITH_AS(run(x.view({4}), Device::cpu), Contains("cannot be run on the CPU"), Error);
  CHECK(at(run(x.view({4})), "y", 3) == 8);
  if (!stand_in) return;
  stand_in->set("KERNELC_STAND_IN_OWNER", "1");
  CHECK_THROWS_WITH_AS(run(x.view({4})), Contains("is on GPU 1"), Error);
}

TEST_CASE_FIXTURE(Caller, "gradients of arrays on the GPU are left there") {
  const Model model = compile("kernel k { array w[n]; param x; output y = w[1] * x^2 }");
  const OnGpu w = put(counting(16));
  const OnGpu x = put({1, 2, 3});
  const OnGpu weights = put({1, 10, 100});
  OnGpu by_w = put(counting(16));
  OnGpu by_x = put(counting(3));
  const RunRequest request{.inputs = {{"w", w.view({16})}, {"x", x.view({3})}},
                           .outputs = {{"w", by_w.view({16})}, {"x", by_x.view({3})}},
                           .stream = stream.get()};
  const std::vector<Input> cotangents = {{"y", weights.view({3})}};
  CHECK(model.vjp(request, cotangents).device == Device::cuda);
  Reals expected(16);
  expected[1] = 941;
  CHECK(by_w.read() == expected);
  CHECK(by_x.read() == Reals{2, 40, 600});
}

}  // namespace kernelc::testing
