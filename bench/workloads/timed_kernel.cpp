// kernelc's arm in the benchmarks. It runs a kernel once and saves the results to be checked. Then, for each
// number on standard input, it makes that many calls and prints the seconds that they took.

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <iostream>

#include "bench/timings.hpp"
#include "cache/cache.hpp"
#include "runtime/model.hpp"
#include "runtime/prepared_run.hpp"
#include "study/files/npz_writer.hpp"
#include "study/inputs/assembly.hpp"

namespace kernelc::bench {
namespace {

struct Options {
  std::string file;
  std::string name;
  std::string in;
  std::string out;
  std::vector<std::string> keep;
  int threads = 0;
  bool f32 = false;
  bool unprepared = false;
};

/// `call` gives a `RunResult`, or a reference to one.
template <class Call>
void serve(const Options& options, const Call& call) {
  study::AtomicFile file(options.out);
  study::write_npz(file, call().results);
  file.commit();
  for (std::int64_t calls = 0; std::cin >> calls;) {
    const Stopwatch stopwatch;
    for (std::int64_t i = 0; i < calls; ++i) static_cast<void>(call());
    fmt::print("{}\n", stopwatch.seconds());
    std::fflush(stdout);
  }
}

void run(const Options& options) {
  const Model model = Model::load(options.file, {.name = options.name,
                                                 .precision = options.f32 ? Precision::f32 : Precision::f64,
                                                 .cache_folder = cache::default_folder()});
  const study::Ensemble ensemble =
      study::assemble_ensemble({.files = {options.in}}, model.description(),
                               [](std::string_view text) { fmt::print(stderr, "{}\n", text); });
  RunRequest request{
      .keep = options.keep, .threads = options.threads, .device = Device::cpu, .fixed_tables = true};
  if (options.keep.empty()) request.keep.reset();
  for (const study::SharedInput& input : ensemble.shared)
    request.inputs.push_back({input.info->name, input.values, input.origin});
  std::vector<Array> rows;
  for (const study::VaryingInput& input : ensemble.varying)
    request.inputs.push_back(
        {input.info->name, rows.emplace_back(input.rows(0, ensemble.samples)), input.origin});
  if (options.unprepared) return serve(options, [&] { return model.run(request); });
  PreparedRun prepared = model.prepare(request);
  serve(options, [&]() -> const RunResult& { return prepared.run(); });
}

}  // namespace
}  // namespace kernelc::bench

int main(int argc, char** argv) try {
  kernelc::bench::Options options;
  CLI::App app("Times calls of a kernel, as many as each line of standard input asks for.");
  app.add_option("FILE", options.file, "A .dsl file")->required();
  app.add_option("--name", options.name, "The kernel, where the file has several");
  app.add_option("--in", options.in, "The inputs, as a .npz")->required();
  app.add_option("--out", options.out, "Where the first call's results go, as a .npz")->required();
  app.add_option("--keep", options.keep, "Only these results")->delimiter(',');
  app.add_option("--threads", options.threads, "CPU threads");
  app.add_flag("--f32", options.f32, "Use single precision");
  app.add_flag("--unprepared", options.unprepared, "Bind the inputs in each call, and so fit their splines");
  CLI11_PARSE(app, argc, argv);
  kernelc::bench::run(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "timed_kernel: %s\n", error.what());
  return 1;
}
