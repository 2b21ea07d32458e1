#include <stdio.h>

#include "stdio.h"

int precision_of_part(void);

int main(void) {
  if (precision_of_part() != KERNELC_F64) return 1;
  float y = 0;
  const kernelc_result output = stdio_result_y(&y, 1);
  const kernelc_request request = {.outputs = &output, .output_count = 1};
  kernelc_model* model = NULL;
  kernelc_report* report = NULL;
  if (stdio_load(&model) != NULL || kernelc_run(model, &request, &report) != NULL) return 1;
  printf("%g\n", y);
  return 0;
}
