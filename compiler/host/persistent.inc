// The persistent mode: each lane takes the next sample as soon as its own ends.
//
// Samples start and finish a full vector at a time, and are moved in and out of the running lanes one by
// one. A lane with no sample of its own repeats another's. So no phase needs a mask, and no lane computes
// on stale values that could be slow or out of range.

class Worker {
 public:
  bool advance(const Launch& launch, Count budget, kernelc::abi::Tally& tally) {
    while (budget > 0) {
      exchange_ended(launch, tally);
      if (busy_ == 0) {
        flush_ended(launch, tally);
        return false;
      }
      const Count turns = step_until_one_ends(launch, running_, scratch_, budget);
      budget -= turns;
      tally.steps += turns * __builtin_popcountll(busy_);
      tally.lane_steps += turns * lanes;
    }
    return true;
  }

 private:
  [[gnu::noinline]] static Count step_until_one_ends(const Launch& launch, Carried& __restrict samples,
                                                     Scratch& __restrict scratch, Count budget) {
    Count turns = 0;
    do {
      [[clang::always_inline]] step(launch, samples, scratch);
    } while (++turns < budget && lanes_of(samples.live) == every_lane);
    return turns;
  }

  void exchange_ended(const Launch& launch, kernelc::abi::Tally& tally) {
    for (LaneSet free = every_lane & ~(busy_ & lanes_of(running_.live)); free != 0; free &= free - 1) {
      const int i = __builtin_ctzll(free);
      const LaneSet bit = LaneSet{1} << i;
      if ((busy_ & bit) != 0) retire(launch, running_, i, tally);
      busy_ = take_next(launch, i, tally) ? busy_ | bit : busy_ & ~bit;
    }
    for (LaneSet idle = busy_ == 0 ? 0 : every_lane & ~busy_; idle != 0; idle &= idle - 1) {
      [[clang::noinline]] copy_sample(running_, __builtin_ctzll(idle), running_, __builtin_ctzll(busy_));
    }
  }

  bool take_next(const Launch& launch, int into, kernelc::abi::Tally& tally) {
    while (next_waiting_ < waiting_count_ || start_more(launch)) {
      const int from = next_waiting_++;
      if (lane(waiting_.live, from) != 0) {
        [[clang::noinline]] copy_sample(running_, into, waiting_, from);
        return true;
      }
      retire(launch, waiting_, from, tally);
    }
    return false;
  }

  bool start_more(const Launch& launch) {
    if (next_row_ >= launch.samples) return false;
    if (next_row_ == claim_end_) {
      next_row_ = __atomic_fetch_add(launch.next_row, launch.claim, __ATOMIC_RELAXED);
      claim_end_ = next_row_ + launch.claim;
      if (next_row_ >= launch.samples) return false;
    }
    waiting_count_ = launch.samples - next_row_ < lanes ? int(launch.samples - next_row_) : lanes;
    for (int i = 0; i < lanes; ++i) lane(waiting_.row, i) = next_row_ + (i < waiting_count_ ? i : 0);
    next_row_ += lanes;
    next_waiting_ = 0;
    [[clang::noinline]] start(launch, waiting_, scratch_);
    return true;
  }

  void retire(const Launch& launch, const Carried& samples, int from, kernelc::abi::Tally& tally) {
    [[clang::noinline]] copy_sample(ended_, ended_count_++, samples, from);
    if (ended_count_ == lanes) flush_ended(launch, tally);
  }

  [[gnu::noinline]] void flush_ended(const Launch& launch, kernelc::abi::Tally& tally) {
    if (ended_count_ == 0) return;
    for (int i = ended_count_; i < lanes; ++i) [[clang::noinline]]
      copy_sample(ended_, i, ended_, 0);
    finish(launch, ended_, scratch_);
    tally.finished += ended_count_;
    ended_count_ = 0;
  }

  Carried waiting_;
  Carried running_;
  Carried ended_;
  Scratch scratch_;
  LaneSet busy_;
  Count next_row_;
  Count claim_end_;
  int next_waiting_;
  int waiting_count_;
  int ended_count_;
};

static_assert(alignof(Worker) <= kernelc::abi::worker_alignment);

bool advance(const Launch* launch, void* worker, Count budget, kernelc::abi::Tally* tally) {
  return static_cast<Worker*>(worker)->advance(*launch, budget, *tally);
}
