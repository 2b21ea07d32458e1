// Usage: jit kepler.dsl
// Compiles the model at start-up, or loads a built one, and follows a circular orbit to three times.

#include <kernelc/kernelc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(kernelc_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", kernelc_error_message(error));
  kernelc_error_free(error);
  exit(1);
}

int main(int argc, char** argv) {
  kernelc_model* model = NULL;
  check(kernelc_load(argc > 1 ? argv[1] : "kepler.dsl", NULL, &model));

  const double ends[3] = {1, 2, 3};
  double r[3][3];
  const kernelc_input input = {.name = "t1", .data = ends, .type = KERNELC_F64, .rank = 1, .shape = {3}};
  const kernelc_result output = {.name = "r", .data = r, .type = KERNELC_F64, .rank = 2, .shape = {3, 3}};
  const kernelc_request request = {.inputs = &input, .input_count = 1, .outputs = &output, .output_count = 1};
  kernelc_report* report = NULL;
  check(kernelc_run(model, &request, &report));
  bool is_right = report->failed == 0;
  kernelc_report_free(report);
  kernelc_model_free(model);

  for (int i = 0; i < 3; ++i) {
    printf("t = %g: x = %.9f\n", ends[i], r[i][0]);
    is_right = is_right && fabs(r[i][0] - cos(ends[i])) < 1e-9;
  }
  return is_right ? 0 : 1;
}
