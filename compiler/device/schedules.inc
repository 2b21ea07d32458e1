// The four launch modes on a GPU, where a thread is a lane. All threads of a warp stay in each loop until
// none has work, so that they come together again before every step.

using kernelc::abi::Counters;
using kernelc::abi::Job;

constexpr unsigned whole_warp = 0xFFFFFFFF;
constexpr int warp_threads = kernelc::abi::warp_threads;

// Asking for only one resident block leaves the compiler free to take registers rather than spill.
#define KERNEL extern "C" __global__ void __launch_bounds__(kernelc::abi::block_threads, 1)

INLINE Count thread_number() { return Count(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE Count grid_threads() { return Count(gridDim.x) * blockDim.x; }
INLINE int lane_number() { return int(threadIdx.x % warp_threads); }
INLINE Column slot_column(const Job& job, Count slot) { return {job.carried, job.slots, slot}; }

INLINE Memory memory_for(const Job& job, Count slot) {
  return {slot_column(job, slot), {job.scratch, grid_threads(), thread_number()}};
}

INLINE Count row_at(const Job& job, Count position) {
  const Count* rows = job.launch.shared->rows;
  return rows != nullptr ? rows[position] : position;
}

/// Counts a warp's steps. Every thread of the warp holds the same totals, and one reports them.
struct Tally {
  unsigned turns = 0;
  u64 steps = 0;

  /// Says whether any thread has a step to take.
  INLINE bool next_turn(bool is_live) {
    const unsigned live = __ballot_sync(whole_warp, is_live);
    turns += live != 0;
    steps += __popc(live);
    return live != 0;
  }

  INLINE void report(Counters& counters) const {
    if (lane_number() != 0 || turns == 0) return;
    atomicAdd(&counters.steps, steps);
    atomicAdd(&counters.lane_steps, u64(turns) * warp_threads);
  }
};

/// Runs on one thread, before all others.
KERNEL kernelc_prepare(const Job* __restrict__ job) {
  Carried nobody = {};
  prepare(job->launch, nobody, {{}, {job->scratch, warp_threads, 0}}, kernelc::abi::shared_work);
}

/// Each thread owns the slot of its number, where its sample rests between slices. The slots start as zeros.
KERNEL kernelc_persistent(const Job* __restrict__ job) {
  const Memory memory = memory_for(*job, thread_number());
  Carried sample = {};
  if (is_live(memory.carried)) restore(sample, memory.carried);
  bool rows_remain = true;
  unsigned finished = 0;
  Tally tally;
  for (const unsigned budget = unsigned(job->budget); tally.turns < budget;) {
    bool has_sample = sample.live;
    if (!has_sample && rows_remain) {
      const Count position = Count(atomicAdd(&job->counters->next_row, u64{1}));
      has_sample = rows_remain = position < job->launch.samples;
      if (has_sample) {
        sample.row = row_at(*job, position);
        start(job->launch, sample, memory);
      }
    }
    if (!__any_sync(whole_warp, has_sample)) break;
    // A turn in which samples only start and finish uses up budget too.
    if (!tally.next_turn(sample.live)) ++tally.turns;
    if (sample.live) step(job->launch, sample, memory);
    if (has_sample && !sample.live) {
      finish(job->launch, sample, memory);
      ++finished;
    }
  }
  save(sample, memory.carried);
  tally.report(*job->counters);
  if (finished != 0) atomicAdd(&job->counters->finished, u64{finished});
}

// The other three modes keep every sample of the chunk in a slot, and go over them in rounds.

KERNEL kernelc_start(const Job* __restrict__ job) {
  for (Count slot = thread_number(); slot < job->launch.samples; slot += grid_threads()) {
    const Memory memory = memory_for(*job, slot);
    Carried sample = {};
    sample.row = row_at(*job, slot);
    start(job->launch, sample, memory);
    save(sample, memory.carried);
    if (job->maps[0] != nullptr) job->maps[0][slot] = unsigned(slot);
  }
  if (thread_number() == 0) job->counters->listed = job->counters->span = unsigned(job->launch.samples);
}

/// Steps the listed samples, and lists those that are still live for the round after.
KERNEL kernelc_round(const Job* __restrict__ job) {
  Counters& counters = *job->counters;
  const Count listed = counters.listed;
  const unsigned* map = job->maps[counters.current_map];
  unsigned* next_map = job->maps[1 - counters.current_map];
  Tally tally;
  for (Count position = thread_number(); position - lane_number() < listed; position += grid_threads()) {
    const Count slot = position < listed && map != nullptr ? map[position] : position;
    const Memory memory = memory_for(*job, slot);
    Carried sample = {};
    const bool was_live = position < listed && is_live(memory.carried);
    if (was_live) restore(sample, memory.carried);
#pragma unroll 1
    for (int turn = 0; turn < kernelc::abi::steps_per_round && tally.next_turn(sample.live); ++turn) {
      if (sample.live) step(job->launch, sample, memory);
    }
    if (was_live) save_changes(sample, memory.carried);

    // One addition claims places for the whole warp, which keeps neighbours together.
    const unsigned live = __ballot_sync(whole_warp, sample.live);
    unsigned first = 0;
    if (lane_number() == 0 && live != 0) first = atomicAdd(&counters.survivors, unsigned(__popc(live)));
    first = __shfl_sync(whole_warp, first, 0);
    if (sample.live && next_map != nullptr)
      next_map[first + __popc(live & ((1U << lane_number()) - 1))] = unsigned(slot);
  }
  tally.report(counters);
}

/// Runs on one thread, after each round.
KERNEL kernelc_decide(const Job* __restrict__ job) {
  Counters& counters = *job->counters;
  const unsigned live = counters.survivors;
  counters.survivors = counters.holes_found = counters.holes_filled = 0;
  counters.finished = u64(job->launch.samples) - live;
  if (job->maps[0] != nullptr) {
    counters.current_map = 1 - counters.current_map;
    counters.listed = live;
  }
  counters.must_reorder = job->reorders != 0 && live > 0 && live < (counters.span + 1) / 2;
  if (counters.must_reorder != 0) counters.span = live;
  ++counters.rounds;
  counters.go_on = live > 0 && ++counters.rounds_in_slice < job->budget;
  if (counters.go_on == 0) counters.rounds_in_slice = 0;
}

// Reordering is done in place: each live sample behind the front changes slots with an ended one inside it.

KERNEL kernelc_find_holes(const Job* __restrict__ job) {
  Counters& counters = *job->counters;
  if (counters.must_reorder == 0) return;
  unsigned* holes = job->maps[1 - counters.current_map];
  for (Count slot = thread_number(); slot < counters.span; slot += grid_threads()) {
    if (!is_live(slot_column(*job, slot))) holes[atomicAdd(&counters.holes_found, 1U)] = unsigned(slot);
  }
}

KERNEL kernelc_fill_holes(const Job* __restrict__ job) {
  Counters& counters = *job->counters;
  if (counters.must_reorder == 0) return;
  unsigned* map = job->maps[counters.current_map];
  const unsigned* holes = job->maps[1 - counters.current_map];
  for (Count position = thread_number(); position < counters.span; position += grid_threads()) {
    if (map[position] >= counters.span) {
      swap_samples(slot_column(*job, map[position]),
                   slot_column(*job, holes[atomicAdd(&counters.holes_filled, 1U)]));
    }
    map[position] = unsigned(position);
  }
}

/// A sample carries its row, so its results land in order whichever slot it ended in.
KERNEL kernelc_finish(const Job* __restrict__ job) {
  for (Count slot = thread_number(); slot < job->launch.samples; slot += grid_threads()) {
    const Memory memory = memory_for(*job, slot);
    Carried sample;
    restore(sample, memory.carried);
    finish(job->launch, sample, memory);
  }
}
