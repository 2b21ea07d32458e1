// With no steps to schedule, every mode comes to this: a vector of samples is done once it has started.

class SteplessWorker {
 public:
  bool advance(const Launch& launch, Scratch& scratch, Count budget, Tally& tally) {
    for (; budget > 0; --budget) {
      const int count = rows_.start_next(launch, samples_, scratch);
      if (count == 0) return rows_.end_run();
      tally.finished += count;
    }
    return true;
  }

 private:
  Carried samples_;
  ClaimedRows rows_;
};
