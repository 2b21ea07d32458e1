// The persistent mode: each lane takes the next sample as soon as its own ends.
//
// Samples start and finish a full vector at a time, and are moved in and out of the running lanes one by one.

class PersistentWorker {
 public:
  bool advance(const Launch& launch, Count budget, Tally& tally) {
    while (budget > 0) {
      exchange_ended(launch, tally);
      if (busy_ == 0) {
        flush_ended(launch, tally);
        return false;
      }
      budget -= step_until_one_ends(launch, running_, busy_, scratch_, budget, tally);
    }
    return true;
  }

 private:
  void exchange_ended(const Launch& launch, Tally& tally) {
    for (LaneSet free = every_lane & ~(busy_ & lanes_of(running_.live)); free != 0; free &= free - 1) {
      const int i = __builtin_ctzll(free);
      const LaneSet bit = LaneSet{1} << i;
      if ((busy_ & bit) != 0) retire(launch, running_, i, tally);
      busy_ = take_next(launch, i, tally) ? busy_ | bit : busy_ & ~bit;
    }
  }

  bool take_next(const Launch& launch, int into, Tally& tally) {
    while (next_waiting_ < waiting_count_ || start_more(launch)) {
      const int from = next_waiting_++;
      if (lane(waiting_.live, from) != 0) {
        move_sample(running_, into, waiting_, from);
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
    start_rows(launch, waiting_, next_row_, waiting_count_, scratch_);
    next_row_ += lanes;
    next_waiting_ = 0;
    return true;
  }

  void retire(const Launch& launch, const Carried& samples, int from, Tally& tally) {
    move_sample(ended_, ended_count_++, samples, from);
    if (ended_count_ == lanes) flush_ended(launch, tally);
  }

  void flush_ended(const Launch& launch, Tally& tally) {
    if (ended_count_ == 0) return;
    finish_first(launch, ended_, ended_count_, scratch_);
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
