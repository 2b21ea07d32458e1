#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>

#include "tests/cli/program.hpp"

namespace kernelc::testing {
namespace {

// A hundred times the model's rtol, which bounds each step's error and not their sum.
void check_close(const Reals& values, const Reals& expected) {
  REQUIRE(values.size() == expected.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    CHECK(values[i] == doctest::Approx(expected[i]).epsilon(1e-8));
}

TEST_CASE_FIXTURE(Program, "with no destination, a person gets a summary") {
  const Outcome one = succeed("run --set k=2 decay.dsl");
  check_mentions(one.out, "decay: 1 sample, ok");
  check_mentions(one.out, " 0.1353352");  // exp(-2)
  CHECK(one.err.empty());
  check_mentions(succeed("run decay.dsl -n 1e3").out, "decay: 1,000 samples, all ok");
}

TEST_CASE_FIXTURE(Program, "the JSON report is all that is on standard output") {
  const std::string json =
      succeed("run decay.dsl -n 3 --seed 18446744073709551615 --device cpu --threads 1 --json --out x.csv")
          .out;
  CHECK(json.starts_with(R"({"model":"decay","samples":3,"seed":18446744073709551615,)"));
  CHECK(json.find('\n') == json.size() - 1);
  check_mentions(json, R"("device":"cpu","mode":"persistent")");
  check_mentions(json, R"("threads":1,)");
  check_mentions(json, R"("x":{"mean":0.3678794)");  // exp(-1)
}

TEST_CASE_FIXTURE(Program, "swept inputs of every kind become results") {
  succeed("run decay.dsl --sweep k=1:2:2 --sweep t1=1:3:2 --sweep x=5:5:1 -n 2 --out x.npz");
  const Reals k = reals(array_in("x.npz", "k"));
  const Reals t1 = reals(array_in("x.npz", "solve.t1"));
  REQUIRE(k == Reals{1, 1, 1, 1, 2, 2, 2, 2});
  REQUIRE(t1 == Reals{1, 1, 3, 3, 1, 1, 3, 3});
  CHECK(reals(array_in("x.npz", "initial.x")) == Reals(8, 5));
  CHECK(reals(array_in("x.npz", "t")) == t1);
  Reals expected(8);
  for (std::size_t i = 0; i < 8; ++i) expected[i] = 5 * std::exp(-k[i] * t1[i]);
  check_close(reals(array_in("x.npz", "x")), expected);
}

TEST_CASE_FIXTURE(Program, "--keep chooses among results and params, and swept inputs still lead") {
  succeed(
      "run decay.dsl --sweep x=1:2:2 --sweep t1=1:1:1 --sweep tag=0:0:1 --keep initial.x,t1,k --out x.csv");
  CHECK(text_of("x.csv") == "initial.x,solve.t1,tag,k,status\n1,1,0,1,ok\n2,1,0,1,ok\n");
  succeed("run decay.dsl --sweep tag=0:1:2 --out x.npz");
  CHECK(std::ranges::count(names_in("x.npz"), "tag") == 1);
}

TEST_CASE_FIXTURE(Program, "a run goes on from its own results, the same from either format") {
  succeed("run decay.dsl --sweep k=1:3:3 --out first.npz");
  succeed("run decay.dsl --sweep k=1:3:3 --out first.csv");
  check_mentions(succeed("run decay.dsl --in first.npz --out from_npz.npz").err, "ignoring results");
  succeed("run decay.dsl --in first.csv --out from_csv.npz");
  check_close(reals(array_in("from_npz.npz", "x")), {std::exp(-2), std::exp(-4), std::exp(-6)});
  CHECK(text_of("from_csv.npz") == text_of("from_npz.npz"));
}

TEST_CASE_FIXTURE(Program, "--first replays part of a random run") {
  succeed("run decay.dsl -n 40 --seed 7 --out all.npz");
  succeed("run decay.dsl -n 3 --seed 7 --first 37 --out part.npz");
  succeed("run decay.dsl -n 3 --seed 8 --first 37 --out other.npz");
  const Reals all = reals(array_in("all.npz", "tag"));
  CHECK(reals(array_in("part.npz", "tag")) == Reals(all.begin() + 37, all.end()));
  CHECK(reals(array_in("other.npz", "tag")) != reals(array_in("part.npz", "tag")));
}

TEST_CASE_FIXTURE(Program, "tolerances that might be meant for each element get a warning") {
  const std::string model = KERNELC_SOURCE_DIR "/examples/lorenz.dsl";
  check_mentions(run("run " + model + " --set atol=[1e-3,1e-6,1e-9]").err,
                 "one `atol` for each of 3 samples");
  CHECK(run("run " + model + " --set atol=[1e-3,1e-6]").err.empty());
}

TEST_CASE_FIXTURE(Program, "the report names the mode and the device that were taken") {
  environment["KERNELC_CUDA_DRIVER"] = "/no/such/driver.so";
  check_mentions(succeed("run decay.dsl --json").out, R"("device":"cpu","mode":"persistent")");
  check_mentions(succeed("run decay.dsl --json --mode reordered").out, R"("mode":"reordered")");
  const Outcome refused = run("run decay.dsl --device cuda --out x.npz");
  CHECK(refused.status == 1);
  check_mentions(refused.err, "no GPU");
  CHECK(!exists(folder.path() / "x.npz"));
}

TEST_CASE_FIXTURE(Program, "no samples make empty results") {
  succeed("run decay.dsl -n 0 --keep x --out x.csv --json");
  CHECK(text_of("x.csv") == "x,status\n");
  succeed("run decay.dsl -n 0 --out x.npz");
  CHECK(array_in("x.npz", "x").shape() == Shape{0});
}

TEST_CASE_FIXTURE(Program, "--precision f32 gives results in single precision") {
  succeed("run decay.dsl --precision f32 --set rtol=1e-5 --out x.npz");
  const Array x = array_in("x.npz", "x");
  CHECK(x.type() == DType::f32);
  CHECK(reals(x).at(0) == doctest::Approx(std::exp(-1)).epsilon(1e-4));
}

TEST_CASE_FIXTURE(Program, "a million orbits take little more memory than their results") {
  std::filesystem::copy(KERNELC_SOURCE_DIR "/examples/kepler.dsl", folder.path());
  succeed("run kepler.dsl");  // the peak would otherwise include the compiler's process
  // Memory does not depend on how long each orbit runs.
  const Outcome outcome = succeed("run kepler.dsl -n 1000000 --set t1=0.1 --out x.npz --json");
  const auto results = static_cast<std::int64_t>(std::filesystem::file_size(folder.path() / "x.npz"));
  CHECK(results > 100'000'000);
  const bool has_sanitizers_memory = std::getenv("ASAN_OPTIONS") != nullptr;
  if (!has_sanitizers_memory) CHECK(outcome.peak_bytes <= results + results / 4 + (30 << 20));
}

TEST_CASE_FIXTURE(Program, "a long run shows progress on a terminal, and Ctrl-C leaves no file") {
  folder.write("slow.dsl", "model slow {\n  state x = 1\n  x' = -x\n  solve { dt = 1e-5; t1 = 1 }\n}\n");
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  const int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
  const pid_t process = start("run slow.dsl -n 2000000 --threads 1 --out x.csv", -1, terminal);
  close(terminal);

  // The run would take many minutes; the limit only keeps a broken program from hanging the test.
  constexpr int patience_in_milliseconds = 120'000;
  std::string shown;
  pollfd readable = {.fd = screen, .events = POLLIN};
  while (shown.find("samples") == std::string::npos && poll(&readable, 1, patience_in_milliseconds) == 1) {
    std::array<char, 256> buffer;
    const ssize_t count = read(screen, buffer.data(), buffer.size());
    if (count <= 0) break;
    shown.append(buffer.data(), count);
  }
  kill(process, SIGINT);
  CHECK(finish(process).status == 128 + SIGINT);
  close(screen);
  check_mentions(shown, "of 2,000,000 samples");
  CHECK(files_in(folder.path()) == Names{"decay.dsl", "slow.dsl"});
}

}  // namespace
}  // namespace kernelc::testing
