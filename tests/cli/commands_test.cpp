#include "module/isa.hpp"
#include "tests/cli/program.hpp"

namespace kernelc::testing {
namespace {

TEST_CASE_FIXTURE(Program, "a warm start needs no compiler, until the cache is cleared") {
  use_empty_cache();
  check_mentions(succeed("run decay.dsl --json").out, R"("cache":"miss")");
  check_mentions(succeed("cache info").out, "modules: 1\n");

  environment["KERNELC_COMPILE_HELPER"] = folder.path() / "no-such-helper";
  check_mentions(succeed("run decay.dsl --json -n 5 --set k=3 --set rtol=1e-3").out, R"("cache":"hit")");
  check_mentions(succeed("cache clear").out, "removed 1 module ");
  const Outcome cold = run("run decay.dsl");
  CHECK(cold.status == 1);
  check_mentions(cold.err, "no-such-helper");
}

TEST_CASE_FIXTURE(Program, "an import that changes but keeps its size and time is compiled again") {
  folder.write("main.dsl",
               "import \"level.dsl\"\nmodel flat {\n  state x = level\n  x' = 0\n  solve { t1 = 1 }\n}\n");
  const std::filesystem::path import_file = folder.write("level.dsl", "const level = 2\n");
  const auto written = std::filesystem::last_write_time(import_file);
  succeed("run main.dsl --keep x --out x.csv");
  CHECK(text_of("x.csv") == "x,status\n2,ok\n");

  std::filesystem::last_write_time(folder.write("level.dsl", "const level = 3\n"), written);
  check_mentions(succeed("run main.dsl --keep x --out x.csv --json").out, R"("cache":"miss")");
  CHECK(text_of("x.csv") == "x,status\n3,ok\n");
}

TEST_CASE_FIXTURE(Program, "check passes a good file without a word on standard output") {
  CHECK(succeed("check decay.dsl --name decay --precision f32").out.empty());
}

TEST_CASE_FIXTURE(Program, "emit prints each stage") {
  const std::string ir = succeed("emit decay.dsl --as ir").out;
  check_mentions(ir, "f64");
  check_mentions(succeed("emit decay.dsl --as cpp").out, "extern \"C\"");
  check_mentions(succeed("emit decay.dsl --as asm").out, ".text");
  CHECK(succeed("emit decay.dsl --as ir --precision f32").out != ir);
}

TEST_CASE_FIXTURE(Program, "emit prints the IR after any pass") {
  folder.write("square.dsl", "kernel square { param x; output slope = diff(x * x, x) }");
  check_mentions(succeed("emit square.dsl --as ir --after lower").out, "derivative");
  const std::string differentiated = succeed("emit square.dsl --as ir --after differentiate").out;
  check_mentions(differentiated, "multiply");
  CHECK(differentiated.find("derivative") == std::string::npos);
  check_mentions(succeed("emit decay.dsl --as ir --after simplify").out, "rough_pow");
  CHECK(succeed("emit decay.dsl --as ir --after expand_for_cpu").out.find("rough_pow") == std::string::npos);
  check_mentions(succeed("emit decay.dsl --as ir --device cuda --after probe_by_bits").out, "rough_pow");
}

TEST_CASE_FIXTURE(Program, "the bytes before a module's first function can be read, as UBSan does") {
  const std::string assembly = succeed("emit decay.dsl --as asm").out;
  check_mentions(assembly.substr(0, assembly.find("Begin function")), ".zero\t16");
}

TEST_CASE_FIXTURE(Program, "--isa wins over KERNELC_ISA, and one that this CPU lacks is refused") {
  const std::string foreign = runs_here(Isa::neon) ? "sse2" : "neon";
  const std::string native(info(best_isa()).name);
  environment["KERNELC_ISA"] = foreign;
  const Outcome refused = run("run decay.dsl");
  CHECK(refused.status == 1);
  check_mentions(refused.err, foreign);
  check_mentions(succeed("run decay.dsl --json --isa " + native).out, R"("isa":")" + native);
}

TEST_CASE_FIXTURE(Program, "info, --version and --help describe the program") {
  const std::string version = succeed("--version").out;
  CHECK(version.starts_with("kernelc "));
  const std::string description = succeed("info").out;
  CHECK(description.starts_with(version));
  check_mentions(description, "cache: " + environment["KERNELC_CACHE_DIR"]);
  check_mentions(description, "GPU: ");

  check_mentions(succeed("--help").out, "Exit status");
  check_mentions(succeed("cache --help").out, "clear");
  const std::string help = succeed("run --help").out;
  for (const char* option : {"--name", "--in", "--set", "--sweep", "-n", "--seed", "--first", "--out",
                             "--keep", "--threads", "--precision", "--json", "--isa", "--device", "--mode"}) {
    check_mentions(help, std::string("  ") + option + ' ');
  }
}

}  // namespace
}  // namespace kernelc::testing
