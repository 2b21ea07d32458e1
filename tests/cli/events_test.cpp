#include "tests/cli/program.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(Program, "a stop is no failure, a `var` is an input, and a file of times sizes a result") {
  folder.write("fall.dsl", R"(
    model fall {
      array times[n]
      state x = 1; var speed = 1
      x' = -speed
      when x < 0 { stop }
      output seen = speed at times
      solve { t1 = 10 }
    })");
  folder.write("times.csv", "time\n0\n0.25\n0.75\n");
  const std::string command = "run fall.dsl --set times=@times.csv --sweep speed=1:2:2";
  const Outcome summary = succeed(command);
  check_mentions(summary.out, "fall: 2 samples, all stopped\n");
  CHECK(summary.err.empty());
  check_mentions(succeed(command + " --json").out, R"("seen":{"mean":[1.5,1.5,1.0])");
  succeed(command + " --keep speed,seen --out x.csv");
  CHECK(text_of("x.csv") ==
        "initial.speed,speed,seen[0],seen[1],seen[2],status\n1,1,1,1,1,stopped\n2,2,2,2,nan,stopped\n");
}

TEST_CASE_FIXTURE(Program, "a stiff model that runs out of steps under a named method is told the remedy") {
  folder.write("decay.dsl",
               "model decay { param k; state x = 1; x' = -k * x; solve { t1 = 1; method = dopri5 } }");
  const Outcome stiff = run("run decay.dsl --set k=1e7 --set max_steps=1000 --keep x");
  CHECK(stiff.status == 3);
  check_mentions(stiff.err, "the model looks stiff");
  check_mentions(stiff.err, "`method = rodas4`");
  const Outcome short_of_steps = run("run decay.dsl --set k=1 --set max_steps=2");
  CHECK(short_of_steps.status == 3);
  CHECK(short_of_steps.err.find("stiff") == std::string::npos);
}

}  // namespace kernelc::testing
