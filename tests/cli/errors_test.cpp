#include <fcntl.h>
#include <unistd.h>

#include "tests/cli/program.hpp"

namespace kernelc::testing {
namespace {

struct Mistake {
  std::string arguments;
  std::string message;
};

void check_refused(Program& program, const Mistake& mistake, int status) {
  CAPTURE(mistake.arguments);
  const Names files_before = files_in(program.folder.path());
  const Outcome outcome = program.run(mistake.arguments);
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  check_mentions(outcome.err, mistake.message);
  CHECK(files_in(program.folder.path()) == files_before);
}

TEST_CASE_FIXTURE(Program, "wrong usage has status 2") {
  const std::string run = "run decay.dsl --out x.npz ";
  for (const Mistake& mistake : std::vector<Mistake>{
           {"", "kernelc --help"},
           {"chekc decay.dsl", "did you mean `check`?"},
           {"run", "FILE is required"},
           {"cache", "kernelc cache --help"},
           {"emit decay.dsl", "--as is required"},
           {"emit decay.dsl --as cpp --after simplify", "--after goes only with --as ir"},
           {"emit decay.dsl --as rust", "--as: expected one of"},
           {"run decay.dsl --out x.xlsx", "must end in .npz or .csv"},
           {run + "-n -5", "kernelc: error: -n: expected a whole number"},
           {run + "-n", "-n needs a value"},
           {run + "-n 1 -n 2", "-n may be given only once"},
           {run + "-n 2.5", "`2.5`"},
           {run + "--seed -1", "--seed"},
           {run + "--seed 18446744073709551616", "--seed"},
           {run + "--first -1", "--first"},
           {run + "--threads 0", "--threads"},
           {run + "--thread 2", "did you mean `--threads`?"},
           {"decay.dsl", "did you mean `kernelc run decay.dsl`?"},
           {"run decay.dsl -o x.csv", "did you mean `--out`?"},
           {run + "--samples 2", "did you mean `-n`?"},
           {run + "k=2", "did you mean `--set k=2`?"},
           {run + "1000", "`-n N`"},
           {run + "--decay_rate 2", "`--set NAME=VALUE`"},
           {run + "--set k=1,x=2", "a --set of its own"},
           {run + "--set method=rk4", "in the model's `solve`"},
           {run + "--precision f16", "f64, f32"},
           {run + "--isa mmx", "--isa"},
           {run + "--keep x,,t", "--keep"},
           {run + "--set k", "NAME=VALUE"},
           {run + "--sweep k=1:2", "expected LO:HI:COUNT"},
           {run + "--sweep k=1:2:3 --set k=1", "--set gives `k` too"},
       }) {
    check_refused(*this, mistake, 2);
  }
}

TEST_CASE_FIXTURE(Program, "a bad model, input or environment has status 1, and spares an earlier result") {
  folder.write("bad.dsl", "model bad {\n  state x = 1\n  x' = -rate * x\n  solve { t1 = 1 }\n}\n");
  folder.write("gap.csv", "k,x\n1,2\n3,\n");
  folder.write("two.csv", "k\n1\n2\n");
  folder.write("x.npz", "earlier");
  const std::string run = "run decay.dsl --out x.npz ";
  for (const Mistake& mistake : std::vector<Mistake>{
           {"check bad.dsl", "bad.dsl:3:9: error"},
           {"emit decay.dsl --as ir --after divide_once",
            "no pass `divide_once` for cpu; they are lower, differentiate"},
           {"emit bad.dsl --as ir", "bad.dsl:3:9: error"},
           {"run bad.dsl --out y.csv", "bad.dsl:3:9: error"},
           {"run absent.dsl --out y.csv", "absent.dsl"},
           {"run decay.dsl --out absent/y.csv", "cannot write absent/y.csv"},
           {run + "--name other", "other"},
           {run + "--in gap.csv", "kernelc: error: gap.csv, line 3, column 2"},
           {run + "--in absent.csv", "absent.csv"},
           {run + "--in two.csv -n 3", "two.csv"},
           {run + "--set kk=1", "did you mean `k`?"},
           {run + "--set k=[[1,2]]", "(1, 2)"},
           {run + "--keep speed", "speed"},
           {run + "--first 9223372036854775807 -n 2", "first"},
       }) {
    check_refused(*this, mistake, 1);
  }
  environment["KERNELC_ISA"] = "mmx";
  check_refused(*this, {run, "KERNELC_ISA"}, 1);
  CHECK(text_of("x.npz") == "earlier");
}

TEST_CASE_FIXTURE(Program, "a sweep that never reaches its high end gets a warning") {
  check_mentions(succeed("run decay.dsl --sweep k=0:0.1:1").err, "a COUNT of 1 gives only 0");
  CHECK(succeed("run decay.dsl --sweep k=2:2.0:1").err.empty());
}

TEST_CASE_FIXTURE(Program, "failed samples have status 3, with every result written") {
  const Outcome outcome = run("run decay.dsl --set k=[1,nan,1] --set max_steps=[999,999,2] --out x.npz");
  CHECK(outcome.status == 3);
  check_mentions(outcome.err, "2 of 3 samples failed");
  check_mentions(outcome.err, "1 non_finite: sample 1");
  CHECK(ints(array_in("x.npz", "status")) == Ints{0, 4, 2});
}

TEST_CASE_FIXTURE(Program, "a report that cannot be written is an error") {
  const int full = open("/dev/full", O_WRONLY);
  REQUIRE(full >= 0);
  const Outcome outcome = finish(start("run decay.dsl --json", full));
  close(full);
  CHECK(outcome.status == 1);
  check_mentions(outcome.err, "cannot write to standard output");
}

}  // namespace
}  // namespace kernelc::testing
