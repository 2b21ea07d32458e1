#include "bench/robertson_cvode.hpp"

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <thread>

namespace kernelc::bench::robertson {
namespace {

using Rates = std::array<double, 3>;

int slope(double /*t*/, N_Vector state, N_Vector result, void* rates) {
  const Rates& k = *static_cast<const Rates*>(rates);
  const double* y = NV_DATA_S(state);
  const double decay = k[0] * y[0] - k[2] * y[1] * y[2];
  const double pairing = k[1] * y[1] * y[1];
  std::ranges::copy(std::array{-decay, decay - pairing, pairing}, NV_DATA_S(result));
  return 0;
}

int jacobian(double /*t*/, N_Vector state, N_Vector /*slope*/, SUNMatrix result, void* rates,
             N_Vector /*work*/, N_Vector /*work*/, N_Vector /*work*/) {
  const Rates& k = *static_cast<const Rates*>(rates);
  const double* y = NV_DATA_S(state);
  const double pairing = 2 * k[1] * y[1];
  const std::array by_columns = {-k[0],   k[0],        0.0,          k[2] * y[2], -k[2] * y[2] - pairing,
                                 pairing, k[2] * y[1], -k[2] * y[1], 0.0};
  std::ranges::copy(by_columns, SM_DATA_D(result));
  return 0;
}

SUNContext new_context() {
  SUNContext context = nullptr;
  SUNContext_Create({}, &context);
  return context;
}

class Solver {
 public:
  Solver(Tolerances tolerances, CvodeOptions options) {
    N_VEnableFusedOps_Serial(y_, SUNTRUE);
    N_VConst(0, y_);
    CVodeInit(memory_, slope, 0, y_);
    CVodeSetUserData(memory_, &rates_);
    CVodeSStolerances(memory_, tolerances.rtol, tolerances.atol);
    CVodeSetLinearSolver(memory_, linear_solver_, matrix_);
    CVodeSetJacFn(memory_, jacobian);
    CVodeSetMaxNumSteps(memory_, 20'000);
#if SUNDIALS_VERSION_MAJOR < 7
    // The search for tolerances tries some that fail.
    CVodeSetErrFile(memory_, nullptr);
#endif
    if (options.refreshes_matrix) {
      CVodeSetLSetupFrequency(memory_, 1);
      CVodeSetJacEvalFrequency(memory_, 1);
    }
    if (options.resizes_freely) CVodeSetEtaFixedStepBounds(memory_, 0, 1.05);
  }
  ~Solver() {
    CVodeFree(&memory_);
    SUNLinSolFree(linear_solver_);
    SUNMatDestroy(matrix_);
    N_VDestroy(y_);
    SUNContext_Free(&context_);
  }
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  /// Gives the number of attempts.
  long solve(std::span<const double> rates, std::span<double> end) {
    std::ranges::copy(rates, rates_.begin());
    std::ranges::copy(std::array{1.0, 0.0, 0.0}, NV_DATA_S(y_));
    CVodeReInit(memory_, 0, y_);
    double t = 0;
    if (CVode(memory_, 1e5, y_, &t, CV_NORMAL) < 0) N_VConst(std::numeric_limits<double>::quiet_NaN(), y_);
    std::copy_n(NV_DATA_S(y_), end.size(), end.begin());
    long accepted = 0;
    long rejected = 0;
    CVodeGetNumSteps(memory_, &accepted);
    CVodeGetNumErrTestFails(memory_, &rejected);
    return accepted + rejected;
  }

 private:
  Rates rates_{};
  SUNContext context_ = new_context();
  N_Vector y_ = N_VNew_Serial(3, context_);
  SUNMatrix matrix_ = SUNDenseMatrix(3, 3, context_);
  SUNLinearSolver linear_solver_ = SUNLinSol_Dense(y_, matrix_, context_);
  void* memory_ = CVodeCreate(CV_BDF, context_);
};

}  // namespace

Solutions solve_by_cvode(std::span<const double> rates, Tolerances tolerances, CvodeOptions options,
                         int threads) {
  std::vector<double> y(rates.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<long> steps = 0;
  const auto work = [&] {
    Solver solver(tolerances, options);
    for (std::size_t at = next.fetch_add(3); at < rates.size(); at = next.fetch_add(3))
      steps += solver.solve(rates.subspan(at, 3), std::span(y).subspan(at, 3));
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < threads; ++i) helpers.emplace_back(work);
  work();
  helpers.clear();
  return {std::move(y), static_cast<double>(steps)};
}

std::string cvode_version() { return SUNDIALS_VERSION; }

}  // namespace kernelc::bench::robertson
