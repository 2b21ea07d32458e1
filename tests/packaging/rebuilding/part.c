#include "stdio.h"

int precision_of_part(void) {
  kernelc_model* model = NULL;
  return stdio_load(&model) == NULL ? kernelc_describe(model)->precision : 0;
}
