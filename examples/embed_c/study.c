// Does what `kernelc run kepler.dsl --sweep mu=1:2:1000 --out orbits.csv --json` does.

#include <kernelc/commands.h>
#include <stdio.h>
#include <stdlib.h>

static void check(kernelc_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", kernelc_error_message(error));
  kernelc_error_free(error);
  exit(1);
}

int main(int argc, char** argv) {
  const kernelc_setting settings[] = {{.key = "sweep", .value = "mu=1:2:1000"},
                                      {.key = "out", .value = "orbits.csv"}};
  const kernelc_command command = {
      .file = argc > 1 ? argv[1] : "kepler.dsl", .settings = settings, .setting_count = 2};
  kernelc_outcome* outcome = NULL;
  check(kernelc_run_study(&command, &outcome));
  char* json = NULL;
  check(kernelc_outcome_report(outcome, KERNELC_JSON_REPORT, &json));
  fputs(json, stdout);
  const bool is_right = outcome->report->samples == 1000 && outcome->report->failed == 0;
  kernelc_text_free(json);
  kernelc_outcome_free(outcome);
  return is_right ? 0 : 1;
}
