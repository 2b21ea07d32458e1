#pragma once

#include <ida/ida.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>
#include <limits>

#include "bench/card/arms/native.hpp"

namespace kernelc::card {

/// SUNDIALS' IDA with a dense solver. A `System` is made of a sample's inputs, and gives its residuals, their
/// Jacobian by rows, and a consistent start. Its `differential` unknowns come first, and its `floors` are the
/// ratios of `atol` to `rtol`.
template <class System>
class Ida {
 public:
  using State = Vector<System::size>;

  Ida() {
    N_VEnableFusedOps_Serial(y_, SUNTRUE);
    N_VEnableFusedOps_Serial(slope_, SUNTRUE);
    N_VConst(0, y_);
    N_VConst(0, slope_);
    IDAInit(memory_, residuals, 0, y_, slope_);
    IDASetUserData(memory_, &system_);
    IDASetLinearSolver(memory_, linear_solver_, matrix_);
    IDASetJacFn(memory_, jacobian);
    IDASetMaxNumSteps(memory_, 1'000'000);
#if SUNDIALS_VERSION_MAJOR < 7
    // The search for a tolerance tries some that fail.
    IDASetErrFile(memory_, nullptr);
#endif
    // A small matrix costs less than the iterations that a stale one takes.
    IDASetDeltaCjLSetup(memory_, 0);
    // With the algebraic unknowns in the error test, the amplifier takes many times the steps.
    N_VConst(0, is_differential_);
    std::fill_n(NV_DATA_S(is_differential_), System::differential, 1.0);
    IDASetId(memory_, is_differential_);
    IDASetSuppressAlg(memory_, SUNTRUE);
  }
  ~Ida() {
    IDAFree(&memory_);
    SUNLinSolFree(linear_solver_);
    SUNMatDestroy(matrix_);
    for (N_Vector vector : {y_, slope_, atol_, is_differential_}) N_VDestroy(vector);
    SUNContext_Free(&context_);
  }
  Ida(const Ida&) = delete;
  Ida& operator=(const Ida&) = delete;

  Steps solve(const System& system, double tolerance, State& end) {
    system_ = system;
    state_of(y_) = System::start;
    state_of(slope_) = system.first_slope();
    std::ranges::transform(System::floors, NV_DATA_S(atol_), [&](double floor) { return tolerance * floor; });
    IDAReInit(memory_, 0, y_, slope_);
    IDASVtolerances(memory_, tolerance, atol_);
    double t = 0;
    const bool has_failed = IDASolve(memory_, System::end_time, &t, y_, slope_, IDA_NORMAL) < 0;
    if (has_failed) N_VConst(std::numeric_limits<double>::quiet_NaN(), y_);
    end = state_of(y_);
    long accepted = 0;
    long rejected = 0;
    IDAGetNumSteps(memory_, &accepted);
    IDAGetNumErrTestFails(memory_, &rejected);
    return {static_cast<std::int32_t>(accepted), static_cast<std::int32_t>(rejected)};
  }

 private:
  static State& state_of(N_Vector vector) { return *reinterpret_cast<State*>(NV_DATA_S(vector)); }

  static int residuals(double t, N_Vector y, N_Vector slope, N_Vector result, void* system) {
    state_of(result) = static_cast<const System*>(system)->residuals(t, state_of(y), state_of(slope));
    return 0;
  }

  static int jacobian(double /*t*/, double slope_by_y, N_Vector y, N_Vector /*slope*/, N_Vector /*residuals*/,
                      SUNMatrix result, void* system, N_Vector /*work*/, N_Vector /*work*/,
                      N_Vector /*work*/) {
    const auto rows = static_cast<const System*>(system)->jacobian(state_of(y), slope_by_y);
    for (int row = 0; row < System::size; ++row)
      for (int column = 0; column < System::size; ++column)
        SM_ELEMENT_D(result, row, column) = rows[row][column];
    return 0;
  }

  static SUNContext new_context() {
    SUNContext context = nullptr;
    SUNContext_Create({}, &context);
    return context;
  }

  System system_{};
  SUNContext context_ = new_context();
  N_Vector y_ = N_VNew_Serial(System::size, context_);
  N_Vector slope_ = N_VNew_Serial(System::size, context_);
  N_Vector atol_ = N_VNew_Serial(System::size, context_);
  N_Vector is_differential_ = N_VNew_Serial(System::size, context_);
  SUNMatrix matrix_ = SUNDenseMatrix(System::size, System::size, context_);
  SUNLinearSolver linear_solver_ = SUNLinSol_Dense(y_, matrix_, context_);
  void* memory_ = IDACreate(context_);
};

/// Each thread keeps one solver for all its samples.
template <class System, std::size_t inputs>
void solve_by_ida(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance,
                  int threads) {
  solve_each<inputs, System::size>(count, start, end, steps, threads,
                                   [&](const Vector<inputs>& input, Vector<System::size>& result) {
                                     thread_local Ida<System> solver;
                                     return solver.solve({input}, tolerance, result);
                                   });
}

}  // namespace kernelc::card
