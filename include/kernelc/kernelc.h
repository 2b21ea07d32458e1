// The C API of kernelc. Programs built against it keep working with every later libkernelc.so.0.
//
// A function that can fail returns null, or an error for the caller to free. Nothing here prints, exits or
// installs a signal handler. Any number of threads may use one model at once.
//
// In a structure that the caller fills, zero is the default of every field, and `reserved` must stay zero.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// `1.2.3`
const char* kernelc_version(void);
/// A hash of the sources that it was built from.
const char* kernelc_build_id(void);

// Errors.

typedef struct kernelc_error kernelc_error;

enum {
  KERNELC_FAILED = 1,     ///< a fault in an input, a file or the environment; arrays too large
  KERNELC_COMPILE_ERROR,  ///< the message is the model's diagnostics
  KERNELC_CANCELLED,
  KERNELC_OUT_OF_MEMORY,
  KERNELC_INTERNAL_ERROR,  ///< a bug in kernelc
  KERNELC_WRONG_USAGE,     ///< a setting of a command that is unknown, malformed or contradictory
};

int32_t kernelc_error_kind(const kernelc_error* error);
const char* kernelc_error_message(const kernelc_error* error);
/// Where something was left out, the options that would give it on the command line. Mostly empty.
const char* kernelc_error_options(const kernelc_error* error);
/// Like each function that frees, it takes null too.
void kernelc_error_free(kernelc_error* error);

// Arrays.

/// Results have the first seven. An input may have any, and is converted if its values fit the declared type.
enum {
  KERNELC_BOOL = 1,  ///< one byte, 0 or 1
  KERNELC_U8,
  KERNELC_I64,
  KERNELC_F32,
  KERNELC_F64,
  KERNELC_C64,  ///< two floats, the real part first
  KERNELC_C128,
  KERNELC_I8,
  KERNELC_I16,
  KERNELC_I32,
  KERNELC_U16,
  KERNELC_U32,
  KERNELC_U64,
  KERNELC_TEXT,  ///< only for a study's labels: UTF-32 along the last axis, padded with zeros
};

enum { KERNELC_MAX_RANK = 8 };

/// Of the declared shape, or a scalar that fills it: shared by the samples. With one more leading axis: one
/// for each sample. Where its `length` is given, a param has the rows of all samples end to end instead.
typedef struct kernelc_input {
  const char* name;
  const void* data;
  int32_t type;
  int32_t rank;
  int64_t shape[KERNELC_MAX_RANK];
  const int64_t* strides;  ///< in bytes; null for a dense array in C order
  bool on_gpu;
  uint64_t reserved[2];
} kernelc_input;

/// A dense array in C order, with the sample axis first; or, where its `length` is given, with the rows of
/// all samples end to end.
typedef struct kernelc_result {
  const char* name;
  void* data;
  int32_t type;
  int32_t rank;
  int64_t shape[KERNELC_MAX_RANK];
  bool on_gpu;
  uint64_t reserved[2];
} kernelc_result;

// Models.

typedef struct kernelc_model kernelc_model;

/// Called often, on the thread that called kernelc, and with 0 of 0 while compiling. Returning true cancels.
/// `finished` falls once in a run where samples turn stiff, since those are run again.
typedef bool (*kernelc_progress)(void* context, int64_t finished, int64_t samples);

typedef struct kernelc_options {
  const char* name;          ///< which model or kernel, where the source has several
  int32_t precision;         ///< KERNELC_F64 or KERNELC_F32; by default the former, or a module's own
  const char* isa;           ///< avx512, avx2, sse2 or neon; by default $KERNELC_ISA, or the widest here
  const char* cache_folder;  ///< empty for no cache
  kernelc_progress progress;
  void* context;
  uint64_t reserved[8];
} kernelc_options;

// Each of these takes null for the default options.

/// From a .dsl file, through the cache, or from a module that `kernelc build` made.
kernelc_error* kernelc_load(const char* path, const kernelc_options* options, kernelc_model** model);
/// From source, through the cache. Its imports start from the current folder.
kernelc_error* kernelc_compile(const char* source, const kernelc_options* options, kernelc_model** model);
/// From the bytes of a module, or of `kernelc_save`.
kernelc_error* kernelc_restore(const void* bytes, size_t size, const kernelc_options* options,
                               kernelc_model** model);
/// Gives what another process needs to make the same model, with no other file. The model owns the bytes.
kernelc_error* kernelc_save(const kernelc_model* model, const void** bytes, size_t* size);
void kernelc_model_free(kernelc_model* model);

/// An input or a result of one sample.
typedef struct kernelc_variable {
  const char* name;
  const char* alias;  ///< another name that an input takes, as `t1` for `solve.t1`; or empty
  int32_t type;
  int32_t rank;
  int64_t shape[KERNELC_MAX_RANK];  ///< -1 for an extent that the data decide
  bool is_array;                    ///< an `array` input, which all samples share
  bool is_required;                 ///< an input with no default
  /// If each sample may have its own first extent, the name of the input that gives those; else null.
  const char* length;
  uint64_t reserved[3];
} kernelc_variable;

typedef struct kernelc_description {
  const char* name;
  int32_t precision;
  const char* isa;
  const char* warnings;  ///< the compiler's, ready to print; mostly empty
  const char* cache;     ///< hit, miss or none
  double compile_seconds;
  const kernelc_variable* inputs;
  size_t input_count;
  const kernelc_variable* results;  ///< all that can be kept
  size_t result_count;
} kernelc_description;

/// The model owns it.
const kernelc_description* kernelc_describe(const kernelc_model* model);

// Runs.

enum { KERNELC_AUTO = 0 };
enum { KERNELC_CPU = 1, KERNELC_CUDA };
enum { KERNELC_GRAPH = 1, KERNELC_COMPACTED, KERNELC_REORDERED, KERNELC_PERSISTENT };
enum { KERNELC_RANDOM = 1, KERNELC_SOBOL, KERNELC_LHS };

/// The values of the result `status`. Those from KERNELC_STATUS_MAX_STEPS on are failures.
enum {
  KERNELC_STATUS_OK,
  KERNELC_STATUS_STOPPED,
  KERNELC_STATUS_MAX_STEPS,
  KERNELC_STATUS_STEP_TOO_SMALL,
  KERNELC_STATUS_NON_FINITE,
  KERNELC_STATUS_TOO_MANY_EVENTS,
  KERNELC_STATUS_INVALID,
};

/// Null if there is no such status.
const char* kernelc_status_name(int32_t status);

/// For `samples`, where 0 would be the default.
#define KERNELC_NO_SAMPLES INT64_MIN

/// Only the arrays' data, `stream` and `context` have to outlive the call that takes it.
typedef struct kernelc_request {
  const kernelc_input* inputs;
  size_t input_count;
  /// The caller's own room for results. It may be an input's memory too.
  const kernelc_result* outputs;
  size_t output_count;
  /// Results for kernelc to allocate, beside `status`. Null: the usual ones, or none if there are outputs.
  const char* const* keep;
  size_t keep_count;
  int64_t samples;  ///< by default as many as the per-sample arrays have, or 1
  uint64_t seed;
  int64_t first;    ///< row i draws as sample `first + i`
  int32_t threads;  ///< at most; by default all that the process may use
  int32_t device;
  int32_t mode;
  int64_t gpu_memory;  ///< the most bytes to take there; by default what is free
  /// A CUDA stream. Where an array is on the GPU, each run follows all that the stream has been given.
  /// Null: all that any stream has been given.
  void* stream;
  kernelc_progress progress;
  void* context;
  /// A promise that no array changes which a table or a spline reads, so a prepared run need not look.
  bool fixed_tables;
  /// How defaults and initial values are drawn. By default at random, unless `kernelc_read_inputs` gave the
  /// model for another way. The first run in each way may compile.
  int64_t sampling;
  uint64_t reserved[6];
} kernelc_request;

typedef struct kernelc_report {
  const kernelc_result* results;  ///< the request's outputs, and then those that kernelc allocated
  size_t result_count;
  int64_t samples;
  int64_t failed;  ///< how many of them; a failed sample is not an error of the run
  int64_t status_counts[16];
  int64_t steps;
  int64_t rounds;
  double lane_use;
  int32_t threads;
  const char* device;
  const char* mode;
  const char* gpu_passed_over;  ///< why the CPU ran what would have gone to the GPU; mostly empty
  double seconds;
  int64_t stiff;  ///< how many samples `method = auto` gave to the stiff method
  int32_t lanes;
  int64_t unconverged;  ///< how many fits neither failed nor converged
} kernelc_report;

/// Returns when the results are complete, on the GPU too.
kernelc_error* kernelc_run(const kernelc_model* model, const kernelc_request* request,
                           kernelc_report** report);
/// The gradients of the sum, over all samples, of each cotangent times the result of its name. A cotangent
/// has that result's shape, or is a scalar. The request's `keep` and `outputs` name the inputs that the
/// gradients are by, and they are the report's results, beside `status`. Each has the shape that its input
/// was given in. A result with a cotangent comes too, if they name it as `result.NAME`. The first call for a
/// set of names may compile.
kernelc_error* kernelc_vjp(const kernelc_model* model, const kernelc_request* request,
                           const kernelc_input* cotangents, size_t cotangent_count, kernelc_report** report);
/// Frees the results that kernelc allocated too.
void kernelc_report_free(kernelc_report* report);

// For a framework that traces a program before it has values. None of these runs a sample.

/// Checks the request's names, types and shapes, as a run does. Its arrays must be on the host, and may hold
/// zeros, unless they give lengths. The report has the number of samples, and the results with no data.
kernelc_error* kernelc_outline(const kernelc_model* model, const kernelc_request* request,
                               kernelc_report** report);
/// Checks and compiles what `kernelc_vjp` needs for that request, with cotangents for the named results.
kernelc_error* kernelc_compile_vjp(const kernelc_model* model, const kernelc_request* request,
                                   const char* const* results, size_t result_count);
/// Whether a sample may make random draws, given the inputs that the request names. If not, its results do
/// not depend on its row. A built module always may.
kernelc_error* kernelc_may_draw(const kernelc_model* model, const kernelc_request* request, bool* draws);

/// A request that is checked and has its memory, for one thread at a time. It may outlive its model.
typedef struct kernelc_prepared kernelc_prepared;

kernelc_error* kernelc_prepare(const kernelc_model* model, const kernelc_request* request,
                               kernelc_prepared** prepared);
/// Reads the values that the inputs have now, and fits tables and splines again if their arrays have changed.
/// After an error the results mean nothing, but another run may follow.
kernelc_error* kernelc_run_prepared(kernelc_prepared* prepared);
/// `prepared` owns it, and each run overwrites it. Its results stay at the same addresses.
const kernelc_report* kernelc_prepared_report(const kernelc_prepared* prepared);
void kernelc_prepared_free(kernelc_prepared* prepared);

#ifdef __cplusplus
}
#endif
