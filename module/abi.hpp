// What a module and the runtime agree on. Generated source starts with this text, so it includes nothing.
#pragma once

namespace kernelc::abi {

using Count = long long;

inline constexpr int version = 1;
inline constexpr int worker_alignment = 256;
/// How many steps a sample takes in one round of the graph, compacted and reordered modes.
inline constexpr int steps_per_round = 16;

struct Input {
  const void* data;  ///< null where the model's own value stands
  Count stride;      ///< elements from one sample to the next; 0 where they share one value
};

/// One run, shared by its threads. Inputs and results are in the order of the module's description.
struct Launch {
  const Input* inputs;
  void* const* results;  ///< null for one that is not kept
  Count samples;
  Count first;  ///< the index of row 0, for random draws
  Count seed;
  Count* next_row;  ///< the first that no thread has claimed; changed atomically
  Count claim;      ///< how many rows a thread takes at a time; a multiple of the lanes
  int mode;         ///< a `Mode`
};

/// What one thread has done so far.
struct Tally {
  Count finished;
  Count steps;  ///< of samples
  Count rounds;
  Count lane_steps;  ///< of lanes, whether or not they had a sample of their own
};

/// The module's one exported symbol, `kernelc_module`.
struct Module {
  int version;
  int lanes;
  const char* description;  ///< JSON
  void** maths;             ///< for the loader to fill, as the description's `maths_imports` says
  Count worker_bytes;
  /// What the modes that work in rounds need beyond that, for each vector of samples in a claim.
  Count batch_bytes;
  /// Works for about `budget` steps of all lanes, and says whether there is more to do. `worker` is the
  /// thread's own memory, all zero before the first call.
  bool (*advance)(const Launch* launch, void* worker, Count budget, Tally* tally);
};

}  // namespace kernelc::abi
