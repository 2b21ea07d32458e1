// kernelc as a guest in someone else's process.

#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <future>
#include <thread>

#include "tests/api/fixtures.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

const Request endless = {
    .inputs = {{"t1", 1e9}, {"dt_max", 1e-3}, {"max_steps", 1e15}}, .samples = 100, .threads = 2};

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < SIGRTMIN - 2; ++signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

/// Gives the exit status of a child that does `work`.
int in_a_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(120);
    _exit(work() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("it installs no signal handler and prints nothing, even of warnings and failures") {
  const ScratchFolder folder;
  const std::filesystem::path printed = folder.path() / "printed";
  CHECK(in_a_child([&] {
          if (std::freopen(printed.c_str(), "w", stdout) == nullptr) return false;
          dup2(STDOUT_FILENO, STDERR_FILENO);
          const auto before = signal_handlers();
          const Model model = compile(decay_source, {.cache_folder = printed / "impossible"});
          const Results results = model.run({.inputs = {{"max_steps", 5}}, .samples = 200'000, .threads = 2});
          std::fflush(nullptr);
          return !model.warnings().empty() && results.failed() > 0 && signal_handlers() == before;
        }) == 0);
  CHECK(read_whole(printed) == "");
}

TEST_CASE("after a run on several threads, a forked child and its own child get the same bits") {
  const auto run = [](const Model& model) {
    const Results results = model.run({.samples = 200'000, .threads = 3});
    return std::pair(values_of(results, "x"), results.report().threads);
  };
  const auto expected = run(decay());
  REQUIRE(expected.second == 3);
  CHECK(in_a_child([&] {
          return run(decay()) == expected &&
                 in_a_child([&] { return run(compile_afresh(decay_source)) == expected; }) == 0;
        }) == 0);
  CHECK(run(decay()) == expected);
}

TEST_CASE("the caller's floating-point mode changes no result, and is left as it was") {
  const ScratchFolder folder;
  const auto run = [&] {
    const Model model = compile(
        "kernel k { param x = uniform(-1, 1); param tiny = 1e-300; output y = [if x > 0 then log(x) else 0, "
        "exp(-720) * exp(700), tiny * 1e-10, x / 3] }",
        {.cache_folder = ""});
    return values_of(model.run({.samples = 200'000, .threads = 2}), "y");
  };
  const std::vector<double> expected = run();
  REQUIRE(expected[1] == doctest::Approx(std::exp(-20)).scale(0));
  CHECK(in_a_child([&] {
          std::fesetround(FE_UPWARD);
          feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __SSE2__
          constexpr unsigned flush_subnormals = 0x8040;
          __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_subnormals);
#endif
          const std::vector<double> got = run();
          const bool is_kept = std::fegetround() == FE_UPWARD;
          std::fesetenv(FE_DFL_ENV);
          return is_kept && got == expected;
        }) == 0);
}

TEST_CASE("the caller's locale loses no warning in the cache") {
  struct Grouping : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return ' '; }
    [[nodiscard]] std::string do_grouping() const override { return "\1"; }
  };
  const ScratchFolder folder;
  const auto warnings = [&] {
    const char* doubtful = "model m { state y = 0; y' = cos(t); output top = max(y); solve { t1 = 9 } }";
    return std::string(compile(doubtful, {.cache_folder = folder.path()}).warnings());
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new Grouping));
  const std::string first = warnings();
  CHECK(warnings() == first);
  std::locale::global(before);
  CHECK(warnings() == first);
  CHECK(!first.empty());
}

TEST_CASE("models hold no descriptor, so a daemon that closes them all still gets the model it asks for") {
  CHECK(in_a_child([] {
          const Model first = compile_afresh("kernel a { output y = 1.5 }");
          closefrom(3);
          const Model second = compile_afresh("kernel b { output y = 2.5 }");
          return values_of(first.run(), "y")[0] == 1.5 && values_of(second.run(), "y")[0] == 2.5 &&
                 dup(0) == 3;
        }) == 0);
}

TEST_CASE("a run that is stopped already writes nothing") {
  std::stop_source source;
  source.request_stop();
  std::vector<double> x = {7};
  CHECK_THROWS_AS((void)decay().run({.outputs = {{"x", x}}, .stop = source.get_token()}), Cancelled);
  CHECK(x[0] == 7);
}

TEST_CASE("many threads compile into one cache, and run one model") {
  const ScratchFolder folder;
  const auto work = [&](std::uint64_t seed) {
    const Model own = compile(decay_source, {.cache_folder = folder.path()});
    const std::vector<double> expected =
        values_of(own.run({.samples = 5000, .seed = seed, .threads = 1}), "x");
    PreparedRun prepared = decay().prepare({.samples = 5000, .seed = seed, .threads = 2});
    bool is_same = decay().save() == own.save();
    for (int turn = 0; turn < 20; ++turn) {
      is_same &= values_of(decay().run({.samples = 5000, .seed = seed, .threads = 2}), "x") == expected;
      is_same &= values_of(prepared.run(), "x") == expected;
    }
    return is_same;
  };
  std::vector<std::future<bool>> threads;
  for (int seed = 0; seed < 6; ++seed) threads.push_back(std::async(std::launch::async, work, seed));
  for (std::future<bool>& thread : threads) CHECK(thread.get());
}

TEST_CASE("progress comes on the calling thread, and only rises") {
  std::vector<std::int64_t> seen;
  const std::thread::id caller = std::this_thread::get_id();
  const auto note = [&](std::int64_t finished, std::int64_t samples) {
    REQUIRE((samples == 500'000 && std::this_thread::get_id() == caller));
    seen.push_back(finished);
  };
  (void)decay().run({.samples = 500'000, .threads = 2, .progress = note});
  REQUIRE(seen.size() > 1);
  CHECK(std::ranges::is_sorted(seen));
  CHECK(seen.back() > seen.front());
}

TEST_CASE("another thread can stop a run") {
  std::stop_source source;
  std::promise<void> started;
  std::once_flag once;
  Request request = endless;
  request.stop = source.get_token();
  request.progress = [&](auto...) { std::call_once(once, [&] { started.set_value(); }); };
  std::future<Results> run = std::async(std::launch::async, [&] { return decay().run(request); });
  started.get_future().wait();
  source.request_stop();
  CHECK_THROWS_AS(run.get(), Cancelled);
}

TEST_CASE("what progress throws passes on, and a prepared run is sound after it") {
  int calls_left = 5;
  const auto give_up = [&](auto...) {
    if (calls_left-- == 0) throw std::range_error("enough");
  };
  PreparedRun prepared = decay().prepare({.samples = 500'000, .threads = 2, .progress = give_up});
  CHECK_THROWS_WITH_AS(prepared.run(), "enough", std::range_error);
  CHECK((values_of(prepared.run(), "x") == values_of(decay().run({.samples = 500'000}), "x")));
}

TEST_CASE("a prepared run refuses to run twice at once") {
  std::optional<PreparedRun> prepared;
  prepared = decay().prepare({.progress = [&](auto...) { prepared->run(); }});
  CHECK_THROWS_WITH_AS(prepared->run(), Contains("running already"), Error);
}

}  // namespace kernelc::testing
