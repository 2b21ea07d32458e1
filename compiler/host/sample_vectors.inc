// What every mode does to a vector of samples. A lane with no sample of its own repeats another's. So no
// phase needs a mask, and no lane computes on stale values that could be slow or out of range.

using kernelc::abi::Tally;

[[gnu::noinline]] void move_sample(Carried& to, int i, const Carried& from, int j) {
  copy_sample(to, i, from, j);
}

[[gnu::noinline]] void start_rows(const Launch& launch, Carried& samples, Count first, int count,
                                  Scratch& scratch) {
  const vi64 offsets = lane_numbers();
  samples.row = first + (offsets & (offsets < count));
  scratch.first_row = count == lanes ? first : -1;
  if (const Count* rows = has_steps ? launch.shared->rows : nullptr)
    samples.row = gather<vi64>(rows, samples.row);
  start(launch, samples, scratch);
}

/// The rows that a thread has taken from the run's counter, and not yet started.
class ClaimedRows {
 public:
  /// Says how many samples it started: 0 once the run has no more.
  int start_next(const Launch& launch, Carried& samples, Scratch& scratch) {
    if (next_ >= launch.samples) return 0;
    if (next_ == end_) {
      next_ = __atomic_fetch_add(launch.next_row, launch.claim, __ATOMIC_RELAXED);
      end_ = next_ + launch.claim;
      if (next_ >= launch.samples) return 0;
    }
    const int count = launch.samples - next_ < lanes ? int(launch.samples - next_) : lanes;
    start_rows(launch, samples, next_, count, scratch);
    next_ += lanes;
    return count;
  }

  /// Gets ready for another run, and says that there is no more to do in this one.
  bool end_run() {
    next_ = end_ = 0;
    return false;
  }

 private:
  Count next_;
  Count end_;
};

[[gnu::noinline]] void finish_first(const Launch& launch, Carried& samples, int count, Scratch& scratch) {
  for (int i = count; i < lanes; ++i) move_sample(samples, i, samples, 0);
  finish(launch, samples, scratch);
}
