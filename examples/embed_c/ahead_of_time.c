// Runs a module that was built and linked with this program, so it needs no .dsl file and no LLVM.

#include <math.h>
#include <stdio.h>

#include "kepler.h"

int main(void) {
  const double ends[2] = {1, 2};
  double r[2][3];
  const kernelc_input input = kepler_each_solve_t1(ends, 2);
  const kernelc_result output = kepler_result_r(&r[0][0], 2);
  const kernelc_request request = {.inputs = &input, .input_count = 1, .outputs = &output, .output_count = 1};

  kernelc_model* model = NULL;
  kernelc_report* report = NULL;
  kernelc_error* error = kepler_load(&model);
  if (error == NULL) error = kernelc_run(model, &request, &report);

  const bool is_right = error == NULL && report->failed == 0 && fabs(r[1][0] - cos(2)) < 1e-9;
  if (error == NULL) printf("after 2 radians of a circle, x = %.9f\n", r[1][0]);
  if (error != NULL) fprintf(stderr, "%s\n", kernelc_error_message(error));
  kernelc_error_free(error);
  kernelc_report_free(report);
  kernelc_model_free(model);
  return is_right ? 0 : 1;
}
