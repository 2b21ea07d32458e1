// Does what `kernelc run kepler.dsl --sweep e=0:0.9:10 --repeat 100 --out orbits.csv --json` does.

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
  const kernelc_setting settings[] = {{"sweep", "e=0:0.9:10"}, {"repeat", "100"}, {"out", "orbits.csv"}};
  const kernelc_command command = {
      .file = argc > 1 ? argv[1] : "kepler.dsl", .settings = settings, .setting_count = 3};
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
