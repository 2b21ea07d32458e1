// All that the `kernelc` command can do, for C. The command itself only calls these, so the bytes are the
// same. The conventions are those of <kernelc/kernelc.h>.
#pragma once

#include <kernelc/kernelc.h>

#ifdef __cplusplus
extern "C" {
#endif

/// One option: `--sweep k=1,2` is {"sweep", "k=1,2"}. A flag's value is "true". A key may repeat where the
/// option may.
typedef struct kernelc_setting {
  const char* key;
  const char* value;
  /// In place of the value, for `set`, `sweep` and `times`. It must be on the host, and is copied.
  const kernelc_input* array;
} kernelc_setting;

/// A column of a table in memory, which is read by the rules of `--in`.
typedef struct kernelc_column {
  /// Its name is the heading, and its first axis is the rows.
  kernelc_input values;
  const char* const* texts;  ///< in place of the data and the type: UTF-8 for each row
  bool is_index;             ///< spares the warning if it gives no input
  uint64_t reserved[2];
} kernelc_column;

/// Which results of a study are there to look at afterwards.
enum {
  KERNELC_HOLD_WHAT_FITS = 0,  ///< all, if they take up to 64 MiB or are written to a folder or a .npz
  KERNELC_HOLD_ALL,
  KERNELC_HOLD_NOTHING,
};

enum {
  KERNELC_WARNING = 1,  ///< with no prefix and no final line break
  KERNELC_DIAGNOSTICS,  ///< the compiler's warnings, ready to print
};
typedef void (*kernelc_notify)(void* context, int32_t kind, const char* text);

/// Only `context` has to outlive the call that takes it, and then only while an outcome does.
typedef struct kernelc_command {
  const char* file;  ///< source; for a study also a built module, or a study file that the settings overrule
  const kernelc_setting* settings;
  size_t setting_count;
  const char* cache_folder;  ///< empty for no cache
  kernelc_progress progress;
  kernelc_notify notify;
  void* context;
  // The rest is for a study.
  const kernelc_model* model;  ///< in place of the file
  const kernelc_column* columns;
  size_t column_count;
  int32_t holding;
  /// Shares the study among the processes of `mpirun`, which must all make this call, on their main thread.
  /// After an error, the process should exit; that ends the others.
  bool uses_mpi;
  uint64_t reserved[8];
} kernelc_command;

/// For each text that these functions give.
void kernelc_text_free(char* text);

// Studies: `kernelc run`, and with the settings `fit` and `match`, `kernelc fit`.

typedef struct kernelc_outcome {
  /// A result that is not held has no data. With `times`, the last is `t`, which has no sample axis.
  const kernelc_report* report;
  /// For each result, the name of its times, as `t` or `y.times`; or null if it is not saved at several.
  const char* const* times_of;
  bool is_read_only;  ///< the results are mapped from their folder
  /// For each result, the name of its `length`, or null. Here each sample is padded to the longest.
  const char* const* length_of;
} kernelc_outcome;

/// Runs every sample and writes the files that the settings name, in memory that does not grow with the
/// number of samples, but for the results that are held. Under MPI, ranks other than 0 get a null outcome.
kernelc_error* kernelc_run_study(const kernelc_command* command, kernelc_outcome** outcome);
/// The outcome of a `kernelc_run` that is over, where `command` has its model, inputs, seed and first sample.
/// The report's arrays must be on the host, and outlive the outcome.
kernelc_error* kernelc_review(const kernelc_command* command, const kernelc_report* report,
                              kernelc_outcome** outcome);
void kernelc_outcome_free(kernelc_outcome* outcome);

// These look at an outcome. If they need results that are not held, they run the samples again.

enum {
  KERNELC_STANDARD_OUTPUT = 0,  ///< what the command prints there: one of the next two, or nothing
  KERNELC_TEXT_REPORT,
  KERNELC_JSON_REPORT,
  KERNELC_STATISTICS,      ///< the `stats` of the JSON report
  KERNELC_FAILURE_NOTICE,  ///< empty if no sample failed, and every fit converged
};
kernelc_error* kernelc_outcome_report(kernelc_outcome* outcome, int32_t which, char** text);
/// The settings may be `keep` and `graph`. With none, they are the study's own.
kernelc_error* kernelc_outcome_plot(kernelc_outcome* outcome, const kernelc_setting* settings, size_t count,
                                    char** svg);
/// Why the sample in that row failed: the file, the line and the values.
kernelc_error* kernelc_outcome_explain(kernelc_outcome* outcome, int64_t row, char** reason);
/// What `--trace` writes for the sample in that row.
kernelc_error* kernelc_outcome_trace(kernelc_outcome* outcome, int64_t row, char** csv);
/// One result: for each sample, the times at which it saved that output.
kernelc_error* kernelc_outcome_times(kernelc_outcome* outcome, const char* output, kernelc_report** times);

/// The `stats` of the JSON report, for any results on the host that include `status`.
kernelc_error* kernelc_statistics(const kernelc_result* results, size_t count, char** json);

/// Reads a study's inputs and runs nothing. Gives them as results, and the model with the code that `times`,
/// `keep` and elements such as `x[0]` need, for `kernelc_run` or `kernelc_prepare`. The times are
/// `solve.times`.
kernelc_error* kernelc_read_inputs(const kernelc_command* command, kernelc_model** model,
                                   kernelc_report** inputs);

// The other commands. Each gives what the command prints on standard output.

kernelc_error* kernelc_check(const kernelc_command* command, char** text);
kernelc_error* kernelc_emit(const kernelc_command* command, char** text);
kernelc_error* kernelc_import_sbml(const kernelc_command* command, char** text);
kernelc_error* kernelc_build(const kernelc_command* command, char** text);
/// Like a study, it takes a `model` in place of the file.
kernelc_error* kernelc_sensitivity(const kernelc_command* command, char** text);
/// Likewise. This is `kernelc vjp`; for arrays in memory, see `kernelc_vjp`.
kernelc_error* kernelc_vjp_command(const kernelc_command* command, char** text);
kernelc_error* kernelc_info(const kernelc_command* command, char** text);
kernelc_error* kernelc_cache_info(const kernelc_command* command, char** text);
kernelc_error* kernelc_cache_clear(const kernelc_command* command, char** text);

/// Where else to look for NVIDIA's wheels of NVRTC: Python's `sys.path`, with colons between the folders.
kernelc_error* kernelc_set_python_path(const char* folders);

/// For a signal handler that is about to end the process: removes the files that are half written. Gives
/// advice on how to go on, or null.
const char* kernelc_abandon(void);

#ifdef __cplusplus
}
#endif
