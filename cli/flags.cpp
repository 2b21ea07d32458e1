#include "cli/flags.hpp"

#include <algorithm>
#include <set>

namespace kernelc::cli {
namespace {

using enum Flag::Form;

Flag isa_flag() {
  return {"--isa", "avx512|avx2|sse2|neon",
          "The instruction set (default: $KERNELC_ISA, else the widest here)"};
}

std::vector<Flag> with_model_flags(std::initializer_list<Flag> own) {
  std::vector<Flag> flags = {{"--name", "NAME", "The model or kernel to use, where the file has several"},
                             {"--precision", "f64|f32", "The width of a real (default: f64)"}};
  flags.insert(flags.end(), own);
  return flags;
}

/// For a command that makes a fit's code, and runs nothing.
std::vector<Flag> with_code_of_fit(std::vector<Flag> flags) {
  flags.insert(flags.end(), {
                                {"--fit", "NAME,...",
                                 "The code for `kernelc fit` of these names, with any bounds", repeated},
                                {"--match", "OUTPUT=DATA", "What that fit compares; may repeat", repeated},
                                {"--shared", "NAME,...", "The names that it shares", repeated},
                                {"--sd", "NAME", "What divides its differences", repeated},
                                {"--starts", "K", "With any K above 1, the fit takes several starts"},
                            });
  return flags;
}

}  // namespace

std::vector<Flag> check_flags() { return with_model_flags({}); }

std::vector<Flag> run_flags() {
  return with_model_flags({
      {"--in", "FILE", "Inputs by name, from a table with a header, a .npz or a folder of .npy; may repeat",
       repeated},
      {"--by", "HEADING", "Make a sample of the rows of --in that have one value in this column"},
      {"--column", "NAME=HEADING", "Read an input from a column of another name; may repeat", repeated},
      {"--levels", "NAME=A,B", "Read a column of words as 0, 1, ...; may repeat", repeated},
      {"--set", "NAME=VALUE", "One input: k=2, z=1+2i, r=[1,0,0], x=@x.npy or x=@x.csv; may repeat",
       repeated},
      {"--sweep", "NAME=LO:HI:COUNT[:log]",
       "Evenly spaced values, or a list as in k=1,2,5; several sweeps make a grid", repeated},
      {"-n", "N", "Samples, for each point of a sweep (default: as the inputs have, or 1)"},
      {"--repeat", "K", "K samples of each row of the inputs, with their own draws and statistics"},
      {"--seed", "S", "The seed of the random draws (default: 0)"},
      {"--sampling", "random|sobol|lhs",
       "How the draws of defaults and initial values are spread (default: random)"},
      {"--first", "I", "The index of the first sample, to replay part of a run (default: 0)"},
      {"--times", "LO:HI:COUNT", "Save the states at these times; also [1,2,4] or @FILE"},
      {"--keep", "A,B", "Only these results, params, `let`s or columns of --in, and status", repeated},
      {"--out", "FILE|DIR/",
       "Write every sample's results to a .npz or .csv file, or to a .npy each in a folder"},
      {"--resume", "", "Go on with the run in the folder of --out, or start it", bare},
      {"--plot", "FILE.svg", "Draw the results"},
      {"--graph", "Y:X", "Draw one result against another, as points; may repeat", repeated},
      {"--trace", "FILE.csv", "Write every step and event of one sample"},
      {"--json", "", "Print the report as JSON", bare},
      {"--threads", "T", "CPU threads (default: all that this process may use)"},
      {"--device", "auto|cpu|cuda", "Where to run (default: auto, by a cost model)"},
      {"--mode", "auto|graph|compacted|reordered|persistent",
       "How samples are scheduled (default: auto); the results are the same"},
      isa_flag(),
  });
}

std::vector<Flag> fit_flags() {
  std::vector<Flag> flags = {
      {"--fit", "NAME[=LO:HI],...", "The params and initial values to change, with any bounds", repeated},
      {"--match", "OUTPUT=DATA", "An output, and the input or output that it should equal; may repeat",
       repeated},
      {"--shared", "NAME,...", "Those of the fitted names that have one value for all the samples", repeated},
      {"--sd", "NAME", "The input or output that divides each difference, or one for each --match", repeated},
      {"--starts", "K", "Take the best of K fits; the others start from draws"},
  };
  std::ranges::copy(run_flags(), std::back_inserter(flags));
  return flags;
}

std::vector<Flag> sensitivity_flags() {
  std::vector<Flag> flags = with_model_flags({
      {"--of", "A,B", "The results, elements or `let`s to explain (default: the states and outputs)",
       repeated},
      {"-n", "N", "With k drawn inputs, N * (2k + 2) samples are run (default: 4096)"},
      {"--sampling", "sobol|lhs|random", "How the draws of the inputs are spread (default: sobol)"},
      {"--plot", "FILE.svg", "Draw the indices"},
  });
  const std::set<std::string> as_in_a_run = {"in",      "set",    "seed", "times", "json",
                                             "threads", "device", "mode", "isa"};
  std::ranges::copy_if(run_flags(), std::back_inserter(flags),
                       [&](const Flag& flag) { return as_in_a_run.contains(flag.key()); });
  return flags;
}

std::vector<Flag> vjp_flags() {
  std::vector<Flag> flags = {
      {"--of", "NAME[=VALUE]",
       "A result and its cotangent: a number, a list or @FILE (default: 1); may repeat", repeated},
      {"--wrt", "A,B", "The inputs that the gradients are by", repeated},
      {"--out", "FILE.npz", "Write the gradients, and each sample's status"},
  };
  const std::set<std::string> only_of_a_run = {"keep", "out", "resume", "plot", "graph", "trace", "json"};
  std::ranges::copy_if(run_flags(), std::back_inserter(flags),
                       [&](const Flag& flag) { return !only_of_a_run.contains(flag.key()); });
  return flags;
}

std::vector<Flag> build_flags() {
  return with_code_of_fit(with_model_flags({
      {"-o,--out", "DIR", "The folder for NAME.so, NAME.h and NAME.toml (required)", required},
      {"--cuda", "sm_80,sm_90", "Add code for these GPUs; needs NVRTC, but no GPU", repeated},
      {"--times", "", "Add code for runs with --times, at any times", optional_value},
      {"--keep", "A,B", "The states, vars and `let`s that such runs keep", repeated},
      {"--sweep", "NAME[I]", "Add code for runs that set or sweep this element; may repeat", repeated},
      {"--sampling", "sobol,lhs", "Add code for runs that spread their draws in these ways", repeated},
      {"--sensitivity", "", "Add code for `kernelc sensitivity`", bare},
      {"--wrt", "A,B", "Add code for gradients by these inputs", repeated},
      {"--module-name", "NAME", "Names the files and their functions (default: the model's name)"},
      {"--depfile", "FILE", "Write a Make rule that lists the source and its imports"},
      {"--as-source", "FILE", "Also write the module as C or C++, to compile into a program"},
  }));
}

std::vector<Flag> import_flags() {
  return {{"-o,--out", "FILE.dsl", "Write the source here (default: print it)"}};
}

std::vector<Flag> emit_flags() {
  return with_code_of_fit(with_model_flags({
      {"--as", "ir|cpp|asm|cuda|ptx", "The stage to print (required)", required},
      {"--after", "PASS", "Print the IR as this pass leaves it (default: the last)"},
      {"--device", "cpu|cuda", "Whose passes the IR goes through (default: cpu)"},
      {"--stiff", "", "Print the program for the samples that turn stiff", bare},
      {"--wrt", "A,B", "Print the program for gradients by these inputs"},
      {"--within-sample", "", "Print the CPU's program for runs of few samples", bare},
      isa_flag(),
      {"--arch", "sm_XY", "The GPU that PTX is for (default: sm_90)"},
  }));
}

}  // namespace kernelc::cli
