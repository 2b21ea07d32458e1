#include "cli/help.hpp"

#include <map>

namespace kernelc::cli {
namespace {

const std::string statuses = R"(
Exit status: 0 success; 1 bad model, input or environment; 2 wrong usage)";

const std::string cache_variables = R"(
  KERNELC_CACHE_DIR        The cache's folder (default: kernelc under $XDG_CACHE_HOME or ~/.cache)
  KERNELC_CACHE_LIMIT      Its largest size (default: 512M); what was used longest ago goes first)";

const std::string compiler_variables = R"(
  KERNELC_COMPILE_HELPER   The path of kernelc-compile
  KERNELC_COMPILE_TIMEOUT  The seconds that it may take (default: 600)
  KERNELC_NVRTC            The NVRTC library to open
  KERNELC_PYTHON_PATH      Folders of Python packages, in which to look for NVRTC
  KERNELC_VERIFY_IR        If set, the compiler checks its IR after every pass)";

const std::string run_variables = R"(
  KERNELC_CUDA_DRIVER      The CUDA driver library to open
  KERNELC_ISA              The default of --isa
  KERNELC_MPI              0 makes each process under mpirun a job of its own
  OMP_NUM_THREADS          A cap on the default of --threads
  TMPDIR                   Where large inputs wait during a run (default: /var/tmp))";

}  // namespace

std::string help_footer(std::string_view command) {
  const std::string environment = ".\n\nEnvironment:";
  const std::string of_a_run = statuses + "; 3 some samples failed" + environment + cache_variables +
                               compiler_variables + run_variables;
  const std::map<std::string_view, std::string> footers = {
      {"kernelc", R"(`kernelc COMMAND --help` lists a command's options.

Examples:
  kernelc check examples/pendulum.dsl
  kernelc run examples/kepler.dsl -n 1000000 --out orbits.npz
  kernelc build examples/kepler.dsl -o modules
)" + of_a_run},
      {"check", R"(It prints nothing for a sound file. Without --name it checks every model and kernel.

Examples:
  kernelc check examples/pendulum.dsl
)" + statuses + '.'},
      {"run", R"(An input is a param, an array, a state's initial value, or a numeric key of `solve`.

Examples:
  kernelc run examples/kepler.dsl -n 1000000 --out orbits.npz
  kernelc run examples/lorenz.dsl --sweep rho=0:21:100 --set t1=5
  kernelc run examples/lorenz.dsl --times 0:20:2001 --plot lorenz.svg --graph z:x
  kernelc run examples/resonator.dsl --sweep frequency=2e9:8e9:1001 --out s21.csv
  kernelc run examples/dosing.toml --plot dosing.svg
  mpirun -n 4 --bind-to none kernelc run examples/kepler.dsl -n 1e8 --out orbits/ --resume
)" + of_a_run},
      {"fit",
       R"(Each fit starts from the values that the inputs or the defaults give. Its results are those of a run
at the optimum, each fitted NAME and NAME.se, fit.cost, fit.iterations and fit.converged.

Examples:
  kernelc fit examples/pixel.dsl -n 10000 --fit amplitude=0:,lifetime=0.1:20,background --match decay=counts --plot pixels.svg
)" + statuses +
           "; 3 some fits failed or did not converge" + environment + cache_variables + compiler_variables +
           run_variables},
      {"sensitivity",
       R"(It gives Sobol's first-order and total indices by each input that is drawn and not set.

Examples:
  kernelc sensitivity examples/ishigami.dsl --of y -n 8192 --plot ishigami.svg
)" + statuses +
           environment + cache_variables + compiler_variables + run_variables},
      {"vjp",
       R"(It gives the gradients of the sum, over all samples, of each cotangent times its result.

Examples:
  kernelc vjp examples/lotka_volterra.dsl --of prey --wrt birth,death --sweep birth=1:2:5 --set death=3
)" + statuses +
           environment + cache_variables + compiler_variables + run_variables},
      {"build", R"(Examples:
  kernelc build examples/kepler.dsl -o modules
  kernelc run modules/kepler.so -n 1000000
)" + statuses + environment +
                    compiler_variables},
      {"import", R"(The other commands take an SBML file as it is, and give the same results as its source.

Examples:
  kernelc import examples/enzyme.xml -o enzyme.dsl
)" + statuses + '.'},
      {"emit", R"(Only ptx needs NVRTC, and nothing needs a GPU.

Examples:
  kernelc emit examples/lorenz.dsl --as asm --isa avx2
  kernelc emit examples/duffing.dsl --as ir --after differentiate
)" + statuses + environment +
                   compiler_variables},
      {"cache", "Examples:\n  kernelc cache info\n" + statuses + environment + cache_variables},
      {"info", "It shows the CPU, threads, GPUs, compilers and cache.\n\nExamples:\n  kernelc info\n" +
                   statuses + '.'},
  };
  return footers.at(command);
}

}  // namespace kernelc::cli
